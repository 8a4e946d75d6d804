//! What `doctor` says of each agent. `real` checks the same report against the agents themselves.

use serde_json::json;

use crate::user::{diagnosis, user, user_with_skills};

#[test]
fn only_the_agents_in_use_are_reported() {
    let world = user();
    assert_eq!(world.json(&["doctor"])["agents"], json!([]));
    world.write("skillhost.toml", "[install]\nagents = [\"windsurf\"]\n");
    world.write(world.home.join(".codex/config.toml"), "model = ");
    world.skill(".agents/skills/notes", "Takes notes.", "");
    let run = world.run(&["doctor"]).ok().never_says("Gemini");
    let run = run.says("Codex: not attached; run `skillhost attach codex`").says("not valid TOML");
    run.says("skillhost has no hooks for it")
        .says("will not see 1 skill (not in a folder that the agent reads): notes");
}

#[test]
fn each_cause_is_given() {
    let world = user_with_skills();
    world.write(".agents/skills/nameless/SKILL.md", "---\ndescription: Has no name.\n---\n");
    world.write(
        ".agents/skills/manual/SKILL.md",
        "---\nname: manual\ndescription: Mine.\ndisable-model-invocation: true\n---\n",
    );
    world.write("skillhost.toml", "[skills]\ndisabled = [\"recipes\"]\n");
    world.write(".gemini/settings.json", r#"{"skills": {"disabled": ["Tone"]}}"#);
    let gemini = diagnosis(&world, "gemini-cli");
    assert_eq!(gemini["listed"].as_array().unwrap().len(), 6);
    assert_eq!(
        gemini["unlisted"],
        json!([{ "skill": "nameless", "cause": "name" }, { "skill": "tone", "cause": "switched-off" }])
    );
    assert_eq!(
        gemini["still_visible"],
        json!([{ "skill": "manual", "cause": "manual" }, { "skill": "recipes", "cause": "not-attached" }])
    );
    world.run(&["attach", "gemini-cli"]).ok();
    world.run(&["doctor"]).ok().says(
        "is offered 1 skill only when a prompt fits (`name` is missing or too long): nameless",
    );
}

#[test]
fn a_list_that_overflows_is_reported() {
    let world = user();
    for number in 0..300 {
        let name = format!("a-skill-with-a-long-name-{number}");
        world.skill(format!(".agents/skills/{name}"), &"Some words. ".repeat(20), "");
    }
    world.link(".claude/skills", "../.agents/skills");
    world.run(&["attach", "claude-code", "codex", "gemini-cli"]).ok();
    world
        .run(&["doctor"])
        .ok()
        .says("many arrive as names alone")
        .says("room for only about 2")
        .says("KB to every request");
}
