//! `outdated`, `update`, and the merge that keeps local edits.

use std::fs;

use serde_json::json;
use skillhost_tests::remote::{Forge, Repo, Serving};
use skillhost_tests::{Snapshot, World};

use crate::{Acme, BODY, REVIEW, User};

#[test]
fn update_stays_within_the_range_and_leaves_all_else_locked() {
    let acme = Acme::installed();
    let world = &acme.world;
    acme.index.embed("notes", "1.0.0", &[("jot", "Old.")]).publish();
    world.sh("add notes").ok();
    world.sh("outdated").ok().says("up to date");
    acme.index.embed("notes", "1.1.0", &[("jot", "New.")]).publish();
    for version in ["1.1.0", "2.0.0"] {
        acme.tools.skill("skills/review", version);
        acme.release(version);
    }
    let tools = json!({"name": "tools", "current": "1.0.0", "compatible": "1.1.0", "latest": "2.0.0", "yanked": false});
    assert_eq!(world.json(&["outdated"])["packs"][1], tools);

    let manifest = world.read("skillhost.toml");
    world.sh("sync").ok().never_says("Updated");
    world.sh("update review").ok().says("Updated review (tools)");
    assert!(
        world.read(REVIEW).contains("1.1.0")
            && world.read(".agents/skills/jot/SKILL.md").contains("Old.")
    );
    assert_eq!(world.read("skillhost.toml"), manifest);
    world.sh("update tools").ok().says("nothing newer");
}

#[test]
fn a_repository_follows_its_branch_or_its_tags() {
    let acme = Acme::new();
    let (world, url) = (&acme.world, acme.tools.url());
    world.sh(&format!("add {url} -s review")).ok();
    world.sh(&format!("add {url} -s deploy --name tagged --version 1")).ok();
    acme.tools.skill("skills/review", "Tagged.").skill("skills/deploy", "Tagged.");
    acme.release("1.1.0");
    acme.tools.skill("skills/review", "Tip.").skill("skills/deploy", "Tip.").commit();
    assert_eq!(world.json(&["outdated"])["packs"].as_array().unwrap().len(), 2);
    world.sh("update").ok();
    assert!(
        world.read(REVIEW).contains("Tip.")
            && world.read(".agents/skills/deploy/SKILL.md").contains("Tagged.")
    );
}

#[test]
fn a_dry_run_shows_the_text_and_flags_what_gives_a_skill_more_power() {
    let acme = Acme::new();
    let front = |tools: &str| {
        format!("---\nname: review\ndescription: Reviews.\nallowed-tools: {tools}\n---\n")
    };
    acme.tools.write("skills/review/SKILL.md", front("Read") + BODY);
    acme.release("1.1.0");
    acme.world.sh("add tools").ok();
    acme.tools
        .write("skills/review/SKILL.md", front("Read Bash(curl:*)") + "First.\u{E0041}\u{1b}[2J\n");
    acme.tools.write("skills/review/setup.py", "print()\n").write("skills/review/logo.png", [0, 1]);
    acme.release("1.2.0");

    let before = Snapshot::of(&acme.world.work);
    (acme.world.sh("update --dry-run").ok())
        .says("--- a/review/SKILL.md")
        .says("-Second.")
        .says("review/setup.py is a new script")
        .says("wider allowed-tools: Bash(curl:*)")
        .says("invisible Unicode tag characters")
        .never_says("\u{1b}")
        .never_says("\u{E0041}")
        .never_says("deploy");
    assert_eq!(Snapshot::of(&acme.world.work), before);
}

#[test]
fn a_reviewed_update_is_refused_once_upstream_has_moved_again() {
    let acme = Acme::installed();
    let review = || acme.world.json(&["update", "--dry-run"])["plan"].as_str().unwrap().to_owned();
    acme.release("1.1.0");
    let plan = review();
    acme.release("1.2.0");
    acme.world.refuses(&format!("update --reviewed {plan}"), "no longer the one that was reviewed");
    acme.world.sh(&format!("update --reviewed {}", review())).ok().says("1.2.0");
}

#[test]
fn local_edits_survive_one_update_after_another() {
    let acme = Acme::new();
    let (world, tools) = (&acme.world, &acme.tools);
    tools.write("skills/review/unwanted.md", "x").write("skills/review/dropped.md", "y");
    acme.release("1.1.0");
    world.sh("add tools").ok();
    world.edit(REVIEW, "First.", "Mine.");
    world.edit(REVIEW, "\n", "\r\n");
    world.write(".agents/skills/review/notes/mine.md", "My notes.");
    world.link(".agents/skills/review/latest", "notes/mine.md");
    fs::remove_file(world.path(".agents/skills/review/unwanted.md")).unwrap();
    tools.remove("skills/review/dropped.md").script("skills/review/run.sh", "#!/bin/sh\n");
    for version in ["1.2.0", "1.3.0"] {
        tools.skill("skills/review", &BODY.replace("Third.", version));
        acme.release(version);
        // The base of the merge must come from the receipt, even with the cache gone.
        fs::remove_dir_all(world.user().cache).unwrap();
        world.sh("update").ok().says("Merged").never_says("Backed up");
        assert!(
            world.read(REVIEW).ends_with(&format!("Mine.\r\n\r\nSecond.\r\n\r\n{version}\r\n"))
        );
    }
    let installed = Snapshot::of(world.path(".agents/skills/review"));
    let paths: Vec<_> = installed.0.keys().map(|path| path.to_str().unwrap()).collect();
    assert_eq!(paths, ["SKILL.md", "latest", "notes/mine.md", "run.sh"]);
    assert_eq!(
        installed.within("run.sh"),
        Snapshot::of(tools.path()).within("skills/review/run.sh")
    );
    world.sh("diff").ok().says("+Mine.").never_says("1.3.0");
}

#[test]
fn a_renamed_skill_and_a_pulled_lock_merge_too() {
    let acme = Acme::new();
    acme.world.sh("add tools --rename review=check").ok();
    let colleague = acme.world.colleague();
    colleague.sh("sync").ok();
    colleague.edit(".agents/skills/check/SKILL.md", "First.", "Mine.");
    acme.tools.skill("skills/review", &BODY.replace("Third.", "Theirs."));
    acme.release("1.1.0");
    acme.world.sh("update").ok();
    colleague.pull(&acme.world);
    colleague.sh("sync --locked").ok();
    let text = colleague.read(".agents/skills/check/SKILL.md");
    assert!(["name: check", "Mine.", "Theirs."].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn on_a_conflict_nothing_changes_and_the_error_shows_it() {
    type Upstream = fn(&Repo) -> &Repo;
    let cases: [(&str, &[u8], Upstream, &str); 5] = [
        (
            "notes.md",
            b"Mine.\n",
            |tools| tools.write("skills/review/notes.md", "Theirs.\n"),
            "<<<<<<< yours\n    Mine.",
        ),
        (
            "notes.md",
            b"Mine.\n",
            |tools| tools.remove("skills/review/notes.md"),
            "upstream deleted it",
        ),
        (
            "notes.md",
            b"Mine.\0",
            |tools| tools.write("skills/review/notes.md", "Theirs.\n"),
            "not text",
        ),
        (
            "more",
            b"Mine.\n",
            |tools| tools.write("skills/review/more/a.md", ""),
            "the other a folder",
        ),
        ("notes.md", b"Mine.\n", |tools| tools.remove("skills/review"), "would be removed"),
    ];
    for (file, mine, change, words) in cases {
        let acme = Acme::new();
        acme.tools.write("skills/review/notes.md", "Base.\n");
        acme.release("1.1.0");
        acme.world.sh("add tools").ok();
        acme.world.write(format!(".agents/skills/review/{file}"), mine);
        change(&acme.tools).skill("skills/deploy", "Newer.");
        acme.release("1.2.0");

        acme.world.refuses("update", words);
        acme.world.sh("update --dry-run").ok().says("Blocked review").says(words);
        acme.world.sh("update --force").ok().says(".skillhost/backups/");
        acme.world.sh("verify").ok();
        assert!(Snapshot::of(acme.world.path(".skillhost/backups")).holds("Mine."), "{words}");
    }
}

#[test]
fn a_moved_skill_is_followed_by_name_and_a_dropped_one_is_reported() {
    for source in ["tools", "direct"] {
        let acme = Acme::new();
        let source = if source == "direct" { acme.tools.url() } else { source.into() };
        acme.world.sh(&format!("add {source} -s review -s deploy")).ok();
        acme.world.edit(REVIEW, "First.", "Mine.");
        acme.tools.remove("skills").skill("moved/review", &BODY.replace("Third.", "Moved."));
        acme.release("1.1.0");
        acme.world.sh("update").ok().says("no longer has the skill `deploy`");
        assert!(acme.world.read(REVIEW).contains("Mine.\n\nSecond.\n\nMoved."));
        acme.world.sh("sync --locked").ok();
        assert_eq!(acme.world.listed(), ["review"]);
    }
}

#[test]
fn an_update_that_only_marks_a_script_as_executable_arrives() {
    let acme = Acme::new();
    acme.tools.write("skills/review/run", "true\n");
    acme.release("1.1.0");
    acme.world.sh("add tools").ok();
    acme.tools.script("skills/review/run", "true\n");
    acme.release("1.1.1");
    acme.world.sh("update").ok().says("review/run is a new script");
    assert_eq!(
        Snapshot::of(acme.world.path(".agents/skills/review")),
        Snapshot::of(acme.tools.path().join("skills/review"))
    );
}

#[test]
fn a_site_is_updated_when_its_files_change_under_the_same_index() {
    let Acme { world, forge, .. } = Acme::new();
    let index = json!({"skills": [{"name": "tides", "description": "d", "files": ["SKILL.md"]}]});
    forge.file(".well-known/skills/index.json", index.to_string());
    forge.file(".well-known/skills/tides/SKILL.md", "Old.");
    let server = forge.serve(Serving::default());
    world.run(&["add", &server.origin()]).ok();
    let colleague = world.colleague();
    forge.file(".well-known/skills/tides/SKILL.md", "New.");
    colleague.sh("sync").fails().says("skillhost update");
    world.sh("outdated").ok().never_says("up to date");
    for user in [world, colleague] {
        user.sh("update").ok();
        assert!(user.read(".agents/skills/tides/SKILL.md").ends_with("---\nNew."));
    }
}

#[test]
fn a_skill_that_upstream_dropped_can_be_taken_out_of_the_manifest() {
    let acme = Acme::new();
    acme.world.sh("add tools --skill review,deploy").ok();
    acme.tools.remove("skills/deploy");
    acme.release("1.1.0");
    acme.world.sh("update").ok().says("no longer has");
    acme.world.sh("remove deploy").ok();
    assert!(!acme.world.read("skillhost.toml").contains("deploy"));
}

#[test]
fn a_dry_run_that_is_blocked_offers_no_id() {
    let acme = Acme::installed();
    acme.world.edit(REVIEW, "First", "Mine");
    acme.tools.skill("skills/review", &BODY.replace("First", "Theirs"));
    acme.release("1.1.0");
    acme.world.sh("update --dry-run").ok().says("would fail").never_says("--reviewed");
}

#[test]
fn with_a_cold_cache_an_update_takes_as_many_requests_for_ten_skills_as_for_one() {
    let requests = |count: usize| {
        let (forge, world) = (Forge::new(), World::new());
        let (repo, server) = (forge.repo("pack"), forge.serve(Serving::default()));
        let commit = |version: &str| {
            for number in 0..count {
                repo.skill(&format!("skills/skill-{number}"), version);
            }
            repo.commit();
        };
        commit("Old.");
        world.run(&["add", &server.url("pack")]).ok();
        commit("New.");
        fs::remove_dir_all(&world.user().cache).unwrap();
        server.take_requests();
        world.sh("update --dry-run").ok().says("-Old.").says("+New.");
        server.take_requests().len()
    };
    assert_eq!(requests(10), requests(1));
}
