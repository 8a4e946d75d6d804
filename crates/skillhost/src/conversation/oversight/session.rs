//! One conversation as hooks see it: an id, a start and an end.

use std::sync::{Arc, Mutex, Once};

use crate::sync::lock;
use std::time::Instant;

use super::guard::Caller;
use super::hook::{Happening, HookEvent, fresh_id};
use super::overseers::Oversight;

/// It ends when it is told to, or else when it is dropped.
pub(in crate::conversation) struct Session {
    pub(in crate::conversation) caller: Caller,
    started: Instant,
    ended: Once,
    own: Oversight,
    of_plugins: Mutex<Arc<Oversight>>,
}

impl Session {
    pub(in crate::conversation) fn start(own: Oversight, of_plugins: Arc<Oversight>) -> Self {
        let caller = Caller { conversation: Some(fresh_id()), ..Caller::default() };
        let (started, ended) = (Instant::now(), Once::new());
        let session = Self { caller, started, ended, own, of_plugins: of_plugins.into() };
        session.notify(HookEvent::new(Happening::ConversationStarted, session.caller.clone()));
        session
    }

    /// Moves to a newer catalog's hooks, so that its end reaches none that was turned off since.
    pub(in crate::conversation) fn follow(&self, of_plugins: Arc<Oversight>) {
        *lock(&self.of_plugins) = of_plugins;
    }

    pub(in crate::conversation) fn end(&self) {
        self.ended.call_once(|| {
            let event = HookEvent::new(Happening::ConversationEnded, self.caller.clone());
            self.notify(event.after(self.started.elapsed()));
        });
    }

    fn notify(&self, event: HookEvent) {
        self.own.notify(event.clone());
        lock(&self.of_plugins).notify(event);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
    }
}
