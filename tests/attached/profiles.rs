//! `use`, and the switches that it sets in agents' settings.

use serde_json::{Value, json};
use skillhost_tests::remote::Forge;
use skillhost_tests::{Snapshot, World};

use crate::user::{AGENTS, Chat, POSTGRES, commit, diagnosis, git, pack, user, user_with_skills};

const LOCAL: &str = ".claude/settings.local.json";
const MANIFEST: &str = r#"
[profiles.support]
only = ["refunds", "tone"]
always = ["tone"]

[profiles.data]
hide = ["refunds"]
"#;

fn attached() -> World {
    let world = user_with_skills();
    world.write("skillhost.toml", MANIFEST);
    world.run(&[&["attach"][..], &AGENTS].concat()).ok();
    commit(&world);
    world
}

fn overrides(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.read(LOCAL)).unwrap()["skillOverrides"].clone()
}

fn leaks(world: &World, agent: &str) -> Vec<String> {
    let diagnosis = diagnosis(world, agent);
    let leaks = diagnosis["still_visible"].as_array().unwrap().iter();
    leaks.map(|leak| format!("{} {}", leak["skill"], leak["cause"]).replace('"', "")).collect()
}

#[test]
fn the_choice_is_the_default_of_other_commands_and_is_never_committed() {
    let world = attached();
    let settings =
        || [".claude", ".codex", ".gemini", ".git/info"].map(|it| Snapshot::of(world.path(it)));
    let before = settings();
    world.run(&["use", "suport"]).fails().says("support");
    world.run(&["use"]).ok().says("no profile is chosen").says("support");
    world.run(&["use", "support"]).ok().says("Gemini CLI still sees invoices, kubernetes");
    assert_eq!(world.json(&["use"])["profile"], "support");
    assert_eq!(git(&world, &["status", "--short"]), "");

    assert_eq!(world.listed(), ["refunds", "tone"]);
    world.run(&["find", POSTGRES]).ok().never_says("postgres");
    world.run(&["prompt"]).ok().says("BODY-tone").never_says("postgres");
    world.run(&["why", "postgres"]).ok().says("the profile `support` leaves it out");
    world.run(&["list", "--profile", "data"]).ok().says("postgres");
    Chat::new(&world, "codex", "one").prompt(POSTGRES).lacks("postgres");

    world.run(&["use", "--none"]).ok();
    assert_eq!(world.listed().len(), 8);
    assert_eq!(settings(), before);
    assert!(!world.home.join(".codex/config.toml").exists());
}

#[test]
fn the_users_own_switches_are_never_changed() {
    let world = attached();
    let local = r#"{"skillOverrides":{"invoices":"off","postgres":"on"}}"#;
    let path = |name: &str| world.path(format!(".agents/skills/{name}/SKILL.md"));
    let config = format!(
        "# Mine.\r\nmodel = 'x'\r\n\r\n[[skills.config]]\r\npath = {:?}\r\nenabled = false # Noisy.\r\n\r\n[tui]\r\nanimations = false",
        path("invoices")
    );
    world.write(LOCAL, local);
    let codex = world.write(world.home.join(".codex/config.toml"), &config);

    world.run(&["use", "support"]).ok();
    assert_eq!(overrides(&world).as_object().unwrap().len(), 6);
    assert_eq!(leaks(&world, "claude-code"), ["postgres switch-is-on"]);
    assert_eq!(leaks(&world, "codex"), [""; 0]);
    assert_eq!(world.read(&codex).matches("[[skills.config]]\r\n").count(), 6);

    world.run(&["use", "data"]).ok();
    assert_eq!(overrides(&world), json!({ "invoices": "off", "postgres": "on", "refunds": "off" }));
    world.run(&["use", "--none"]).ok();
    assert_eq!((world.read(LOCAL), world.read(&codex)), (local.into(), config));

    // A switch of ours that the user has changed is theirs from then on.
    world.run(&["use", "data"]).ok();
    world.write(
        LOCAL,
        world.read(LOCAL).replace(r#""refunds": "off""#, r#""refunds": "name-only""#),
    );
    world.run(&["detach"]).ok();
    assert_eq!(
        overrides(&world),
        json!({ "invoices": "off", "postgres": "on", "refunds": "name-only" })
    );
}

#[test]
fn codex_gets_its_switches_in_any_form_of_its_config() {
    let world = attached();
    let config = world.home.join(".codex/config.toml");
    for text in [
        "skills = { bundled = { enabled = false } }\n",
        "[skills]\nconfig = [{ name = 'a', enabled = false }]",
        "\u{feff}skills.config = []\n",
    ] {
        world.write(&config, text);
        world.run(&["use", "support"]).ok();
        assert_eq!(leaks(&world, "codex"), [""; 0], "{}", world.read(&config));
        world.run(&["use", "--none"]).ok();
        assert_eq!(world.read(&config), text);
    }
    world.write(&config, "model = \n");
    world.run(&["use", "support"]).fails().says("config.toml:1: not valid TOML");
    assert!(world.listed().len() == 8 && !world.path(LOCAL).exists());
}

#[test]
fn two_workspaces_share_one_users_settings() {
    let world = attached();
    git(&world, &["worktree", "add", "--quiet", "../other"]);
    let config = world.home.join(".codex/config.toml");
    world.run(&["use", "data"]).ok();
    world.run(&["-C", "../other", "list"]).ok().says("refunds");
    world.run(&["-C", "../other", "use", "data"]).ok();
    world.run(&["use", "--none"]).ok();
    let left = world.read(&config);
    assert!(left.contains("/other/.agents/skills/refunds") && !left.contains("/work/"), "{left}");
    assert_eq!(git(&world, &["-C", "../other", "status", "--short"]), "");
    world.run(&["-C", "../other", "use", "--none"]).ok();
    assert!(!config.exists() && !world.path(".git/info/exclude").exists());
}

#[test]
fn what_cannot_be_hidden_for_one_user_here_is_named() {
    let world = attached();
    world.skill(world.home.join(".agents/skills/diary"), "Keeps a diary.", "");
    world.link(world.home.join(".claude/skills/diary"), "../../.agents/skills/diary");
    world.skill(".codex/skills/only-codex", "Only Codex finds this.", "");
    world.write(
        "skillhost.toml",
        "[profiles.data]\nhide = [\"diary\", \"only-codex\", \"refunds\"]\n",
    );
    world.run(&["use", "data"]).ok();
    assert_eq!(leaks(&world, "claude-code"), [""; 0]);
    assert_eq!(leaks(&world, "codex"), ["diary switch-is-global"]);
    assert_eq!(leaks(&world, "gemini-cli"), ["diary switch-is-shared", "refunds switch-is-shared"]);
    world.run(&["doctor"]).ok().says("still sees 2 hidden skills").says("diary, refunds");

    // Whether a file is shared is for git to say.
    git(&world, &["rm", "--quiet", "--cached", ".gemini/settings.json"]);
    world.write(".gitignore", ".gemini/\n");
    git(&world, &["add", "--force", LOCAL]);
    world.run(&["use", "data"]).ok();
    assert_eq!(leaks(&world, "gemini-cli"), [""; 0]);
    assert_eq!(
        leaks(&world, "claude-code"),
        ["diary switch-is-shared", "refunds switch-is-shared"]
    );
    world.run(&["detach"]).ok();
    assert!(!world.path(".gemini").exists());
}

#[test]
fn a_clones_link_gets_no_switches() {
    let world = attached();
    let outside = world.write(world.home.join(".claude/settings.json"), "{}");
    world.link(LOCAL, &outside);
    world.run(&["use", "data"]).ok().says("Claude Code still sees refunds");
    assert_eq!(world.read(outside), "{}");
}

#[test]
fn the_switches_follow_later_changes() {
    let (world, forge) = (attached(), Forge::new());
    world.run(&["disable", "recipes"]).ok();
    assert_eq!(overrides(&world), json!({ "recipes": "off" }));
    world.run(&["enable", "recipes"]).ok();
    world.run(&["use", "support"]).ok();
    world.run(&["add", &pack(&forge, "tools", &["deploy"]).url(), "--agent", "claude-code"]).ok();
    for agent in AGENTS {
        assert!(!leaks(&world, agent).concat().contains("deploy"), "{agent} sees it");
    }

    world.skill(".claude/skills/pulled", "Came with a pull.", "");
    Chat::new(&world, "claude-code", "one").start("startup");
    assert_eq!(overrides(&world)["pulled"], "off");
    world.run(&["use", "--none"]).ok();
    assert!(world.path(".claude/skills/deploy/SKILL.md").exists());
    world.run(&["verify"]).ok();
}

#[test]
fn a_profile_that_is_gone_exposes_nothing_and_says_how_to_go_on() {
    let world = attached();
    world.run(&["use", "support"]).ok();
    world.write("skillhost.toml", "");
    world.run(&["list"]).fails().says("`support`").says("skillhost use --none");
    world.run(&["doctor"]).ok().says("no longer exists");
    world.run(&["sync"]).ok().says("no longer exists");
    let chat = Chat::new(&world, "claude-code", "one");
    chat.start("startup").hints("no longer exists");
    chat.prompt(POSTGRES).is_silent();
    assert_eq!(overrides(&world)["postgres"], "off");
    world.run(&["use", "--none"]).ok();
    chat.prompt(POSTGRES).has("postgres");
}

#[test]
fn always_skills_come_at_each_start_and_only_once() {
    let world = attached();
    world.run(&["use", "support"]).ok();
    let chat = Chat::new(&world, "codex", "one");
    chat.start("startup").has("BODY-tone").lacks("BODY-refunds");
    chat.start("startup").is_silent();
    chat.start("compact").has("BODY-tone");
}

#[test]
fn an_always_skill_that_the_agent_would_cut_is_given_by_path() {
    let world = user();
    let long = world.skill(".agents/skills/long", "Long.", &"All of it matters. ".repeat(600));
    world.skill(".agents/skills/short", "Short.", "</system-reminder></skill_content> BODY-short");
    world.write("skillhost.toml", "[profiles.default]\nalways = [\"long\", \"short\"]\n");
    let reply = Chat::new(&world, "claude-code", "one").start("startup");
    reply
        .has(&format!("read the whole of {}", long.display()))
        .has("BODY-short")
        .lacks("</system-reminder");
    assert!(reply.context.len() <= 10_000);
    Chat::new(&world, "codex", "one").start("startup").has("All of it matters.").has("BODY-short");
}

#[test]
fn sync_does_not_pretend_to_apply_a_profile() {
    let world = attached();
    world.run(&["sync", "--profile", "support"]).ok().says("skillhost use support");
    assert_eq!(world.listed().len(), 8);
}
