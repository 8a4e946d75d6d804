//! What `serve` counts, and ranking its list by the counts.

use serde_json::json;
use skillhost_tests::World;

use crate::client::{Client, Piped, both};
use crate::harbour;

fn loads(world: &World, name: &str) -> u64 {
    world.workspace().usage_log().unwrap().snapshot().unwrap().loads(name)
}

#[test]
fn a_tool_a_prompt_and_a_skill_md_each_count_as_a_load() {
    let world = harbour();
    for mut client in both(&world, &[]) {
        client.load("Tides").unwrap();
        client.result("prompts/get", json!({"name": "sail"}));
        client.result("resources/read", json!({"uri": "skill://knots/SKILL.md"}));
    }
    assert_eq!(["tides", "sail", "knots"].map(|name| loads(&world, name)), [2, 2, 2]);
}

#[test]
fn lists_other_files_and_refusals_are_not_loads() {
    let world = harbour();
    let mut client = Piped::start(&world, &[]);
    for kind in ["tools", "prompts", "resources", "skills"] {
        client.list(kind);
    }
    client.call("read_skill_file", json!({"name": "tides", "path": "ports"})).unwrap();
    client.result("resources/read", json!({"uri": "skill://tides/references/ports.md"}));
    client.load("smuggling").unwrap_err();
    let hidden = client.ask("resources/read", json!({"uri": "skill://smuggling/SKILL.md"}));
    assert!(hidden["error"].is_object());
    assert!(!world.user().state.join("usage-v1").exists());
}

#[test]
fn a_skill_that_comes_in_parts_is_one_load() {
    let world = World::new();
    world.skill(".agents/skills/tides", "Reads tides.", &"Follow the moon.\n".repeat(5000));
    let mut client = Piped::named(&world, "gemini-cli-mcp-client");
    for part in 1..=3 {
        client.call("load_skill", json!({"name": "tides", "part": part})).unwrap();
    }
    assert_eq!(loads(&world, "tides"), 1);
}

#[test]
fn parallel_servers_lose_no_load() {
    let world = harbour();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut client = Piped::start(&world, &[]);
                for _ in 0..50 {
                    client.load("tides").unwrap();
                }
            });
        }
    });
    assert_eq!(loads(&world, "tides"), 200);
}

#[test]
fn a_ranked_list_follows_the_counts_as_they_were_at_the_start() {
    let world = World::new();
    for name in ["alpha", "beta", "omega"] {
        world.skill(format!(".agents/skills/{name}"), &"Many words. ".repeat(20), "");
    }
    world.workspace().usage_log().unwrap().record("omega").unwrap();
    let listed = |client: &mut Piped| {
        let description = client.list("tools")[0]["description"].to_string();
        ["alpha", "beta", "omega"].map(|name| description.contains(name))
    };
    assert_eq!(listed(&mut Piped::start(&world, &["--budget=320"])), [true, false, false]);
    let mut ranked = Piped::start(&world, &["--budget=320", "--rank-by-usage"]);
    for _ in 0..2 {
        ranked.load("beta").unwrap();
    }
    assert_eq!(listed(&mut ranked), [false, false, true]);
}
