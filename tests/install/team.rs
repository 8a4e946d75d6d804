//! The sample workspace, and the team guide.

use std::fs;

use skillhost_tests::remote::Forge;
use skillhost_tests::{Run, Snapshot, World, binary, checkout};

use crate::User;

#[test]
fn the_sample_workspace_installs_its_pins_and_shows_its_catalog() {
    let world = World::new();
    let mut sample = Snapshot::of(checkout().join("examples/team"));
    // Less what a `sync` in the checkout has installed.
    sample.0.retain(|path, _| {
        path.iter().count() == 1 || path.starts_with(".agents/skills/release-notes")
    });
    sample.restore(&world.path("team"));
    let run = world.sh("-C team sync --locked --offline").ok();
    run.says("commit-messages    starter 1.0.0")
        .says("release-notes")
        .says("4 skills, 1 hidden plugin skill");
    world.sh("-C team --profile review list").ok().never_says("release-notes");
    world.sh("-C team update --dry-run").ok().says("1.0.0 -> 1.1.0");
}

/// Runs each `console` block of the guide, and looks for the lines that it shows in the output.
#[test]
fn the_team_guide_works_as_written() {
    let (mut world, forge) = (World::new(), Forge::new());
    let path =
        format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    world.set("PATH", path);
    for name in ["skills-index", "style", "app"] {
        forge.bare(&format!("acme/{name}"));
    }
    let server = forge.serve(Default::default());
    let config = world.home.join(".gitconfig");
    let mirror = format!(
        "[url \"{}/\"]\ninsteadOf = https://git.example.com/\n[init]\ndefaultBranch = main\n",
        server.origin()
    );
    world.write(&config, world.read(&config) + &mirror);

    let guide = fs::read_to_string(checkout().join("docs/teams.md")).unwrap();
    let blocks: Vec<_> =
        guide.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(blocks.len() >= 6);
    for block in blocks {
        let (mut script, mut shown) = (String::new(), Vec::new());
        for line in block.lines() {
            match line.strip_prefix("$ ").or(line.strip_prefix("> ")).or(line.strip_prefix('>')) {
                Some(typed) => script += &format!("{typed}\n"),
                None => shown.push(line.trim()),
            }
        }
        let run = Run::of(world.program("sh").args(["-ec", &script]).current_dir(&world.home)).ok();
        shown.into_iter().flat_map(|line| line.split('…')).fold(run, Run::says);
    }
}
