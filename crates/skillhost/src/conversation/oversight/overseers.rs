//! The guards and hooks of a catalog or a workspace, ready to be asked and told.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::Serialize;
use skillhost_format::{Diagnostic, PluginKind};

use super::guard::{Caller, Denial, Guard, PluginGuard, Verdict};
use super::hook::{Happening, Hook, HookEvent, fresh_id};
use super::queue::Queue;
use crate::catalog::Catalog;
use crate::conversation::call::ToolCall;
use crate::error::Error;
use crate::part::{Overseers, PartReply};
use crate::workspace::Workspace;

/// How long hooks are waited for by a process that cannot hand its events on.
const GRACE: Duration = Duration::from_secs(1);

/// Guards and hooks, for a program that runs tool calls without a
/// [`Conversation`](crate::Conversation), which asks and tells them by itself. Cheap to clone.
#[derive(Clone, Default)]
pub struct Oversight {
    guards: Vec<Arc<dyn Guard>>,
    hooks: Vec<Arc<Queue>>,
    warnings: Vec<Diagnostic>,
    /// A workspace in which another process would find these same hooks.
    #[cfg_attr(not(feature = "plugins"), allow(dead_code))]
    relay: Option<Workspace>,
}

/// What a plugin's command printed, and how it exited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CommandOutput {
    /// Its standard output, which is untrusted.
    pub text: String,
    /// Its exit code.
    pub exit_code: u8,
}

impl Workspace {
    /// The guards and hooks in force here. It searches for no skills, and never fails: where a file
    /// is broken, a guard that the user approved still runs, or else denies every call.
    pub fn oversight(&self) -> Oversight {
        #[cfg(feature = "plugins")]
        return Oversight::new(self.catalog().plugin_sources().overseers(), Some(self));
        #[cfg(not(feature = "plugins"))]
        Oversight::default()
    }
}

impl Catalog {
    /// The guards and hooks of its plugins, and of the catalog that it extends.
    pub fn oversight(&self) -> Arc<Oversight> {
        let make = || Oversight::new(self.overseers(), self.plain_workspace()).into();
        Arc::clone(self.derived::<OnceLock<Arc<Oversight>>>().get_or_init(make))
    }

    /// Runs a plugin's command, and tells the hooks.
    pub fn run_command(&self, name: &str, arguments: &[String]) -> Result<CommandOutput, Error> {
        let (command, started) = (self.part(PluginKind::Command, name)?, Instant::now());
        let reply = command.run(&arguments.into());
        let what = Happening::CommandRan {
            command: command.name().into(),
            arguments: arguments.into(),
            exit_code: reply.as_ref().ok().map(|reply| reply.code),
        };
        let event = HookEvent::new(what, Caller::default()).after(started.elapsed());
        self.oversight().notify_before_exit(vec![HookEvent { call_id: Some(fresh_id()), ..event }]);
        let PartReply { text, code } = reply?;
        Ok(CommandOutput { text, exit_code: code })
    }
}

impl Oversight {
    fn new(Overseers { parts, warnings }: Overseers, workspace: Option<&Workspace>) -> Self {
        let (guards, hooks): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|it| it.kind() == PluginKind::Guard);
        Self {
            relay: workspace.filter(|_| !hooks.iter().any(|hook| hook.code.is_linked())).cloned(),
            guards: guards.into_iter().map(|part| Arc::new(PluginGuard::new(part)) as _).collect(),
            hooks: hooks.into_iter().map(|part| Queue::new(Arc::new(part)).into()).collect(),
            warnings,
        }
    }

    /// Asks each guard in turn, and returns the first refusal.
    pub fn check(&self, call: &ToolCall, caller: &Caller) -> Option<Denial> {
        self.guards.iter().find_map(|guard| {
            let reason = match catch_unwind(AssertUnwindSafe(|| guard.check(call, caller))) {
                Ok(Verdict::Allow) => return None,
                Ok(Verdict::Deny(reason)) => reason,
                Err(_) => "it panicked".into(),
            };
            Some(Denial { guard: guard.name().into(), reason })
        })
    }

    /// Leaves an event for each hook, and returns at once.
    pub fn notify(&self, event: HookEvent) {
        let event = Arc::new(event);
        self.hooks.iter().for_each(|hook| hook.push(&event));
    }

    /// Like [`Self::notify`], for a process that is about to exit. With an `Isolation`, another
    /// process tells the hooks. Otherwise they are waited for, but no longer than a second.
    #[doc(hidden)]
    pub fn notify_before_exit(&self, events: Vec<HookEvent>) {
        if events.is_empty() || !self.has_hooks() {
            return;
        }
        #[cfg(feature = "plugins")]
        if self.relay.as_ref().is_some_and(|it| super::handover::hand_over(it, &events).is_ok()) {
            return;
        }
        events.into_iter().for_each(|event| self.notify(event));
        self.wait_for_hooks(GRACE);
    }

    /// Waits for at most this long, and says whether every hook has seen every event.
    pub fn wait_for_hooks(&self, most: Duration) -> bool {
        let started = Instant::now();
        self.hooks.iter().all(|hook| hook.wait(most.saturating_sub(started.elapsed())))
    }

    /// Whether any guard is in force.
    #[doc(hidden)]
    pub fn has_guards(&self) -> bool {
        !self.guards.is_empty()
    }

    /// Whether any hook listens.
    #[doc(hidden)]
    pub fn has_hooks(&self) -> bool {
        !self.hooks.is_empty()
    }

    /// About the guards that a manifest lists and that are not in force, such as one that the user
    /// never approved.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub(in crate::conversation) fn add_guard(&mut self, guard: Arc<dyn Guard>) {
        self.guards.push(guard);
    }

    pub(in crate::conversation) fn add_hook(&mut self, hook: Arc<dyn Hook>) {
        self.hooks.push(Queue::new(hook).into());
    }
}

impl std::fmt::Debug for Oversight {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let guards: Vec<_> = self.guards.iter().map(|guard| guard.name()).collect();
        f.debug_struct("Oversight")
            .field("guards", &guards)
            .field("hooks", &self.hooks.len())
            .finish()
    }
}
