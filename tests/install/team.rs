//! The sample workspace.

use skillhost_tests::{Snapshot, World, checkout};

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
