//! The process that `handover` starts: it tells a workspace's hooks of some events, and ends.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use skillhost_format::Diagnostic;

use super::hook::HookEvent;
use crate::environment::UserDirs;
use crate::isolation::Isolation;
use crate::sync::lock;
use crate::workspace::Workspace;

const LONGEST_LIFE: Duration = Duration::from_secs(60);

/// `arguments` are those after the first.
pub(crate) fn serve(isolation: Isolation, arguments: &[OsString]) -> io::Result<()> {
    let [root, home, config, state, cache, offline] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let events: Vec<HookEvent> = serde_json::from_reader(BufReader::new(io::stdin()))?;
    let [home, config, state, cache] = [home, config, state, cache].map(PathBuf::from);
    let user = UserDirs { home, config, state, cache };
    let (file, problems) = (problems_file(&user), Arc::new(Mutex::new(Vec::new())));
    let noted = Arc::clone(&problems);
    let isolation = isolation.on_problem(move |problem| {
        lock(&noted).push(problem.message.replace('\n', " "));
    });
    let workspace = Workspace::at(root).map_err(io::Error::other)?.with_user(user);
    let oversight = workspace.with_offline(offline == "true").with_isolation(isolation).oversight();
    events.into_iter().for_each(|event| oversight.notify(event));
    oversight.wait_for_hooks(LONGEST_LIFE);

    let problems = lock(&problems).join("\n");
    if problems.is_empty() {
        std::fs::remove_file(file).ok();
        return Ok(());
    }
    std::fs::write(file, problems)
}

/// What went wrong the last time, when there was nobody to tell.
pub(crate) fn problems(user: &UserDirs) -> Vec<Diagnostic> {
    let text = std::fs::read_to_string(problems_file(user)).unwrap_or_default();
    text.lines().map(|line| Diagnostic::warning("hook-failed", line)).collect()
}

fn problems_file(user: &UserDirs) -> PathBuf {
    user.state.join("plugin-hook-problems.txt")
}
