//! Keeps a hook from holding up whoever has an event for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, SyncSender};

use crate::sync::lock;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use super::hook::{Hook, HookEvent};

const MOST_WAITING: usize = 1_000;

/// One hook, and the events that it has yet to see. Its thread starts with the first of them, and
/// ends after the last once the queue is dropped.
pub(super) struct Queue {
    hook: Arc<dyn Hook>,
    sender: OnceLock<SyncSender<Arc<HookEvent>>>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    count: Mutex<usize>,
    emptied: Condvar,
}

impl Queue {
    pub(super) fn new(hook: Arc<dyn Hook>) -> Self {
        Self { hook, sender: OnceLock::new(), backlog: Arc::default() }
    }

    pub(super) fn push(&self, event: &Arc<HookEvent>) {
        let sender = self.sender.get_or_init(|| self.start());
        let mut count = self.backlog.count();
        match sender.try_send(Arc::clone(event)) {
            Ok(()) => *count += 1,
            Err(_) => tracing::warn!("a hook has fallen behind, and misses an event"),
        }
    }

    /// Says whether the hook has seen every event by the end of the wait.
    pub(super) fn wait(&self, most: Duration) -> bool {
        let waited =
            self.backlog.emptied.wait_timeout_while(self.backlog.count(), most, |count| *count > 0);
        waited.is_ok_and(|(count, _)| *count == 0)
    }

    fn start(&self) -> SyncSender<Arc<HookEvent>> {
        let (sender, events) = mpsc::sync_channel::<Arc<HookEvent>>(MOST_WAITING);
        let (hook, backlog) = (Arc::clone(&self.hook), Arc::clone(&self.backlog));
        let deliver = move || {
            for event in events {
                catch_unwind(AssertUnwindSafe(|| hook.observe(&event))).ok();
                *backlog.count() -= 1;
                backlog.emptied.notify_all();
            }
        };
        // With no thread the receiver is dropped, and each event is missed as by a slow hook.
        std::thread::Builder::new().name("skillhost-hook".into()).spawn(deliver).ok();
        sender
    }
}

impl Backlog {
    fn count(&self) -> MutexGuard<'_, usize> {
        lock(&self.count)
    }
}
