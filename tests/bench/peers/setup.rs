//! Installs the peers from their registries, and keeps them from the network.

use std::path::PathBuf;
use std::process::Command;

use skillhost_tests::{Run, binary, cargo, program};

/// Marks the run of this program that has only loopback.
const ISOLATED: &str = "SKILLHOST_BENCH_ISOLATED";

/// Where the peers are kept between runs.
pub fn folder() -> PathBuf {
    binary().with_file_name("peers")
}

pub fn is_isolated() -> bool {
    std::env::var_os(ISOLATED).is_some()
}

/// `None` if a program that it takes is missing. `skills` needs Node 22.20 or later.
pub fn install() -> Option<()> {
    let (npm, python, folder) = (program("npm")?, program("python3")?, folder());
    if !folder.join("npm/node_modules/.bin/skills").exists() {
        Run::of(
            Command::new(npm).args(["install", "skills@1.7.4", "--prefix"]).arg(folder.join("npm")),
        )
        .ok();
    }
    if !folder.join("bin/skillcask").exists() {
        Run::of(cargo().args(["install", "--locked", "skillcask@0.10.2", "--root"]).arg(&folder))
            .ok();
    }
    if !folder.join("py/bin/apm").exists() {
        Run::of(Command::new(python).args(["-m", "venv"]).arg(folder.join("py"))).ok();
        Run::of(Command::new(folder.join("py/bin/pip")).args(["install", "apm-cli==0.35.0"])).ok();
    }
    Some(())
}

/// Runs this area again in a network namespace of its own, since the peers would call home.
pub fn isolate() -> Option<()> {
    let mut again = Command::new(program("unshare")?);
    again.args([
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        r#""$0" link set lo up && exec "$1" peers"#,
    ]);
    again.arg(program("ip")?).arg(std::env::current_exe().unwrap()).env(ISOLATED, "1");
    assert!(again.status().unwrap().success(), "the comparison with the peers failed");
    Some(())
}
