//! Taking over from the `skills` CLI. Its locks in the fixtures are as version 1.7.4 wrote them for
//! these very skills, and the folders are laid out as it left them.

use skillhost_tests::remote::{Forge, Repo, skill_md};
use skillhost_tests::{Snapshot, World};

use crate::{User, as_github};

const TIDES: &str = ".agents/skills/tide-tables/SKILL.md";

fn sea(world: &World, forge: &Forge) -> Repo {
    as_github(world, forge);
    let sea = forge.repo("acme/sea");
    sea.skill("skills/tide-tables", "Look up the tide.")
        .write("skills/tide-tables/references/ports.md", "High water at noon.\n");
    sea.skill("skills/sea_charts", "Read the chart.");
    sea.skill("skills/knots", "Tie a bowline.")
        .write("skills/knots/metadata.json", "{}\n")
        .commit();
    sea.tag("v1");
    sea
}

fn workspace(forge: &Forge) -> (World, Repo) {
    let world = World::new();
    let sea = sea(&world, forge);
    Snapshot::of(sea.path().join("skills")).restore(&world.path(".agents/skills"));
    std::fs::remove_file(world.path(".agents/skills/knots/metadata.json")).unwrap();
    for name in ["tide-tables", "sea_charts", "knots"] {
        world.link(format!(".claude/skills/{name}"), format!("../../.agents/skills/{name}"));
    }
    // For a single agent it makes a copy, and nothing in `.agents`.
    for folder in ["local", ".claude/skills"] {
        world.write(format!("{folder}/notes/SKILL.md"), skill_md("notes", "Keep a log."));
    }
    world.write("skills-lock.json", include_str!("../fixtures/skills-cli/skills-lock.json"));
    (world, sea)
}

#[test]
fn a_workspace_becomes_a_manifest_and_a_real_lock() {
    let forge = Forge::new();
    let (world, sea) = workspace(&forge);
    world.sh("import").ok().never_says("differs").never_says("Backed up");
    assert_eq!(world.listed(), ["knots", "notes", "sea-charts", "tide-tables"]);
    assert!(world.read("skillhost.lock").contains(&sea.head()));
    assert!(
        world.has(".claude/skills/sea-charts/SKILL.md") && !world.has(".claude/skills/sea_charts")
    );
    assert!(world.path(".claude/skills/notes").is_symlink());
    world.sh("verify").ok();
    let before = Snapshot::of(&world.work);
    world.sh("import").ok().says("nothing more");
    assert_eq!(Snapshot::of(&world.work), before);
}

#[test]
fn what_differs_from_upstream_is_reported_and_kept() {
    let forge = Forge::new();
    let (world, sea) = workspace(&forge);
    world.edit(".claude/skills/notes/SKILL.md", "log", "diary");
    sea.skill("skills/tide-tables", "Newer.").remove("skills/knots").commit();
    (world.sh("import").ok())
        .says("`tide-tables` differs from upstream: upstream has changed since")
        .says("`notes` differs from upstream: it was edited here")
        .says("`knots` is left as it is");
    assert!(world.read(TIDES).contains("Look up") && world.has(".claude/skills/knots/SKILL.md"));
    world.sh("diff notes").ok().says("+Keep a diary.");
    // What was only behind upstream is no edit, and so is not carried along.
    world.sh("diff").ok().never_says("Look up");
    world.sh("sync").ok();
    assert!(world.read(TIDES).contains("Newer.") && !world.has(".skillhost/backups"));
    world.sh("sync --force").ok();
    assert!(Snapshot::of(world.path(".skillhost/backups")).holds("diary"));
}

#[test]
fn the_users_own_skills_are_imported_with_their_ref() {
    let (world, forge) = (World::new(), Forge::new());
    sea(&world, &forge).skill("skills/knots", "Newer.").commit();
    world.write(
        world.home.join(".agents/.skill-lock.json"),
        include_str!("../fixtures/skills-cli/skill-lock.json"),
    );
    world.write(
        world.home.join(".agents/skills/knots/SKILL.md"),
        skill_md("knots", "Tie a bowline."),
    );
    world.sh("import --global").ok().never_says("differs");
    assert!(world.read(world.user().places().manifest()).contains("tag = \"v1\""));
    world.sh("verify --global").ok();
}

#[test]
fn a_lock_that_is_absent_broken_or_points_outside_installs_nothing() {
    let world = World::new();
    world.refuses("import", "skills-lock.json does not exist");
    world.write("skills-lock.json", "{\"skills\":\n[");
    world.refuses("import", "skills-lock.json").says("line 2");
    world.skill(world.home.join("private/diary"), "Private.", "");
    let skills = r#"{"diary": {"source": "../home/private", "sourceType": "local"}, "npm": {"source": "x", "sourceType": "node_modules"}}"#;
    world.write("skills-lock.json", format!("\u{FEFF}{{\"version\": 1, \"skills\": {skills}}}"));
    world.sh("import").ok().says("`diary` is left").says("`npm` is left");
    assert!(world.listed().is_empty());
}
