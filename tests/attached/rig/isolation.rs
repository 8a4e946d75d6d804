//! The agents call home whenever they can, so they run only where there is nothing but loopback.

use std::path::{Path, PathBuf};
use std::process::Command;

use skillhost_tests::{Run, binary, program};

const ISOLATED: &str = "SKILLHOST_TEST_ISOLATED";

/// The folder that `install` put the agents in.
pub(super) fn installed() -> PathBuf {
    assert!(std::env::var_os(ISOLATED).is_some(), "real agents may only run within `isolated`");
    folder()
}

fn folder() -> PathBuf {
    std::env::var_os("AGENTS").map_or(std::env::temp_dir().join("skillhost-agents"), PathBuf::from)
}

/// Runs the calling test again, in a network namespace of its own, and there runs `test`.
pub fn isolated(test: impl FnOnce()) {
    if std::env::var_os(ISOLATED).is_some() {
        return test();
    }
    let node = folder().join(Path::new("node/bin/node"));
    let (Some(_), Some(unshare), Some(ip)) =
        (program(node.to_str().unwrap()), program("unshare"), program("ip"))
    else {
        return;
    };
    // Building may need the network.
    binary();
    let mut again = Command::new(unshare);
    again.args(["--map-root-user", "--net", "sh", "-c", r#""$0" link set lo up && exec "$@""#]);
    again.arg(ip).arg(std::env::current_exe().unwrap()).env(ISOLATED, "1");
    again.args(["--exact", std::thread::current().name().unwrap()]);
    Run::of(&mut again).ok().says("1 passed");
}
