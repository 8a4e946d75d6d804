//! The least that listing can do: read the start of each `SKILL.md`, and nothing else.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use skillhost_tests::World;

pub const FLAG: &str = "--read-frontmatter";

pub fn command(world: &World, skills: &Path) -> Command {
    let mut command = world.program(std::env::current_exe().unwrap());
    command.arg(FLAG).arg(skills);
    command
}

pub fn read_frontmatter(skills: &str) {
    let mut start = [0; 4096];
    for folder in fs::read_dir(skills).unwrap() {
        if let Ok(mut file) = File::open(folder.unwrap().path().join("SKILL.md")) {
            assert!(file.read(&mut start).unwrap() > 0);
        }
    }
}
