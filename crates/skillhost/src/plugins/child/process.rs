//! One running child. The caller writes and reads the pipes itself, so that a call costs one round
//! trip; a thread beside it ends the child when it takes too long, which ends the read too.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use skillhost_system::{ended_by_signal, in_own_group, kill_group};

use super::frame::{self, ANSWERED, FAILED, READY};
use crate::isolation::Cage;
use crate::plugins::loader::{Answer, Request, TOO_MUCH};
use crate::sync::lock;

const TICK: Duration = Duration::from_millis(200);
/// How much of what a plugin prints is passed on.
const MOST_LINES: usize = 20;
const LONGEST_LINE: u64 = 500;
/// How long the last of its output is waited for. A program that it started may hold the pipe.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub(super) struct Process {
    requests: PipeWriter,
    replies: BufReader<PipeReader>,
    activity: Arc<(Mutex<Activity>, Condvar)>,
    watcher: Option<JoinHandle<Ending>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Idle,
    Busy { since: Instant, most: Duration },
    Over,
}

/// Why a call has no answer. The process is gone by then.
pub(super) enum Fault {
    /// It had ended before the call reached it.
    Undelivered(String),
    Died(String),
}

enum Ending {
    TimedOut,
    OutOfMemory,
    Other(String),
}

impl Process {
    /// Starts a child, and waits until it says that it has. `printed` takes each line of its output.
    pub(super) fn start(
        mut command: Command,
        cage: Option<Box<dyn Cage>>,
        patience: Duration,
        printed: impl Fn(&str) + Send + 'static,
    ) -> Result<Self, String> {
        let start = || {
            let (input, requests) = io::pipe()?;
            let ((replies, output), (stray, errors)) = (io::pipe()?, io::pipe()?);
            command.stdin(input).stdout(output).stderr(errors);
            // Then Ctrl-C reaches only the host, and one signal reaches all that the plugin started.
            in_own_group(&mut command);
            let busy = Activity::Busy { since: Instant::now(), most: patience };
            let activity = Arc::new((Mutex::new(busy), Condvar::new()));
            let watched = Arc::clone(&activity);
            // A sandbox dies with the thread that started it, so that must be this one.
            let watcher = thread::Builder::new().name("plugin-watch".into()).spawn(move || {
                supervise(command, cage.as_deref(), &watched, stray, printed)
                    .unwrap_or_else(|error| Ending::Other(error.to_string()))
            })?;
            let replies = BufReader::new(replies);
            io::Result::Ok(Self { requests, replies, activity, watcher: Some(watcher) })
        };
        let mut process = start().map_err(|error| error.to_string())?;
        if let Ok((READY, _)) = frame::read(&mut process.replies, 0) {
            process.set(Activity::Idle);
            return Ok(process);
        }
        Err(match process.end() {
            Ending::Other(cause) => cause,
            Ending::TimedOut | Ending::OutOfMemory => "it never said that it was ready".into(),
        })
    }

    pub(super) fn call(&mut self, request: &Request) -> Result<Answer, Fault> {
        self.set(Activity::Busy { since: Instant::now(), most: request.patience() });
        let sent = frame::write(&self.requests, request.max_bytes, &request.bytes);
        let was_sent = sent.is_ok();
        let reply = sent.and_then(|()| frame::read(&mut self.replies, request.max_bytes.max(4096)));
        self.set(Activity::Idle);
        let was_cut_off = match reply {
            Ok((ANSWERED, bytes)) => return Ok(Ok(bytes)),
            // The plugin may still be inside that call.
            Ok((FAILED, cause)) if cause == TOO_MUCH.as_bytes() => {
                self.end();
                return Err(Fault::Died(TOO_MUCH.into()));
            }
            Ok((FAILED, cause)) => return Ok(Err(String::from_utf8_lossy(&cause).into_owned())),
            Ok(_) => false,
            Err(error) => error.kind() != io::ErrorKind::InvalidData,
        };
        Err(match self.end() {
            Ending::TimedOut => Fault::Died(request.too_slow()),
            Ending::OutOfMemory => {
                Fault::Died("it ran out of memory (`limits.plugin-memory-mib`)".into())
            }
            Ending::Other(_) if !was_cut_off => Fault::Died("it answered with garbage".into()),
            Ending::Other(cause) if was_sent => Fault::Died(cause),
            Ending::Other(cause) => Fault::Undelivered(cause),
        })
    }

    fn set(&self, next: Activity) {
        let mut activity = lock(&self.activity.0);
        if *activity != Activity::Over {
            *activity = next;
        }
    }

    fn end(&mut self) -> Ending {
        self.set(Activity::Over);
        self.activity.1.notify_one();
        let ending = self.watcher.take().and_then(|watcher| watcher.join().ok());
        ending.unwrap_or_else(|| Ending::Other("it has ended".into()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Runs the child until it is told to stop or is past a limit, and leaves none of its processes.
fn supervise(
    mut command: Command,
    cage: Option<&dyn Cage>,
    (activity, changed): &(Mutex<Activity>, Condvar),
    stray: PipeReader,
    printed: impl Fn(&str) + Send + 'static,
) -> io::Result<Ending> {
    let (is_caged, (sender, last_words)) = (cage.is_some(), std::sync::mpsc::channel());
    let reader = thread::Builder::new().name("plugin-output".into());
    reader.spawn(move || sender.send(pass_on(stray, is_caged, printed)).ok())?;
    let spawned = command.spawn();
    // It holds the child's ends of the pipes, which must close when the child ends.
    drop(command);
    let mut child = spawned?;

    let mut now = lock(activity);
    let limit = loop {
        match *now {
            Activity::Over => break None,
            Activity::Busy { since, most } if since.elapsed() >= most => {
                break Some(Ending::TimedOut);
            }
            Activity::Busy { since, .. }
                if since.elapsed() >= TICK
                    && cage.is_some_and(|it| it.is_out_of_memory(&child)) =>
            {
                break Some(Ending::OutOfMemory);
            }
            _ => now = changed.wait_timeout(now, TICK).unwrap_or_else(PoisonError::into_inner).0,
        }
    };
    *now = Activity::Over;
    drop(now);
    match cage {
        Some(cage) => cage.stop(&mut child),
        None => kill_group(&mut child),
    }
    let status = child.wait()?;
    let ending = last_words.recv_timeout(LAST_WORDS).ok().flatten();
    Ok(limit.or(ending).unwrap_or_else(|| Ending::Other(describe(status, is_caged))))
}

/// Reads a child's output to its end, and returns how it ended if the output tells.
fn pass_on(stray: PipeReader, is_caged: bool, printed: impl Fn(&str)) -> Option<Ending> {
    let mut stray = BufReader::new(stray);
    let mut read_until = |end: u8, most: u64| {
        let mut bytes = Vec::new();
        stray.by_ref().take(most).read_until(end, &mut bytes).ok();
        bytes
    };
    if is_caged {
        let complaint = read_until(0, 1 << 16);
        if complaint.last() != Some(&0) {
            return Some(Ending::Other(String::from_utf8_lossy(&complaint).trim().to_owned()));
        }
    }
    let (mut ending, mut count) = (None, 0_usize);
    loop {
        let line = read_until(b'\n', LONGEST_LINE);
        if line.is_empty() {
            return ending;
        }
        // Rust says this, and then aborts.
        if line.starts_with(b"memory allocation of ") {
            ending = Some(Ending::OutOfMemory);
        } else if !line.trim_ascii().is_empty() {
            count = count.saturating_add(1);
            if count <= MOST_LINES {
                let rest = if count == MOST_LINES { " (the rest is not shown)" } else { "" };
                printed(&format!("{}{rest}", String::from_utf8_lossy(&line).trim_end()));
            }
        }
    }
}

fn describe(status: ExitStatus, is_caged: bool) -> String {
    ended_by_signal(status, is_caged).unwrap_or_else(|| {
        format!("it exited with code {} and no answer", status.code().unwrap_or_default())
    })
}
