//! Runs a script of `tours/` in a new home, one line at a time.

use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::fs;

use skillhost_tests::{Run, World, checkout};

use crate::record::binary;

/// A user whose commits always get the same ids, and for whom `git.example.com` is `$GIT`.
pub fn world() -> World {
    let mut world = World::new();
    let (config, git) = (world.home.join(".gitconfig"), world.root.join("git"));
    let mirror = format!(
        "[url \"file://{}/\"]\ninsteadOf = https://git.example.com/\n[init]\ndefaultBranch = main\n",
        git.display()
    );
    world.write(&config, world.read(&config) + &mirror);
    let plugin = skillhost_tests::binary().with_file_name(format!("{DLL_PREFIX}rust_practices"));
    world.set("GIT", git).set("PLUGIN", plugin.with_extension(DLL_EXTENSION));
    world.set("CHECKOUT", checkout());
    world.set("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z");
    world.set("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
    world
}

/// Each `skillhost` line, and how it ended with `flags` added. Other lines only set the scene.
pub fn take(world: &World, tour: &str, flags: &str) -> Vec<(String, Run)> {
    let script = checkout().join(format!("tests/released/tours/{tour}.sh"));
    let shell = |line: &str| Run::of(world.program("sh").args(["-ec", line]).arg(binary()));
    let mut steps = Vec::new();
    for line in fs::read_to_string(script).unwrap().lines() {
        if let Some(arguments) = line.strip_prefix("skillhost ") {
            steps.push((line.to_owned(), shell(&format!("\"$0\" {flags} {arguments}"))));
        } else {
            shell(line).ok();
        }
    }
    steps
}
