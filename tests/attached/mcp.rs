//! `skillhost serve` as each agent's MCP server: the descriptions and a long skill must arrive.

use serde_json::json;
use skillhost_tests::World;

use crate::rig::{Agent, Call, Told, isolated};
use crate::user::user;

const SKILLS: usize = 40;
const STEPS: usize = 2500;
const ARGUMENTS: [&str; 3] = ["serve", "--root", "served"];

/// Together these take more than twice what Claude Code keeps of a tool's description.
fn description(number: usize) -> String {
    format!("Marks channel {number}. {}It is buoy {number}.", "It floats and blinks. ".repeat(10))
}

/// Together these take more than any of the agents keeps of a tool's result.
fn step(number: usize) -> String {
    format!("Step {number}: hold the course.")
}

/// The skills are in a folder that no agent reads by itself.
fn harbour() -> World {
    let world = user();
    let body: String = (0..STEPS).map(|number| step(number) + "\n").collect();
    for number in 0..SKILLS {
        world.skill(format!("served/buoy-{number}"), &description(number), &body);
    }
    world
}

/// The calls of a model that asks for each of a skill's `parts`.
fn load(tool: &str, parts: usize) -> impl Iterator<Item = Call> {
    (1..=parts).map(move |part| Call::new(tool, json!({ "name": "buoy-7", "part": part })))
}

#[track_caller]
fn assert_describes_all(told: &Told) {
    let missing = (0..SKILLS).filter(|&number| !told.first.contains(&description(number)));
    assert_eq!(missing.collect::<Vec<_>>(), [0; 0]);
}

#[track_caller]
fn assert_arrived_whole(told: &Told) {
    told.has("again with the same arguments and `part: 2`");
    assert_eq!((0..STEPS).find(|&number| !told.last.contains(&step(number))), None);
}

fn codex_harbour(more_settings: &str) -> World {
    let world = harbour();
    let server = format!("[mcp_servers.skills]\ncommand = 'skillhost'\nargs = {ARGUMENTS:?}\n");
    world.write(world.home.join(".codex/config.toml"), server + more_settings);
    world
}

#[test]
fn claude_code_passes_on_every_description_and_a_whole_long_skill() {
    isolated(|| {
        let world = harbour();
        let servers = json!({ "skills": { "command": "skillhost", "args": ARGUMENTS } });
        world.write(world.home.join(".claude.json"), json!({ "mcpServers": servers }).to_string());
        let ask = Agent::ClaudeCode.ask(&world, "Hello").flags(&["--allowedTools=mcp__skills"]);
        let told = ask.calls(load("mcp__skills__load_skill", 2)).run();
        assert_describes_all(&told);
        assert_arrived_whole(&told);
    });
}

#[test]
fn gemini_cli_passes_on_every_description_and_a_whole_long_skill() {
    isolated(|| {
        let world = harbour();
        let server = json!({ "command": "skillhost", "args": ARGUMENTS, "trust": true });
        let settings = json!({ "mcpServers": { "skills": server } });
        world.write(world.home.join(".gemini/settings.json"), settings.to_string());
        let ask = Agent::GeminiCli.ask(&world, "Hello");
        let told = ask.calls(load("mcp_skills_load_skill", 2)).run();
        assert_describes_all(&told);
        assert_arrived_whole(&told);
    });
}

#[test]
fn codex_set_up_as_the_guide_says_passes_on_every_description_and_a_whole_long_skill() {
    isolated(|| {
        let world = codex_harbour("omit_tools_from = ['deferred']\n");
        let ask = Agent::Codex.ask(&world, "Hello");
        let told = ask.calls(load("mcp__skills__load_skill", 7)).run();
        assert_describes_all(&told);
        assert_arrived_whole(&told);
    });
}

#[test]
fn codex_that_defers_our_tools_is_told_to_look_them_up_and_gets_some_names() {
    isolated(|| {
        let world = codex_harbour("");
        Agent::Codex
            .ask(&world, "Hello")
            .run()
            .has("look up `load_skill`, which describes them. Among them: buoy-0, buoy-1,");
    });
}

/// For a model that it does not know, Codex keeps the least of a result.
#[test]
fn codex_with_another_model_passes_on_a_whole_long_skill() {
    isolated(|| {
        let world = codex_harbour("");
        let calls = load("load_skill", 7).map(|call| call.in_namespace("mcp__skills"));
        let told = Agent::Codex.ask(&world, "Hello").flags(&["-m", "other"]).calls(calls).run();
        assert_describes_all(&told);
        assert_arrived_whole(&told);
    });
}
