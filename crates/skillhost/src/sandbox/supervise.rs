//! Starts a job, passes its streams on, and stops it at a limit.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::backend::{Backend, Job};
use super::bubblewrap;
use super::ending::Ending;
use crate::error::{Error, SandboxError};

const TICK: Duration = Duration::from_millis(50);

/// Wraps a command in the shell script that is process 1 of its sandbox.
///
/// The script closes the descriptors that a calling shell may have left open, and writes a NUL to
/// standard error. That tells a command that failed from a sandbox that never started.
pub(super) fn launcher(words: &[OsString], memory_bytes: u64) -> Vec<OsString> {
    let kib = memory_bytes >> 10;
    // dash limits processes with -p, and other shells with -u.
    let script = format!(
        r#"exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-; printf '\0' >&2
({{ ulimit -c 0; ulimit -u 4096 || ulimit -p 4096; ulimit -d {kib}; }} 2>/dev/null; exec "$@"); exit $?"#
    );
    let launcher = ["/bin/sh", "-c", &script, "sandbox"].map(OsString::from);
    [&launcher, words].concat()
}

pub(super) struct Supervisor<'a> {
    pub(super) backend: &'a dyn Backend,
    pub(super) job: &'a Job,
    pub(super) timeout: Duration,
    pub(super) output_bytes: u64,
    pub(super) cancel: Option<&'a AtomicBool>,
}

/// What the threads that read the two streams share with the one that watches.
#[derive(Default)]
struct Progress {
    started: AtomicBool,
    written: AtomicU64,
    /// The first reason to stop.
    stopped: OnceLock<Ending>,
}

impl Supervisor<'_> {
    pub(super) fn run(
        &self,
        stdin: Option<Box<dyn Read + Send>>,
        stdout: impl Write + Send,
        stderr: impl Write + Send,
    ) -> Result<Ending, Error> {
        // Always pipes: given a real file or terminal, a command could do more than read or write it.
        let ((out, out_end), (err, err_end)) = (io::pipe()?, io::pipe()?);
        let input = stdin.map(feed).transpose()?.unwrap_or_else(Stdio::null);
        let mut child = self.start(input, out_end.into(), err_end.into())?;

        let progress = &Progress::default();
        let mut complaint = Vec::new();
        let (wake, woken) = mpsc::channel();
        thread::scope(|scope| {
            let wake_too = wake.clone();
            scope.spawn(|| self.pass_on(out, stdout, progress, wake));
            scope.spawn(|| {
                let mut err = BufReader::new(err);
                let _ = err.by_ref().take(1 << 16).read_until(0, &mut complaint);
                progress.started.store(complaint.last() == Some(&0), Relaxed);
                self.pass_on(err, stderr, progress, wake_too);
            });
            self.watch(&mut child, progress, &woken);
        });
        let status = child.wait()?;
        match progress.stopped.get() {
            Some(&ending) => Ok(ending),
            None if progress.started.load(Relaxed) => {
                Ok(status.code().map_or(Ending::Cancelled, Ending::Exited))
            }
            None => Err(self.unusable(String::from_utf8_lossy(&complaint).trim()).into()),
        }
    }

    fn start(&self, stdin: Stdio, stdout: Stdio, stderr: Stdio) -> Result<Child, SandboxError> {
        let mut command = self.backend.command(self.job)?;
        // Ctrl-C goes to a whole process group. In ours it would end the back end first, and the
        // job a moment later with nobody watching.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let started = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn();
        started.map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::ArgumentListTooLong => {
                SandboxError::Command { reason: error.to_string() }
            }
            _ => self.unusable(&error.to_string()),
        })
    }

    /// Returns when both streams have ended, or the job has been stopped.
    fn watch(&self, child: &mut Child, progress: &Progress, woken: &Receiver<()>) {
        let start = Instant::now();
        loop {
            let are_streams_open = woken.recv_timeout(TICK) != Err(RecvTimeoutError::Disconnected);
            let ending = if let Some(&ending) = progress.stopped.get() {
                ending
            } else if !are_streams_open {
                return;
            } else if self.cancel.is_some_and(|cancel| cancel.load(Relaxed)) {
                Ending::Cancelled
            } else if !matches!(child.try_wait(), Ok(None)) {
                continue;
            } else if start.elapsed() >= self.timeout {
                Ending::TimedOut(self.timeout)
            } else if progress.started.load(Relaxed)
                && self.backend.is_out_of_memory(self.job, child)
            {
                Ending::OutOfMemory(self.job.memory_bytes)
            } else {
                continue;
            };
            let _ = progress.stopped.set(ending);
            // Once it has been waited for, its id may be another process's.
            if matches!(child.try_wait(), Ok(None)) {
                self.backend.stop(self.job, child);
            }
            return;
        }
    }

    fn pass_on(
        &self,
        mut from: impl Read,
        mut to: impl Write,
        progress: &Progress,
        wake: Sender<()>,
    ) {
        let mut buffer = [0; 1 << 14];
        let ending = loop {
            let count = match from.read(&mut buffer) {
                Ok(0) => return,
                Ok(count) => count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => break Ending::Cancelled,
            };
            let before = progress.written.fetch_add(count as u64, Relaxed);
            let allowed = self.output_bytes.saturating_sub(before).min(count as u64) as usize;
            if to.write_all(&buffer[..allowed]).and_then(|()| to.flush()).is_err() {
                break Ending::Cancelled;
            } else if allowed < count {
                break Ending::TooMuchOutput(self.output_bytes);
            }
        };
        let _ = progress.stopped.set(ending);
        let _ = wake.send(());
    }

    fn unusable(&self, said: &str) -> SandboxError {
        let name = self.backend.name();
        let remedy = match name {
            bubblewrap::NAME => bubblewrap::remedy(said).to_owned(),
            _ => format!("check that {name} is installed and works"),
        };
        let said = if said.is_empty() { "it gave no reason" } else { said };
        SandboxError::Unusable { reason: format!("{name} did not start: {said}"), remedy }
    }
}

/// The thread is not waited for, since a read from a terminal cannot be called off.
fn feed(mut input: Box<dyn Read + Send>) -> io::Result<Stdio> {
    let (reader, mut writer) = io::pipe()?;
    thread::Builder::new().spawn(move || io::copy(&mut input, &mut writer))?;
    Ok(reader.into())
}
