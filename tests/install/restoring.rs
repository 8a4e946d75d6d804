//! `sync`: from a lock to the same files, anywhere.

use std::fs;

use skillhost_tests::remote::{Forge, Serving};
use skillhost_tests::{Snapshot, World, corpus};

use crate::{Acme, BODY, REVIEW, User};

#[test]
fn a_real_pack_is_restored_byte_for_byte_after_its_tags_move_and_with_its_server_off() {
    let Some(corpus) = corpus() else { return };
    let (world, forge) = (World::new(), Forge::new());
    let (pack, index, server) =
        (forge.repo("superpowers"), forge.registry("index"), forge.serve(Serving::default()));
    let original = Snapshot::of(corpus.skills.join("obra/superpowers/skills"));
    original.restore(&pack.path().join("skills"));
    for version in ["1.0.0", "1.1.0"] {
        pack.commit();
        pack.tag(&format!("v{version}"));
        index.release("powers", version, &pack).from(&server.url("superpowers")).publish();
        pack.skill("skills/brainstorming", &format!("After {version}."));
    }
    world.sh(&format!("add powers@1.0.0 --registry {}", server.url("index"))).ok();
    pack.commit();
    pack.tag("v1.0.0").tag("v1.1.0");

    let clone = world.colleague();
    let restores = |command: &str| {
        clone.sh(command).ok();
        let mut installed = Snapshot::of(clone.path(".agents/skills"));
        installed.0.retain(|path, _| path != ".gitignore");
        assert!(installed == original && original.0.len() > 20, "{command}");
        for folder in [".agents", ".skillhost"] {
            fs::remove_dir_all(clone.path(folder)).unwrap();
        }
    };
    restores("sync --locked");
    drop(server);
    restores("sync --locked");
    restores("sync --locked --offline");
}

#[test]
fn a_moved_tag_changes_nothing_and_a_lost_commit_is_an_error() {
    let Acme { world, tools, .. } = &Acme::new();
    world.sh(&format!("add {} --tag v1.0.0", tools.url())).ok();
    tools.git(&["checkout", "--quiet", "--orphan", "rewritten"]);
    tools.skill("skills/review", "Other content.").commit();
    tools.tag("v1.0.0");
    let colleague = world.colleague();
    colleague.sh("sync").ok();
    assert!(colleague.read(REVIEW).contains(BODY));

    tools.git(&["branch", "-D", "main"]);
    tools.git(&["reflog", "expire", "--expire=now", "--all"]);
    tools.git(&["gc", "--quiet", "--prune=now"]);
    world.colleague().refuses("sync", "commit");
    colleague.sh("update").ok();
    assert!(colleague.read(REVIEW).contains("Other content."));
}

#[test]
fn with_nothing_to_do_sync_asks_no_server_and_writes_no_file() {
    let acme = Acme::new();
    let (world, server) = (World::new(), acme.forge.serve(Serving::default()));
    acme.index.release("tools", "1.1.0", &acme.tools).from(&server.url("acme/tools")).publish();
    world.sh(&format!("add tools --registry {} -a claude-code", server.url("index"))).ok();
    let times = || {
        let entries = walkdir::WalkDir::new(&world.root).sort_by_file_name().into_iter().flatten();
        entries.map(|entry| entry.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    let before = (times(), server.take_requests());
    for command in ["sync", "sync --locked", "verify"] {
        world.sh(command).ok();
    }
    assert_eq!((times(), server.take_requests().len()), (before.0, 0));
}

#[test]
fn a_pulled_lock_replaces_and_removes_with_no_question_and_list_warns_until_then() {
    let acme = Acme::installed();
    acme.world.sh("add starter -a claude-code").ok();
    let colleague = acme.world.colleague();
    colleague.sh("sync").ok();
    acme.tools.skill("skills/review", "Newer.");
    acme.release("1.1.0");
    acme.world.sh("remove starter").ok();
    acme.world.sh("update").ok();

    colleague.pull(&acme.world);
    colleague.sh("list").ok().says("run `skillhost sync`");
    colleague
        .sh("verify")
        .fails()
        .says("review is installed at another version")
        .says("no longer locked");
    colleague.sh("sync --locked").ok();
    colleague.sh("list").ok().never_says("skillhost sync");
    assert_eq!(Snapshot::of(&colleague.work), Snapshot::of(&acme.world.work));
}

#[test]
fn a_branch_with_no_manifest_takes_the_untouched_skills_away() {
    let Acme { world, .. } = &Acme::installed();
    for file in ["skillhost.toml", "skillhost.lock"] {
        fs::remove_file(world.path(file)).unwrap();
    }
    world.sh("sync").ok();
    assert!(
        world.listed().is_empty() && !world.has("skillhost.toml") && !world.has("skillhost.lock")
    );
}

#[test]
fn locked_refuses_every_kind_of_disagreement() {
    let Acme { world, .. } = &Acme::installed();
    let manifest = world.read("skillhost.toml");
    for (from, to) in [
        ("^1.0.0", "^2"),
        ("\"acme\" }", "\"acme\", only = [\"review\"] }"),
        ("\"acme\" }", "\"acme\", rename = { review = \"check\" } }"),
        ("\"acme\" }", "\"community\" }"),
        ("tools = ", "starter = \"1\"\ntools = "),
        ("tools = ", "# "),
    ] {
        world.edit("skillhost.toml", from, to);
        world.refuses("sync --locked", "does not match skillhost.toml");
        world.refuses("verify", "does not match skillhost.toml");
        world.write("skillhost.toml", &manifest);
    }
    world.edit("skillhost.toml", "^1.0.0", ">=0.9");
    world.sh("sync --locked").ok();
    fs::remove_file(world.path("skillhost.lock")).unwrap();
    world.refuses("sync --locked", "`tools` is not locked");
}

#[test]
fn the_lock_alone_restores_a_workspace() {
    let acme = Acme::new();
    acme.world.sh("add review --rename review=check").ok();
    acme.world.sh(&format!("add {} --name direct -s deploy --version 1", acme.tools.url())).ok();
    fs::remove_dir_all(acme.index.repo.path()).unwrap();
    let colleague = World::new();
    colleague.write("skillhost.lock", acme.world.read("skillhost.lock"));
    colleague.sh("sync --locked").ok();
    assert_eq!(colleague.listed(), ["check", "deploy"]);
}

#[test]
fn a_deleted_or_emptied_skill_comes_back() {
    let Acme { world, .. } = &Acme::installed();
    fs::remove_dir_all(world.path(".agents/skills/deploy")).unwrap();
    fs::remove_file(world.path(REVIEW)).unwrap();
    world.sh("verify").fails().says("deploy is not installed");
    world.sh("sync --offline").ok().never_says("Backed up");
    world.sh("verify").ok();
}

#[test]
fn sync_repairs_a_lock_that_git_could_not_merge_and_keeps_both_sides_pins() {
    let acme = Acme::installed();
    let (world, git) = (&acme.world, acme.world.git());
    let commit = || {
        git.git(&["add", "--all"]);
        git.git(&["commit", "--quiet", "--message=Change"]);
    };
    commit();
    for (branch, pack) in [("theirs", "alpha"), ("ours", "beta")] {
        acme.index.embed(pack, "1.0.0", &[(pack, "Pinned.")]).publish();
        git.git(&["checkout", "--quiet", "-b", branch, "main"]);
        world.sh(&format!("add {pack}")).ok();
        commit();
        acme.index.embed(pack, "1.5.0", &[(pack, "Newer.")]).publish();
    }
    assert!(!world.program("git").args(["merge", "theirs"]).output().unwrap().status.success());

    world.refuses("sync", "skillhost.toml:").says("merge-conflict markers");
    let manifest = world.read("skillhost.toml");
    let kept = manifest.split_inclusive('\n').filter(|line| !line.starts_with(['<', '=', '>']));
    world.write("skillhost.toml", kept.collect::<String>());
    world.refuses("sync --locked", "merge-conflict markers");
    world.refuses("add starter", "run `skillhost sync`");
    world.sh("sync").ok().says("repaired");
    world.sh("verify").ok();
    assert_eq!(world.listed(), ["alpha", "beta", "deploy", "review"]);
    assert!(!world.read("skillhost.lock").contains("1.5.0"));
}

#[test]
fn a_yanked_version_is_restored_with_a_warning_and_update_leaves_it() {
    let acme = Acme::new();
    acme.release("1.1.0");
    acme.world.sh("add tools@1").ok();
    acme.index.yank("tools", "1.1.0");
    let colleague = acme.world.colleague();
    colleague.sh("sync --locked").ok().says("`tools` 1.1.0 is yanked");
    colleague.sh("outdated").ok().says("1.1.0 (yanked)");
    colleague.sh("update").ok().says("1.1.0 -> 1.0.0");
    colleague.refuses("add tools@1.1.0", "1.1.0 (yanked)");
}

#[test]
fn list_warns_on_a_branch_that_has_no_lock() {
    let acme = Acme::installed();
    fs::remove_file(acme.world.path("skillhost.lock")).unwrap();
    acme.world.sh("list").ok().says("skillhost sync");
}
