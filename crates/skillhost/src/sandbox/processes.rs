//! The processes of a sandbox, seen from outside through `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;

/// Kills the sandbox's process 1, at which the kernel kills the rest and only then lets `child` end.
pub(super) fn kill_all(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        let first = first_process(child).and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let killed = match first {
            Some(first) => kill_process(first, Signal::KILL),
            None => kill_process_group(Pid::from_child(child), Signal::KILL),
        };
        if killed.is_ok() {
            return;
        }
    }
    let _ = child.kill();
}

/// Whether the sandbox's processes together hold more than this much memory.
pub(super) fn use_more_than(child: &Child, bytes: u64) -> bool {
    let Some(first) = first_process(child) else { return false };
    let proc = PathBuf::from(format!("/proc/{first}/root/proc"));
    let folders: Vec<_> = ids(&proc).map(|id| proc.join(id.to_string())).collect();
    let resident = |folder: &PathBuf| kib(&folder.join("status"), &["RssAnon:", "RssShmem:"]);
    let share = |folder: &PathBuf| kib(&folder.join("smaps_rollup"), &["Pss_Anon:", "Pss_Shmem:"]);
    // The first sum is quick, but counts a page once for each process that shares it.
    folders.iter().filter_map(resident).sum::<u64>() > bytes >> 10
        && folders.iter().filter_map(|f| share(f).or_else(|| resident(f))).sum::<u64>()
            > bytes >> 10
}

fn first_process(child: &Child) -> Option<u32> {
    let mut candidates: Vec<_> = ids(Path::new("/proc")).collect();
    // It was most likely started right after its parent.
    candidates.sort_unstable_by_key(|id| id.wrapping_sub(child.id()));
    candidates.into_iter().find(|&id| parent(id) == Some(child.id()))
}

fn parent(id: u32) -> Option<u32> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}

fn ids(proc: &Path) -> impl Iterator<Item = u32> {
    let entries = proc.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The sum of these lines of a file, if it has any of them.
fn kib(file: &Path, keys: &[&str]) -> Option<u64> {
    let bytes = fs::read(file).ok()?;
    let value = |line: &str| {
        let rest = keys.iter().find_map(|key| line.strip_prefix(key))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(value).reduce(u64::saturating_add)
}
