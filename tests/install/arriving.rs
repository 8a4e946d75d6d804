//! What each agent needs on disk before it lists a skill and reads its files.

use std::fs;
use std::path::Path;

use serde_json::json;
use skillhost_tests::{Snapshot, World};

use crate::{Acme, BODY, REVIEW, User, user_config};

const MINE: &str = ".claude/skills/mine";

fn with_agents(agents: &str) -> World {
    let world = World::new();
    world.sh(&format!("init --agent {agents}")).ok();
    world
}

#[test]
fn a_hand_written_skill_is_linked_for_each_agent_that_would_miss_it() {
    let world = with_agents("claude-code,codex");
    let repository = world.git();
    world.skill(".agents/skills/mine", "Mine.", "");
    world.skill(".agents/skills/group/nested", "Nested.", "");
    world.skill(".claude/skills/claudes", "Claude's.", "");
    world.skill(".ai/skills/apart", "Apart.", "");
    let paths = || world.json(&["list", "--all"]);
    let before = paths();
    world.sh("sync").ok();

    assert_eq!(fs::read_link(world.path(MINE)).unwrap(), Path::new("../../.agents/skills/mine"));
    for folder in [".agents", ".claude"] {
        for name in ["mine", "nested", "claudes", "apart"] {
            assert!(
                world.path(format!("{folder}/skills/{name}/SKILL.md")).is_file(),
                "{folder} {name}"
            );
        }
    }
    assert_eq!(paths(), before);
    let status = repository.git(&["status", "--porcelain", "--untracked-files=all"]);
    assert!(
        status.lines().all(|line| line.ends_with("SKILL.md") || line.ends_with(".toml")),
        "{status}"
    );
    assert_eq!(status.lines().count(), 5);

    let synced = Snapshot::of(&world.work);
    world.sh("sync").ok();
    assert_eq!(Snapshot::of(&world.work), synced);
    world.sh("new fresh").ok();
    assert!(world.has(".claude/skills/fresh/SKILL.md"));
}

#[test]
fn the_link_goes_when_the_skill_is_hidden_or_gone_or_its_agent_is() {
    let ways: [&dyn Fn(&World); 5] = [
        &|world| _ = world.sh("disable mine").ok(),
        &|world| {
            _ = world.write(
                "skillhost.toml",
                world.read("skillhost.toml") + "[profiles.default]\nonly = []\n",
            )
        },
        &|world| {
            world.edit(
                ".agents/skills/mine/SKILL.md",
                "name:",
                "metadata: {openclaw: {os: [plan9]}}\nname:",
            )
        },
        &|world| fs::remove_dir_all(world.path(".agents/skills/mine")).unwrap(),
        &|world| world.edit("skillhost.toml", "\"claude-code\"", ""),
    ];
    for (number, hide) in ways.into_iter().enumerate() {
        let world = with_agents("claude-code");
        world.skill(".agents/skills/mine", "Mine.", "");
        world.sh("sync").ok();
        assert!(world.has(MINE));
        hide(&world);
        world.sh("list").ok().never_says("leads nowhere");
        world.sh("sync").ok();
        assert!(!world.has(MINE) && !world.has(".claude/skills/.gitignore"), "way {number}");
    }
}

#[test]
fn the_users_own_link_is_neither_ignored_nor_removed() {
    let world = with_agents("claude-code");
    world.skill(".agents/skills/mine", "Mine.", "");
    world.skill(".agents/skills/other", "Other.", "");
    world.link(MINE, "../../.agents/skills/mine");
    world.write(".claude/skills/other/notes.txt", "Not a skill.");
    world.skill(world.root.join("outside/secret"), "Outside.", "");
    world.write(
        "skillhost.toml",
        world.read("skillhost.toml") + "[discovery]\nroots = [\"../outside\"]\n",
    );
    let before = Snapshot::of(world.path(".claude"));
    world.sh("sync").ok().says("in the way of the skill `other`");
    world.sh("disable mine").ok();
    assert_eq!(Snapshot::of(world.path(".claude")), before);
}

#[test]
fn an_installed_skill_takes_over_the_link_of_the_one_that_it_replaces() {
    let Acme { world, .. } = &Acme::new();
    world.skill(".ai/skills/review", "Mine.", "My own words.");
    world.sh("init --agent claude-code,codex").ok();
    world.refuses("add tools", ".ai/skills/review");
    world.sh("add tools --force").ok();
    for _ in 0..2 {
        assert!(world.read(".claude/skills/review/SKILL.md").contains(BODY));
        world.sh("verify").ok();
        world.sh("sync").ok();
    }
    assert!(Snapshot::of(world.path(".skillhost/backups")).holds("My own words."));
}

#[test]
fn agents_that_obey_gitignore_are_told_to_read_installed_skills_all_the_same() {
    let Acme { world, .. } = &Acme::installed();
    assert!(!world.has(".geminiignore") && !world.has(".agents/skills/.ignore"));
    world.write(".geminiignore", "secrets/\r\n");
    fs::create_dir(world.home.join(".pi")).unwrap();
    world.sh("init --agent gemini-cli").ok();
    let gemini = world.read(".geminiignore");
    assert!(
        gemini.starts_with("secrets/\r\n") && gemini.contains("!/.agents/skills/**\r\n"),
        "{gemini}"
    );
    assert!(world.read(".agents/skills/.ignore").contains("!/deploy\n!/review\n"));
    assert_eq!(world.git().git(&["status", "--porcelain", "--", ".agents"]), "");

    world.sh("remove tools").ok();
    assert_eq!(world.read(".geminiignore"), "secrets/\r\n");
    assert!(!world.has(".agents/skills/.ignore"));
}

#[test]
fn at_home_gemini_gets_no_second_way_to_a_skill_and_loses_one_that_it_had() {
    let world = World::new();
    user_config(&world, "[install]\nagents = [\"gemini-cli\"]\n");
    world.sh("add commit-messages --global").ok();
    let link = world.home.join(".gemini/skills/commit-messages");
    assert!(!link.is_symlink());
    world.link(&link, "../../.agents/skills/commit-messages");
    world.sh("sync --global").ok();
    assert!(!link.is_symlink());
    world.sh("verify --global").ok();
}

#[test]
fn a_skill_that_agents_would_drop_is_installed_in_the_form_that_they_list() {
    let acme = Acme::new();
    let world = &acme.world;
    acme.tools.remove("skills/review").write("skills/review/skill.md", BODY);
    acme.tools.commit();
    world.sh(&format!("add {}", acme.tools.url())).ok();
    assert_eq!(
        world.read(REVIEW),
        format!("---\ndescription: \"First.\"\nname: review\n---\n{BODY}")
    );
    assert!(!world.has(".agents/skills/review/skill.md"));
    world.sh("verify").ok();
    assert_eq!(world.json(&["sync"])["skills"], json!([]));

    // A clone of committed skills has no receipts.
    fs::remove_dir_all(world.path(".skillhost")).unwrap();
    world.sh("verify").ok();
    world.sh("sync").ok().says("Adopted");

    world.edit(REVIEW, "Second.", "Mine.");
    acme.tools.write("skills/review/skill.md", BODY.replace("Third.", "Newer.")).commit();
    world.sh("update").ok();
    assert!(world.read(REVIEW).ends_with("First.\n\nMine.\n\nNewer."));
}

#[test]
fn a_lower_case_file_that_the_first_release_installed_is_renamed_with_its_edits() {
    let acme = Acme::new();
    let world = &acme.world;
    let text = skillhost_tests::remote::skill_md("review", BODY);
    acme.tools.remove("skills/review").write("skills/review/skill.md", &text).commit();
    world.sh(&format!("add {}", acme.tools.url())).ok();
    let mut receipts =
        skillhost::format::Receipts::parse(world.read(".skillhost/receipts.json").as_bytes())
            .unwrap();
    let receipt = receipts.skills.get_mut("review").unwrap();
    receipt.pristine = receipt.skill.digest;
    world.write(".skillhost/receipts.json", receipts.to_bytes());
    fs::remove_file(world.path(REVIEW)).unwrap();
    world.write(".agents/skills/review/skill.md", text.replace("Second.", "Mine."));

    world.sh("sync").ok();
    assert_eq!(world.read(REVIEW), text.replace("Second.", "Mine."));
    assert!(!world.has(".agents/skills/review/skill.md"));
    world.sh("diff").ok().says("+Mine.").never_says("skill.md");
}
