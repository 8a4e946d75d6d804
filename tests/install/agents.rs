//! The folders that agents read by themselves.

use std::fs;
use std::path::Path;

use skillhost::format::Agent;
use skillhost_tests::{Snapshot, World};

use crate::{Acme, REVIEW, User};

const LINK: &str = ".claude/skills/review";

#[test]
fn every_agent_finds_the_one_copy_in_a_workspace_and_at_home() {
    let world = World::new();
    let all = Agent::all().map(Agent::id).collect::<Vec<_>>().join(",");
    world.sh(&format!("add commit-messages --agent {all}")).ok();
    world
        .sh(&format!("add commit-messages --global --agent {all}"))
        .ok()
        .says("only from projects");
    for places in [world.workspace().places(), world.user().places()] {
        // At home Gemini CLI reads the shared folder too.
        let linked = Agent::all().filter(|agent| !places.is_global() || agent.id() != "gemini-cli");
        for folder in linked.filter_map(|agent| places.agent(agent, |_| None)) {
            assert_eq!(
                folder.join("commit-messages").canonicalize().unwrap(),
                places.skills().join("commit-messages")
            );
        }
    }
    assert_eq!(Agent::all().count(), 79);
    world.sh("verify").ok();
    world.sh("remove starter --global").ok();
    assert!(!Snapshot::of(&world.home).0.keys().any(|path| path.ends_with("commit-messages")));
    assert_eq!(world.json(&["list", "--all"])["diagnostics"], serde_json::json!([]));
}

#[test]
fn a_global_install_follows_the_agents_own_variable_and_leaves_the_workspace_alone() {
    let mut world = World::new();
    let config = world.root.join("claude");
    world.set("CLAUDE_CONFIG_DIR", &config);
    world.sh("add commit-messages -g -a claude-code").ok();
    assert!(config.join("skills/commit-messages/SKILL.md").is_file());
    assert_eq!(Snapshot::of(&world.work), Snapshot::default());
    assert_eq!(world.json(&["show", "commit-messages"])["origin"], "home");
}

#[test]
fn links_are_relative_and_follow_the_list_of_agents() {
    let Acme { world, .. } = &Acme::installed();
    world.sh("init --agent claude-code").ok();
    assert_eq!(fs::read_link(world.path(LINK)).unwrap(), Path::new("../../.agents/skills/review"));
    fs::remove_file(world.path(LINK)).unwrap();
    world.sh("verify").fails().says("review is missing from .claude/skills");
    world.sh("sync").ok();
    world.sh("verify").ok();

    world.skill(".claude/skills/mine", "Mine.", "");
    world.edit("skillhost.toml", "claude-code", "continue");
    world.sh("sync").ok();
    assert!(world.has(".continue/skills/review/SKILL.md"));
    assert_eq!(Snapshot::of(world.path(".claude")).0.len(), 1);
}

#[test]
fn an_agents_folder_may_be_a_link_to_the_shared_one_or_the_other_way_round() {
    for (link, target) in [
        (".claude/skills", "../.agents/skills"),
        (".agents/skills", "../.claude/skills"),
        (".claude", ".agents"),
    ] {
        let Acme { world, .. } = &Acme::new();
        world.link(link, target);
        world.sh("add tools -a claude-code").ok();
        assert!(
            world.path(link).is_symlink()
                && !world.path(LINK).is_symlink()
                && world.path(LINK).is_dir(),
            "{link}"
        );
        world.sh("verify").ok();
        assert_eq!(world.json(&["show", "review"])["pack"], "tools", "{link}");
        world.sh("remove tools").ok();
        assert!(world.path(link).is_symlink() && world.listed().is_empty());
    }
}

#[test]
fn disable_takes_a_skill_out_of_every_folder_and_enable_brings_it_back_with_its_edits() {
    let acme = Acme::new();
    let world = &acme.world;
    world.sh("add tools -a claude-code").ok();
    world.edit(REVIEW, "First.", "Mine.");
    world.sh("disable Review --offline").ok();
    assert!(!world.has(LINK) && !world.has(REVIEW));
    world.sh("why review").ok().says("skillhost enable review").never_says("can still see");

    acme.tools.skill("skills/review", &crate::BODY.replace("Third.", "Theirs."));
    acme.release("1.1.0");
    world.sh("update").ok();
    let colleague = world.colleague();
    colleague.sh("sync").ok();
    colleague.sh("verify").ok();
    assert!(!world.has(REVIEW) && !colleague.has(REVIEW) && !colleague.has(LINK));

    world.sh("enable review --offline").ok();
    assert!(world.read(format!("{LINK}/SKILL.md")).contains("Mine.\n\nSecond.\n\nTheirs."));
    colleague.pull(world);
    colleague.sh("verify").fails();
    colleague.sh("sync").ok();
    assert!(colleague.has(LINK));
}

#[test]
fn a_hand_written_skill_stays_where_it_is_and_the_user_is_told_who_still_sees_it() {
    let world = World::new();
    let file = world.skill(".claude/skills/mine", "Mine.", "");
    world.sh("disable mine").ok().says("can still see it");
    assert!(file.exists() && world.listed().is_empty());
    world.sh("enable mine").ok();
    assert_eq!(world.listed(), ["mine"]);
}

#[test]
fn enable_never_overwrites_what_took_the_name_meanwhile() {
    let Acme { world, .. } = &Acme::installed();
    world.sh("disable review").ok();
    world.skill(".agents/skills/review", "Mine.", "");
    world.sh("sync").ok();
    world.refuses("enable review", "is taken");
    world.sh("remove tools").ok();
    assert!(world.read(REVIEW).contains("Mine."));
}

#[test]
fn a_user_disables_a_skill_everywhere_without_touching_the_manifest() {
    let Acme { world, .. } = &Acme::installed();
    let manifest = world.read("skillhost.toml");
    world.sh("disable review --global").ok();
    assert!(!world.has(REVIEW));
    world.sh("enable review").ok().says("skillhost enable review --global");
    assert_eq!(world.read("skillhost.toml"), manifest);
    world.sh("enable review --global").ok();
    assert!(world.has(REVIEW));
}

#[test]
fn init_detects_the_agents_in_use_and_keeps_a_manifest_that_is_there() {
    let world = World::new();
    world.write("CLAUDE.md", "");
    world.write("data/skills/x.csv", "");
    world.write(world.home.join(".codeium/windsurf/settings.json"), "");
    world.sh("init").ok().says("Claude Code");
    assert!(world.read("skillhost.toml").ends_with("agents = [\"claude-code\", \"windsurf\"]\n"));
    world.sh("add starter").ok();
    assert!(world.has(".claude/skills/commit-messages/SKILL.md"));
    let before = Snapshot::of(&world.work);
    world.sh("init").ok();
    assert_eq!(Snapshot::of(&world.work), before);
}

#[test]
fn git_sees_the_manifest_the_lock_and_hand_written_skills() {
    let Acme { world, .. } = &Acme::new();
    let git = world.git();
    world.skill(".agents/skills/mine", "Mine.", "");
    world.write(".claude/skills/.gitignore", "*.tmp");
    world.sh("add tools -a claude-code").ok();
    world.sh("disable deploy").ok();
    let seen = git.git(&["ls-files", "--others", "--exclude-standard"]);
    assert_eq!(
        seen,
        ".agents/skills/mine/SKILL.md\n.claude/skills/.gitignore\nskillhost.lock\nskillhost.toml"
    );
    fs::remove_dir_all(world.path(".agents/skills/mine")).unwrap();
    world.sh("remove tools").ok();
    assert_eq!(world.read(".claude/skills/.gitignore").trim(), "*.tmp");
}

#[test]
fn committed_skills_come_with_a_clone_edits_and_all() {
    let Acme { world, .. } = &Acme::installed();
    let git = world.git();
    world.write(
        "skillhost.toml",
        world.read("skillhost.toml") + "[install]\ncommit = true\nagents = [\"claude-code\"]\n",
    );
    world.sh("sync").ok();
    world.edit(REVIEW, "First.", "Ours.");
    git.git(&["add", "--all"]);
    git.git(&["commit", "--quiet", "--message=Skills"]);

    let clone = World::new();
    git.git(&[
        "clone",
        "--quiet",
        "--config=core.autocrlf=true",
        ".",
        clone.work.to_str().unwrap(),
    ]);
    assert!(
        clone.read(format!("{LINK}/SKILL.md")).contains("Ours.\r\n") && !clone.has(".skillhost")
    );
    clone.sh("verify").fails().says("review has local edits").never_says("deploy");
    clone.sh("sync --locked").ok().says("Adopted");
    assert_eq!(clone.git().git(&["-c", "core.autocrlf=true", "status", "--short"]), "");
}

#[test]
fn a_plugins_link_gives_way_to_an_installed_skill_and_comes_back() {
    let Acme { world, index, .. } = &Acme::new();
    index.embed("manual", "1.0.0", &[("using-skillhost", "Ours.")]).publish();
    world.sh("init -a claude-code -a codex").ok();
    world.sh("plugin enable guide").ok();
    let is_ours = || {
        [".agents", ".claude"].map(|agent| {
            world.read(format!("{agent}/skills/using-skillhost/SKILL.md")).contains("Ours.")
        })
    };
    assert_eq!(is_ours(), [false; 2]);
    world.sh("add manual").ok().never_says("Backed up");
    assert_eq!(is_ours(), [true; 2]);
    world.sh("remove manual").ok();
    assert_eq!(is_ours(), [false; 2]);
}

#[test]
fn other_text_in_place_of_a_link_is_drift() {
    let acme = Acme::new();
    acme.world.sh("add tools --agent claude-code").ok();
    fs::remove_file(acme.world.path(LINK)).unwrap();
    acme.world.skill(LINK, "Another.", "Other words.");
    acme.world.sh("verify").fails().says("review is not the installed skill in .claude/skills");
}
