//! What is sent to the coding agents that are known to cut long texts.

use serde_json::{Value, json};
use skillhost_tests::World;

use crate::client::{Client, Piped};
use crate::harbour;

const CLAUDE_CODE: &str = "claude-code";
const CODEX: &str = "codex-mcp-client";
const GEMINI: &str = "gemini-cli-mcp-client";

/// Asks for each part that the result announces, and joins them without their notes.
fn in_parts(client: &mut Piped, tool: &str, mut arguments: Value, most_bytes: usize) -> String {
    let mut whole = String::new();
    for next in 2.. {
        let text = client.call(tool, arguments.clone()).unwrap();
        assert!(text.len() <= most_bytes, "{}", text.len());
        let (part, note) = text.rsplit_once("\n[Part ").unwrap_or((&text, ""));
        whole += part;
        if !note.contains(&format!("`part: {next}`")) {
            break;
        }
        arguments["part"] = next.into();
    }
    whole
}

#[test]
fn claude_code_is_told_to_load_the_tools_and_gets_a_long_list_in_two_places() {
    let world = World::new();
    let about = |number| format!("Marks channel {number}. {}", "It floats and blinks. ".repeat(9));
    for number in 0..40 {
        world.skill(format!(".agents/skills/buoy-{number}"), &about(number), "Floats.");
    }
    let tools = Piped::named(&world, CLAUDE_CODE).list("tools");
    assert!(tools.iter().all(|tool| tool["_meta"]["anthropic/alwaysLoad"] == true));
    let start = tools[0]["description"].as_str().unwrap();
    let rest = tools[0]["inputSchema"]["properties"]["name"]["description"].as_str().unwrap();
    assert!(start.len() <= 4096 && start.ends_with("`name` parameter."), "{start}");

    let for_others = Piped::start(&world, &[]).list("tools")[0]["description"].to_string();
    for number in 0..40 {
        let about = about(number);
        assert_ne!(start.contains(about.trim()), rest.contains(about.trim()), "{about}");
        assert!(for_others.contains(about.trim()));
    }
}

#[test]
fn codex_gets_the_names_in_the_first_line_of_the_instructions() {
    let world = harbour();
    world.write("skillhost.toml", "[profiles.default]\nalways = ['knots']\nhide = ['smuggling']\n");
    let client = Piped::named(&world, CODEX);
    assert_eq!(
        client.greeting["instructions"].as_str().unwrap().lines().next().unwrap(),
        "Skills. Before a task, look up `load_skill`, which describes them. Always load: knots. \
         Among them: tides."
    );
}

#[test]
fn a_long_result_comes_in_parts_that_add_up_to_what_other_clients_get() {
    let world = World::new();
    let lines: String = (0..4000).map(|number| format!("Step {number}: 潮を読む。\n")).collect();
    world.skill(".agents/skills/tides", "Reads tides.", &format!("{lines}{}", "潮".repeat(30_000)));
    world.write(".agents/skills/tides/ports.md", &lines);
    for (name, most_bytes) in [(CODEX, 12_000), (GEMINI, 40_000), (CLAUDE_CODE, 50_000)] {
        let (mut agent, mut other) = (Piped::named(&world, name), Piped::start(&world, &[]));
        assert_eq!(agent.list("tools")[0]["inputSchema"]["properties"]["part"]["type"], "integer");
        for (tool, arguments) in [
            ("load_skill", json!({"name": "tides"})),
            ("read_skill_file", json!({"name": "tides", "path": "ports.md", "page": 2})),
        ] {
            let whole = other.call(tool, arguments.clone()).unwrap();
            assert!(in_parts(&mut agent, tool, arguments, most_bytes) == whole, "{name} {tool}");
        }
    }
}

#[test]
fn a_part_that_does_not_exist_is_an_error_for_the_model() {
    let world = harbour();
    let mut client = Piped::named(&world, CODEX);
    let mut load = |part| client.call("load_skill", json!({"name": "tides", "part": part}));
    assert!(load(json!("1")).unwrap().ends_with("</skill_content>"));
    assert_eq!(load(json!(2)).unwrap_err(), "there is no part 2; the last is 1");
    for part in [json!(0), json!(-1), json!("last")] {
        assert_eq!(load(part).unwrap_err(), "`part` must be a number from 1 up");
    }
}
