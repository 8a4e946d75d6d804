//! The user's own `git`, for ssh, credential helpers, unusual HTTP settings and pushing.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use url::Url;

use super::objects::Want;
use super::refs::Refs;
use crate::error::{Result, SourceError};
use crate::net::{Net, token_for};
use crate::redact::redact;

/// Set inside hooks and aliases, these would point git at the user's repository.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
    "GIT_QUARANTINE_PATH",
];

/// What git says when credentials are missing or wrong.
const DENIALS: [&str; 7] = [
    "Authentication failed",
    "could not read Username",
    "could not read Password",
    "unable to get password",
    "Permission denied (",
    "Host key verification failed",
    "returned error: 403",
];

/// Runs git in one folder, on behalf of one remote. It never prompts.
pub(crate) struct GitProgram<'a> {
    pub(crate) net: &'a Net,
    pub(crate) url: &'a str,
    pub(crate) folder: &'a Path,
}

impl GitProgram<'_> {
    pub(super) fn refs(&self) -> Result<Refs> {
        let mut refs = Refs::default();
        let patterns = ["HEAD", "refs/heads/*", "refs/tags/*"];
        let arguments =
            [&["--git-dir=.", "ls-remote", "--symref", "--", self.url], &patterns[..]].concat();
        self.remote(&arguments, "")?.lines().for_each(|line| refs.insert_line(line));
        Ok(refs)
    }

    /// Fetches into the folder, which must be empty, and moves the packs on to `packs`.
    pub(super) fn fetch(&self, want: Want, packs: &Path) -> Result<()> {
        self.init()?;
        const ALL_REFS: &str = "+refs/heads/*:refs/heads/*\n+refs/tags/*:refs/tags/*\n";
        const NO_BLOBS: &str = "--filter=blob:none";
        let (options, wanted): (&[&str], String) = match want {
            Want::Trees(commit) => (&["--depth=1", NO_BLOBS], format!("{commit}\n")),
            Want::Snapshot(commit) => (&["--depth=1"], format!("{commit}\n")),
            Want::Blobs(ids) => (&[NO_BLOBS], ids.iter().map(|id| format!("{id}\n")).collect()),
            Want::History { blobs: false } => (&[NO_BLOBS], ALL_REFS.to_owned()),
            Want::History { blobs: true } => (&[], ALL_REFS.to_owned()),
        };
        let origin = format!("remote.origin.url={}", self.url);
        let settings = [&origin, "fetch.unpackLimit=1", "maintenance.auto=false", "gc.auto=0"];
        let mut arguments = vec!["--git-dir=."];
        arguments.extend(settings.into_iter().flat_map(|setting| ["-c", setting]));
        arguments.extend(["fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--stdin"]);
        arguments.extend(options.iter().chain(&["origin"]));
        self.remote(&arguments, &wanted)?;

        for entry in fs_err::read_dir(self.folder.join("objects/pack"))? {
            let index = entry?.path();
            if index.extension().is_some_and(|extension| extension == "idx") {
                // Readers look for the index, so the pack must be there first.
                for file in [index.with_extension("pack"), index] {
                    fs_err::rename(&file, packs.join(file.file_name().unwrap_or_default()))?;
                }
            }
        }
        Ok(())
    }

    /// Makes the folder an empty bare repository.
    pub(crate) fn init(&self) -> Result<()> {
        self.local(&["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]).map(drop)
    }

    /// Runs a command that stays on this machine.
    pub(crate) fn local(&self, arguments: &[&str]) -> Result<String> {
        self.run(self.command(arguments)?, "", false)
    }

    /// Runs a command that talks to the remote: with the user's own credentials, then with ours.
    pub(crate) fn remote(&self, arguments: &[&str], input: &str) -> Result<String> {
        let attempts = || {
            let outcome = self.run(self.command(arguments)?, input, true);
            match (&outcome, self.authorization()) {
                (Err(SourceError::Unauthorized { .. }), Some(settings)) => {
                    let mut command = self.command(arguments)?;
                    self.configure(&mut command, &settings);
                    self.run(command, input, true)
                }
                _ => outcome,
            }
        };
        if self.net.local_repository(self.url).is_some() {
            return attempts();
        }
        self.net.context.online(self.url, attempts)?
    }

    /// Our credentials go in a header. Given as a password, git would pass them on to the user's
    /// credential helpers, which store them.
    fn authorization(&self) -> Option<[(String, String); 2]> {
        let url = Url::parse(&self.net.git_config().rewrite(self.url)).ok()?;
        let value = (self.net.credentials().authorization(&url))
            .or_else(|| token_for(&url, &self.net.context.variables))?;
        let origin = url.origin().ascii_serialization();
        Some([
            (format!("http.{origin}/.extraHeader"), format!("Authorization: {value}")),
            ("http.followRedirects".to_owned(), "false".to_owned()),
        ])
    }

    /// Settings go in variables, where other users of the machine cannot read them.
    fn configure(&self, command: &mut Command, settings: &[(String, String)]) {
        let first = self.net.context.variables.git_config_count();
        for (index, (key, value)) in (first..).zip(settings) {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (first + settings.len()).to_string());
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        tracing::debug!(arguments = ?arguments.iter().copied().map(redact).collect::<Vec<_>>(), "running git");
        let variables = &self.net.context.variables;
        let program = which::which_in_global("git", variables.get("PATH"));
        let program = (program.ok().and_then(|mut found| found.next()))
            .ok_or_else(|| SourceError::NoGit { url: self.url.to_owned() })?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder).env_clear().envs(variables.iter());
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never"), ("LC_ALL", "C")]);
        let has_own_ssh =
            ["GIT_SSH_COMMAND", "GIT_SSH"].iter().any(|name| variables.get(name).is_some())
                || self.net.git_config().has("core", "sshcommand");
        let seconds = self.net.context.silence().as_secs();
        // Killing git leaves its HTTP helper waiting, so that must give up by itself.
        command.env("GIT_HTTP_LOW_SPEED_LIMIT", "1");
        command.env("GIT_HTTP_LOW_SPEED_TIME", (seconds * 2 + 30).to_string());
        if !has_own_ssh {
            command.env(
                "GIT_SSH_COMMAND",
                format!("ssh -o BatchMode=yes -o ConnectTimeout={seconds}"),
            );
        }
        Ok(command)
    }

    fn run(&self, mut command: Command, input: &str, is_watched: bool) -> Result<String> {
        // Only standard error is read while git runs, so a full pipe for the rest would stall it.
        let spool = || tempfile::tempfile_in(self.net.context.cache.scratch_root()?);
        let (mut stdin, mut stdout) = (spool()?, spool()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut child =
            command.stdin(stdin).stdout(stdout.try_clone()?).stderr(Stdio::piped()).spawn()?;
        let messages = self.watch(&mut child, is_watched).inspect_err(|_| _ = child.kill());
        let status = child.wait()?;
        let messages = messages?;
        if !status.success() {
            return Err(self.failure(&messages));
        }
        let mut output = Vec::new();
        stdout.rewind()?;
        stdout.read_to_end(&mut output)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Collects standard error, where git's progress shows that the server is alive.
    fn watch(&self, child: &mut Child, is_watched: bool) -> Result<String> {
        let mut stderr =
            child.stderr.take().ok_or_else(|| io::Error::other("git has no stderr"))?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = stderr.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        let mut messages = Vec::new();
        loop {
            match receiver.recv_timeout(self.net.context.silence()) {
                Ok(chunk) => messages.extend(chunk),
                Err(RecvTimeoutError::Timeout) if !is_watched => {}
                // ssh may leave a shared connection behind, which keeps the pipe open.
                Err(RecvTimeoutError::Timeout) if child.try_wait()?.is_none() => {
                    let seconds = self.net.context.silence().as_secs();
                    return Err(SourceError::Silent { url: self.url.to_owned(), seconds });
                }
                Err(_) => return Ok(String::from_utf8_lossy(&messages).into_owned()),
            }
            let packs = std::fs::read_dir(self.folder.join("objects/pack")).into_iter().flatten();
            let bytes = packs.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum();
            self.net.context.check_pack_bytes(self.url, bytes)?;
        }
    }

    fn failure(&self, messages: &str) -> SourceError {
        let is_news = |line: &&str| {
            let noise = ["hint:", "Please make sure", "and the repository exists"];
            !line.is_empty()
                && !line.contains("% (")
                && !noise.iter().any(|start| line.starts_with(start))
        };
        let lines: Vec<_> = messages.split(['\n', '\r']).map(str::trim).filter(is_news).collect();
        let words = lines[lines.len().saturating_sub(5)..].join("; ").replace("fatal: ", "");
        let cause = words.split(' ').map(redact).collect::<Vec<_>>().join(" ");
        let url = self.url.to_owned();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| messages.contains(phrase));
        if says(&DENIALS) {
            SourceError::Unauthorized { url, cause }
        } else if says(&["certificate"]) {
            SourceError::Certificate { url, cause }
        } else if says(&[
            "Could not resolve",
            "Connection refused",
            "Failed to connect",
            "timed out",
        ]) {
            SourceError::Unreachable { url, cause }
        } else {
            SourceError::Git { url, message: cause }
        }
    }
}
