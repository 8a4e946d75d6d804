//! Packs that stay out of agents' folders, and are still in the catalog.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use skillhost::format::Lock;
use skillhost_tests::{Snapshot, World};

use crate::{Acme, BODY, REVIEW, User};

const STORED: &str = ".skillhost/on-demand/review/SKILL.md";

fn is_writable(world: &World, path: &str) -> bool {
    fs::metadata(world.path(path)).unwrap().permissions().mode() & 0o222 != 0
}

#[test]
fn they_lie_read_only_outside_every_agents_folder_and_restore_there() {
    let Acme { world, .. } = &Acme::new();
    let repository = world.git();
    world.sh("add tools --on-demand --agent claude-code").ok().says("skillhost attach");
    for world in [world, &world.colleague()] {
        world.sh("sync --locked").ok();
        assert!(world.read(STORED).contains(BODY) && !is_writable(world, STORED));
        assert!(!world.has(".agents/skills/review") && !world.has(".claude/skills/review"));
        let shown = world.json(&["show", "review"]);
        assert_eq!(
            (&shown["on_demand"], &shown["pack"], &shown["state"]),
            (&true.into(), &"tools".into(), &"visible".into())
        );
        assert_eq!(world.json(&["find", "review"])["skills"][0]["name"], "review");
        world.sh("verify").ok();
    }
    assert_eq!(repository.git(&["status", "--porcelain"]), "?? skillhost.lock\n?? skillhost.toml");
    world.sh("remove tools").ok();
    assert!(!world.has(".skillhost/on-demand/review"));
    assert!(world.read("skillhost.lock").contains("version = 1"));
}

#[test]
fn a_pack_moves_there_and_back_with_its_edits_and_its_version() {
    let acme = Acme::installed();
    let world = &acme.world;
    world.sh("init --agent claude-code").ok();
    world.edit(REVIEW, "First.", "Mine.");
    let (before, lock) = (Snapshot::of(&world.work), world.read("skillhost.lock"));
    acme.release("1.1.0");

    world.sh("add tools --on-demand").ok().says("Unlisted");
    assert!(world.read(STORED).contains("Mine.") && !is_writable(world, STORED));
    assert!(!world.has(".claude/skills/review"));
    assert_eq!(
        world.read("skillhost.lock").replace("on-demand = true\n", ""),
        lock.replace("version = 1\n", "version = 2\n")
    );

    // Neither reads the lock.
    world.sh("disable review").ok();
    world.sh("show review").fails().says("disabled");
    world.sh("enable review").ok();
    assert!(world.has(STORED) && !world.has(REVIEW));

    world.edit("skillhost.toml", ", on-demand = true", "");
    world.refuses("sync --locked", "on-demand");
    world.sh("sync").ok();
    assert!(is_writable(world, REVIEW));
    for part in [".agents", ".claude", "skillhost.lock"] {
        assert_eq!(Snapshot::of(&world.work).within(part), before.within(part));
    }
}

#[test]
fn an_update_replaces_them_where_they_are() {
    let acme = Acme::new();
    acme.world.sh(&format!("add tools --on-demand --global --registry {}", acme.index.url())).ok();
    acme.tools.skill("skills/review", "Newer.");
    acme.release("1.1.0");
    acme.world.sh("update --global").ok();
    let stored = acme.world.home.join(".agents").join(STORED);
    assert!(
        acme.world.read(&stored).contains("Newer.")
            && !is_writable(&acme.world, stored.to_str().unwrap())
    );
    assert_eq!(acme.world.json(&["show", "review"])["on_demand"], true);
}

#[test]
fn what_only_they_require_is_on_demand_too() {
    let Acme { world, index, .. } = &Acme::new();
    index.embed("large", "1.0.0", &[("many", BODY)]).requires("tools", "^1").publish();
    world.sh("add large --on-demand").ok();
    assert!(world.has(STORED));
    world.sh("add tools").ok();
    assert!(world.has(REVIEW) && world.has(".skillhost/on-demand/many"));
}

#[test]
fn add_suggests_it_once_the_agents_lists_are_full() {
    let world = World::new();
    for number in 0..30 {
        world.skill(format!("large/skill-{number}"), &"A long description. ".repeat(40), "");
    }
    world.sh("add starter").ok().never_says("--on-demand");
    world.sh("add ./large").ok().says("`skillhost add large --on-demand`");
    world.sh("add large --on-demand").ok();
    assert!(!world.workspace().overflows_agents().unwrap());
}

#[test]
fn files_of_the_second_format_are_read() {
    const LOCK: &str = include_str!("../fixtures/project-v2/skillhost.lock");
    let lock = Lock::parse(LOCK.as_bytes()).unwrap();
    assert!(lock.packs["tools"].on_demand);
    assert_eq!(lock.to_string(), LOCK);
    // A key that we do not know may be what version 2 is for.
    let newer = LOCK.replace("on-demand", "later");
    assert_eq!(Lock::parse(newer.as_bytes()).unwrap().to_string(), newer);

    let world = World::new();
    world.write(
        ".skillhost/staging/journal.json",
        include_str!("../fixtures/project-v2/journal.json"),
    );
    world.write(".skillhost/staging/0.new/SKILL.md", "Edited at the last moment.");
    world.sh("add starter").ok().says("Backed up your review");
}
