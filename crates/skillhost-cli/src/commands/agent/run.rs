use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use clap::value_parser;
use skillhost::sandbox::{Ending, Sandbox};

use super::platform::Platform;
use super::screen::Screen;
use crate::context::Context;
use crate::failure::{Failure, Result};

/// As `timeout` exits, and a shell after Ctrl-C.
const TIMED_OUT: u8 = 124;
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(
    after_help = "Example: skillhost run pdf -- python3 .skills/pdf/scripts/split.py report.pdf"
)]
pub(crate) struct Args {
    /// The skills to mount, read-only, at /workspace/.skills/NAME
    #[arg(required = true, value_name = "SKILL")]
    skills: Vec<String>,
    /// The program and its arguments
    #[arg(required = true, last = true, value_name = "CMD")]
    command: Vec<OsString>,
    /// The folder to mount at /workspace
    #[arg(long, value_name = "DIR", default_value = ".")]
    workdir: PathBuf,
    /// Add a Python package, or npm:PACKAGE, installing it if need be (repeatable)
    #[arg(long, value_name = "PACKAGE")]
    with: Vec<String>,
    /// Grant the network
    #[arg(long)]
    network: bool,
    /// Grant reading .git, and with it every skill that was committed
    #[arg(long)]
    git: bool,
    /// Pass on a variable, or set one (repeatable)
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Grant reading a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Grant changing a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// Stop the command after this long [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Limit its memory [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(1..))]
    memory: Option<u64>,
    /// Limit its output [default: 16384]
    #[arg(long, value_name = "KIB", value_parser = value_parser!(u64).range(1..))]
    max_output: Option<u64>,
    #[command(flatten)]
    platform: Platform,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let sandbox = self.grant(self.platform.sandbox(context)?);
        let catalog = context.catalog()?;
        let interrupted = interruption()?;
        let command = sandbox.command(&catalog, &self.command).stdin(io::stdin());
        let command = self.skills.iter().fold(command, |command, name| command.skill(name));
        let command = command.cancel_on(&interrupted);
        let (ending, notices, output) = if context.ui.json {
            let output = command.output()?;
            (output.ending, output.notices.clone(), Some(output))
        } else {
            let stdout = Screen::new(io::stdout(), &interrupted)?;
            let finished = command.run(stdout, Screen::new(io::stderr(), &interrupted)?)?;
            (finished.ending, finished.notices, None)
        };
        // Nothing is left to tidy, so from here on the first signal ends us.
        let was_interrupted = interrupted.swap(true, Relaxed);
        // After Ctrl-C, standard error may be the pipe that nobody reads.
        for notice in notices.iter().filter(|notice| !was_interrupted || notice.code == "planted") {
            context.ui.warn(&notice.message);
            notice.hint.iter().for_each(|hint| context.ui.hint(hint));
        }
        output.iter().try_for_each(|output| context.ui.result(output, || Ok(())))?;
        let (flag, exit_code) = match ending {
            Ending::Exited(0) => return Ok(()),
            Ending::Exited(code) => return Err(Failure::exit(code.try_into().unwrap_or(1))),
            _ if was_interrupted => return Err(Failure::exit(INTERRUPTED)),
            Ending::TimedOut(_) => ("--timeout", TIMED_OUT),
            Ending::OutOfMemory(_) => ("--memory", 1),
            Ending::TooMuchOutput(_) => ("--max-output", 1),
            _ => return Err(Failure::exit(INTERRUPTED)),
        };
        let hint = format!("raise it with `{flag}`, or under `[sandbox]` in your own config");
        Err(Failure { exit_code, ..Failure::new("command-stopped", ending.to_string()).hint(hint) })
    }

    /// Adds the flags to what the user's config grants.
    fn grant(&self, sandbox: Sandbox) -> Sandbox {
        let mut sandbox = sandbox.working_folder(&self.workdir);
        if self.network {
            sandbox = sandbox.allow_network(true);
        }
        if self.git {
            sandbox = sandbox.allow_git(true);
        }
        for variable in &self.env {
            sandbox = match variable.split_once('=') {
                Some((name, value)) => sandbox.var(name, value),
                None => sandbox.allow_var(variable),
            };
        }
        if let Some(seconds) = self.timeout {
            sandbox = sandbox.timeout(Duration::from_secs(seconds));
        }
        if let Some(mib) = self.memory {
            sandbox = sandbox.memory_limit(mib.saturating_mul(1 << 20));
        }
        if let Some(kib) = self.max_output {
            sandbox = sandbox.output_limit(kib.saturating_mul(1 << 10));
        }
        let sandbox = self.with.iter().fold(sandbox, Sandbox::with_package);
        let sandbox = self.read.iter().fold(sandbox, Sandbox::allow_read);
        self.write.iter().fold(sandbox, Sandbox::allow_write)
    }
}

/// A flag that Ctrl-C or a closed terminal sets, so that the sandbox can tidy up. A second one ends us at once.
fn interruption() -> Result<Arc<AtomicBool>> {
    use signal_hook::{consts, flag};
    let interrupted = Arc::new(AtomicBool::new(false));
    let signals = [
        consts::SIGINT,
        consts::SIGTERM,
        #[cfg(unix)]
        consts::SIGHUP,
    ];
    for signal in signals {
        flag::register_conditional_shutdown(signal, INTERRUPTED.into(), Arc::clone(&interrupted))
            .and_then(|_| flag::register(signal, Arc::clone(&interrupted)))
            .map_err(skillhost::Error::from)?;
    }
    Ok(interrupted)
}
