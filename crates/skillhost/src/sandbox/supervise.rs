//! Starts a job, passes its streams on, and stops it at a limit.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::backend::{Backend, Job};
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
    /// `on_end` is called as soon as no process is left. The output may take longer, if its reader
    /// is slow.
    pub(super) fn run(
        &self,
        input: Stdio,
        stdout: impl Write + Send,
        stderr: impl Write + Send,
        on_end: impl FnOnce(),
    ) -> Result<Ending, Error> {
        // Always pipes: given a real file or terminal, a command could do more than read or write it.
        let ((out, out_end), (err, err_end)) = (io::pipe()?, io::pipe()?);
        let mut child = self.start(input, out_end.into(), err_end.into())?;
        self.backend.started(&child);

        let progress = &Progress::default();
        let mut complaint = Vec::new();
        let (wake, woken) = mpsc::channel();
        let own_ending = thread::scope(|scope| {
            let wake_too = wake.clone();
            scope.spawn(|| self.pass_on(out, stdout, progress, wake));
            scope.spawn(|| {
                let mut err = BufReader::new(err);
                let _ = err.by_ref().take(1 << 16).read_until(0, &mut complaint);
                progress.started.store(complaint.last() == Some(&0), Relaxed);
                self.pass_on(err, stderr, progress, wake_too);
            });
            let was_stopped = self.watch(&mut child, progress, &woken);
            let code = child.wait()?.code();
            let ending =
                if was_stopped { Ending::Cancelled } else { self.backend.ending(self.job, code) };
            on_end();
            Ok::<_, io::Error>(ending)
        })?;
        match progress.stopped.get() {
            Some(&ending) => Ok(ending),
            None if progress.started.load(Relaxed) => Ok(own_ending),
            None => Err(self.unusable(String::from_utf8_lossy(&complaint).trim()).into()),
        }
    }

    fn start(&self, stdin: Stdio, stdout: Stdio, stderr: Stdio) -> Result<Child, SandboxError> {
        let mut command = self.backend.command(self.job)?;
        // Ctrl-C goes to a whole process group. In ours it would end the back end first, and the
        // job a moment later with nobody watching.
        skillhost_system::in_own_group(&mut command);
        let started = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn();
        started.map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::ArgumentListTooLong => {
                SandboxError::Command { reason: error.to_string() }
            }
            _ => self.unusable(&error.to_string()),
        })
    }

    /// Returns when the job has ended, and says whether it had to be stopped.
    fn watch(&self, child: &mut Child, progress: &Progress, woken: &Receiver<()>) -> bool {
        let start = Instant::now();
        loop {
            let are_streams_open = woken.recv_timeout(TICK) != Err(RecvTimeoutError::Disconnected);
            // Once it has been waited for, its id may be another process's.
            let ending = if !matches!(child.try_wait(), Ok(None)) {
                return false;
            } else if let Some(&ending) = progress.stopped.get() {
                ending
            } else if !are_streams_open {
                return false;
            } else if self.cancel.is_some_and(|cancel| cancel.load(Relaxed)) {
                Ending::Cancelled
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
            self.backend.stop(self.job, child);
            return true;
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
        let (name, remedy) = (self.backend.name(), self.backend.remedy(said));
        let said = if said.is_empty() { "it gave no reason" } else { said };
        SandboxError::Unusable { reason: format!("{name} did not start: {said}"), remedy }
    }
}

/// The thread is not waited for, since a read from a terminal cannot be called off.
pub(super) fn feed(mut input: Box<dyn Read + Send>) -> io::Result<PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    thread::Builder::new().spawn(move || io::copy(&mut input, &mut writer))?;
    Ok(reader)
}

/// Passes bytes on, and remembers the last of them.
pub(super) struct Tail<W> {
    to: W,
    last: VecDeque<u8>,
}

impl<W> Tail<W> {
    const BYTES: usize = 8 << 10;

    pub(super) fn new(to: W) -> Self {
        Self { to, last: VecDeque::new() }
    }

    pub(super) fn text(&mut self) -> String {
        String::from_utf8_lossy(self.last.make_contiguous()).into_owned()
    }
}

impl<W: Write> Write for Tail<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.to.write(bytes)?;
        self.last.extend(&bytes[..count]);
        self.last.drain(..self.last.len().saturating_sub(Self::BYTES));
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
