//! Starts a plugin's children when they are first called, and again after a fault.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::{Duration, Instant};

use skillhost_format::{Diagnostic, Digest, Limits, PluginKind};
use skillhost_system::canonicalize;

use super::process::{Fault, Process};
use super::serve::arguments;
use crate::isolation::{Isolation, Launch, Permission, Surroundings};
use crate::plugins::loader::{Answer, Dylib, Request};
use crate::sync::lock;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// By isolation, file and workspace. A catalog that is built again finds the old one's children
/// here, and they end with the last catalog that holds them.
static LIVING: Mutex<Vec<(Key, Weak<Children>)>> = Mutex::new(Vec::new());

type Key = (usize, Digest, Option<PathBuf>);

/// One plugin's children. Each kind has its own, so that a slow tool or hook holds up no guard.
pub(crate) struct Children {
    isolation: Isolation,
    lanes: Mutex<BTreeMap<PluginKind, Arc<Mutex<Lane>>>>,
    unconfined: Once,
}

#[derive(Default)]
struct Lane {
    /// With whether it must end after each call.
    process: Option<(Process, bool)>,
    /// The faults since the last answer: how many, when the last was, and its cause.
    faults: Option<(u32, Instant, String)>,
}

/// All that a child is started from.
pub(crate) struct Start<'a> {
    pub(crate) id: &'a str,
    pub(crate) dylib: &'a Dylib,
    /// `None` if it declares none, and so is not confined.
    pub(crate) permissions: Option<&'a [Permission]>,
    pub(crate) own_folder: Option<&'a Path>,
    pub(crate) around: Surroundings<'a>,
    pub(crate) offline: bool,
    pub(crate) limits: &'a Limits,
}

impl Children {
    pub(crate) fn of(isolation: &Isolation, file: Digest, workspace: Option<&Path>) -> Arc<Self> {
        let key = (Arc::as_ptr(&isolation.0).addr(), file, workspace.map(Into::into));
        let mut living = lock(&LIVING);
        living.retain(|(_, children)| children.strong_count() > 0);
        let known =
            living.iter().filter(|(known, _)| *known == key).find_map(|(_, it)| it.upgrade());
        known.unwrap_or_else(|| {
            let isolation = isolation.clone();
            let children =
                Arc::new(Self { isolation, lanes: Mutex::default(), unconfined: Once::new() });
            living.push((key, Arc::downgrade(&children)));
            children
        })
    }

    pub(crate) fn call(&self, kind: PluginKind, start: &Start, request: &Request) -> Answer {
        let lane = Arc::clone(lock(&self.lanes).entry(kind).or_default());
        let mut lane = lock(&lane);
        if let Some((count, when, cause)) = &lane.faults
            && let Some(left) = pause(*count).checked_sub(when.elapsed())
        {
            let left = left.as_secs() + 1;
            return Err(format!(
                "{cause}; after {count} faults in a row it rests for {left} s more"
            ));
        }
        let mut call = || {
            let (process, is_brief) = match &mut lane.process {
                Some(running) => running,
                none => none.insert(self.start(kind, start).map_err(Fault::Died)?),
            };
            let answer = process.call(request);
            if *is_brief || answer.is_err() {
                lane.process = None;
            }
            answer
        };
        let answer = match call() {
            Err(Fault::Undelivered(_)) => call(),
            answer => answer,
        };
        let faults = lane.faults.take().map_or(0, |(count, ..)| count);
        answer.unwrap_or_else(|(Fault::Undelivered(cause) | Fault::Died(cause))| {
            lane.faults = Some((faults.saturating_add(1), Instant::now(), cause.clone()));
            Err(cause)
        })
    }

    /// Ends the children, once all that they printed has been reported.
    pub(crate) fn end(&self) {
        lock(&self.lanes).clear();
    }

    fn start(&self, kind: PluginKind, start: &Start) -> Result<(Process, bool), String> {
        if Isolation::is_in_stray_child() {
            return Err("its host's `main` does not call `Isolation::serve_if_child`".into());
        }
        let Start { dylib, around, limits, .. } = *start;
        let (copy, temporary) = dylib.private_copy(limits).map_err(|error| error.to_string())?;
        let memory_bytes = limits.plugin_memory_mib.saturating_mul(1 << 20);
        let patience = Duration::from_secs(limits.timeout_seconds);
        let (isolation, id, temporary) =
            (self.isolation.clone(), start.id.to_owned(), Arc::new(temporary));
        let printed = move |line: &str| {
            // The copy must be there for as long as the child may load it.
            let _kept = &temporary;
            let message = format!("output from plugin `{id}`: {line}");
            isolation.report(&Diagnostic::warning("plugin-prints", message));
        };
        let not_started = |cause| format!("its process did not start: {cause}");

        if let Some(permissions) = start.permissions.map(|all| granted(all, kind, start.offline)) {
            let may_run = permissions.contains(&Permission::RunPrograms);
            // While a process can write to the workspace, installing there waits for it.
            let is_brief = permissions.contains(&Permission::WriteWorkspace);
            let confined = || {
                let real = |path: &Path| canonicalize(path).map_err(|it| it.to_string());
                let (program, copy) = (real(&self.isolation.0.program)?, real(&copy)?);
                let launch = Launch {
                    arguments: arguments(&copy, &dylib.entry, memory_bytes, may_run),
                    program,
                    dylib: copy,
                    permissions,
                    own_folder: start.own_folder,
                    around,
                    memory_bytes,
                };
                let confiner = self.isolation.0.confiner.ok_or("there is no sandbox")?;
                let (command, cage) = confiner.confine(&launch).map_err(|it| it.to_string())?;
                Process::start(command, Some(cage), patience, printed.clone())
            };
            let cause = match confined() {
                Ok(process) => return Ok((process, is_brief)),
                Err(cause) => cause,
            };
            // Only a trial that has nothing of the workspace in it may decide to go without the
            // sandbox. Otherwise a clone could break the start on purpose.
            let problem =
                self.isolation.why_unconfined(around).ok_or_else(|| not_started(cause))?;
            self.unconfined.call_once(|| {
                let message =
                    format!("the permissions of plugin `{}` are not enforced: {problem}", start.id);
                self.isolation.report(&Diagnostic::warning("plugin-unconfined", message));
            });
        }
        let command = self
            .isolation
            .command(arguments(&copy, &dylib.entry, memory_bytes, true), around.environment);
        Ok((Process::start(command, None, patience, printed).map_err(not_started)?, false))
    }
}

impl std::fmt::Debug for Children {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Children").field(&self.isolation).finish()
    }
}

/// Skills are loaded while installing holds the workspace, so that never gets to write there.
fn granted(declared: &[Permission], kind: PluginKind, offline: bool) -> Vec<Permission> {
    let grant = |permission: &Permission| match permission {
        Permission::WriteWorkspace if kind == PluginKind::Skill => Some(Permission::ReadWorkspace),
        Permission::Network if offline => None,
        other => Some(other.clone()),
    };
    declared.iter().filter_map(grant).collect()
}

/// None after one fault, and then twice as long after each.
fn pause(faults: u32) -> Duration {
    let Some(doublings) = faults.checked_sub(2) else { return Duration::ZERO };
    FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE)
}
