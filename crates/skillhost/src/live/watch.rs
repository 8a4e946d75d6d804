//! The thread that waits for the disk to change.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::plan::{Effect, Plan};
use super::shared::Shared;

/// An editor's save or an install is many events, and one build after the last is enough.
const QUIET: Duration = Duration::from_millis(50);
/// A folder that is never quiet must not hold back every change.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// How often to look when the system will not watch for us, as past its limit on watches.
const POLL: Duration = Duration::from_secs(2);

/// Whether the system watches a whole tree as one. Elsewhere each folder costs a watch, of which a
/// user has only so many, so we choose the folders.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

enum Signal {
    Changed(Effect),
    /// The catalog was replaced from outside, and may have other inputs.
    Replaced,
    Stop,
}

/// Stops the thread when dropped.
pub(super) struct Handle(Sender<Signal>);

impl Handle {
    pub(super) fn rewatch(&self) {
        self.0.send(Signal::Replaced).ok();
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.send(Signal::Stop).ok();
    }
}

pub(super) fn spawn(shared: Arc<Shared>) -> io::Result<Handle> {
    let (sender, signals) = mpsc::channel();
    let handle = Handle(sender.clone());
    let thread = std::thread::Builder::new().name("skillhost-watch".into());
    thread.spawn(move || follow(&shared, &sender, &signals))?;
    Ok(handle)
}

/// Returns when told to stop.
fn follow(shared: &Shared, sender: &Sender<Signal>, signals: &Receiver<Signal>) -> Option<()> {
    let mut was_touched = false;
    loop {
        let plan = Plan::of(&shared.current());
        let watcher = watch(&plan, sender.clone());
        if let Err(error) = &watcher {
            tracing::debug!(%error, "the system will not watch the skills, so they are polled");
            if !may_pass(error) {
                shared.announce_polling(why_polling(error));
            }
        }
        // Whatever changed before the watches were in place raised no event.
        shared.rebuild_unattended(std::mem::take(&mut was_touched));
        while plan == Plan::of(&shared.current()) {
            let effect = wait(signals, if watcher.is_ok() { Duration::MAX } else { POLL })?;
            if effect == Some(Effect::Rewatch) || watcher.as_ref().is_err_and(may_pass) {
                was_touched = effect.is_some();
                break;
            } else if effect.is_some() || watcher.is_err() {
                shared.rebuild_unattended(effect.is_some());
            }
        }
    }
}

/// A folder that went while it was being watched is worth another try; the system's limit is not.
fn may_pass(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(error) => error.kind() == io::ErrorKind::NotFound,
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}

fn why_polling(error: &notify::Error) -> String {
    const TOO_MANY_OPEN_FILES: i32 = 24;
    let cause = match &error.kind {
        ErrorKind::MaxFilesWatch => {
            "the system's limit on watches is reached (fs.inotify.max_user_watches)".to_owned()
        }
        ErrorKind::Io(error) if cfg!(target_os = "linux") && error.raw_os_error() == Some(TOO_MANY_OPEN_FILES) => {
            "the system's limit on watchers is reached (fs.inotify.max_user_instances, or ulimit -n)".to_owned()
        }
        _ => format!("the skills cannot be watched: {error}"),
    };
    format!("{cause}; looking for changes every {} seconds", POLL.as_secs())
}

/// The greatest effect in the next burst of signals, if it has any; `None` when told to stop.
fn wait(signals: &Receiver<Signal>, mut patience: Duration) -> Option<Option<Effect>> {
    let (mut greatest, mut first) = (None, None);
    while first.is_none_or(|first: Instant| first.elapsed() < LONGEST_WAIT) {
        match signals.recv_timeout(patience) {
            Ok(Signal::Changed(effect)) => greatest = greatest.max(Some(effect)),
            Ok(Signal::Replaced) => {}
            Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => break,
        }
        first.get_or_insert_with(Instant::now);
        patience = QUIET;
    }
    Some(greatest)
}

fn watch(plan: &Plan, sender: Sender<Signal>) -> notify::Result<RecommendedWatcher> {
    let filter = plan.clone();
    let on_event = move |event: notify::Result<notify::Event>| {
        let effect = match event {
            Ok(event) if !event.need_rescan() => {
                let may_be_new = !WATCHES_TREES
                    && matches!(
                        event.kind,
                        EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_))
                    );
                let effect = |path: &PathBuf| {
                    let effect = filter.effect(path)?;
                    Some(if may_be_new && path.is_dir() { Effect::Rewatch } else { effect })
                };
                event.paths.iter().filter_map(effect).max()
            }
            _ => Some(Effect::Rewatch),
        };
        effect.map(|effect| sender.send(Signal::Changed(effect)));
    };
    // The links that discovery follows are inputs of their own.
    let config =
        Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(on_event, config)?;
    for parent in &plan.parents {
        watcher.watch(parent, RecursiveMode::NonRecursive)?;
    }
    if WATCHES_TREES {
        plan.trees.iter().try_for_each(|tree| watcher.watch(tree, RecursiveMode::Recursive))?;
    } else {
        plan.each_folder(|folder| match watcher.watch(folder, RecursiveMode::NonRecursive) {
            // A folder that has gone or cannot be read holds nothing of ours.
            Err(_) if std::fs::read_dir(folder).is_err() => Ok(()),
            watched => watched,
        })?;
    }
    Ok(watcher)
}
