//! The MCP server's tools, their arguments, and the shape of its replies.

use serde_json::{Value, json};
use skillhost_tests::mcp::Served;
use skillhost_tests::{World, program};

use crate::record::{Facts, binary, keeps, shape};

#[test]
fn every_released_tool_still_takes_its_arguments() {
    let Some(_) = program("bwrap") else { return };
    let world = World::new();
    world.skill(".agents/skills/refunds", "Gives money back.", "Check the date.");
    world.write(".agents/skills/refunds/references/limits.md", "Thirty days.");
    world.skill("drafts/tone", "How we sound.", "Be brief.");
    let mut serve = world.program(binary());
    serve.args(["serve", "--quiet", "--http=0", "--allow-run", "--allow-register"]);
    let server = Served::spawn(serve);

    let mut facts = Facts::new();
    for tool in server.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        describe(tool, &mut facts);
    }
    let call = |name, arguments| ("tools/call", json!({"name": name, "arguments": arguments}));
    let client = json!({"name": "test", "version": "1"});
    let requests = [
        (
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        ),
        ("prompts/list", json!({})),
        ("prompts/get", json!({"name": "refunds", "arguments": {"arguments": "42"}})),
        ("resources/list", json!({})),
        ("resources/read", json!({"uri": "skill://refunds/references/limits.md"})),
        ("resources/directory/read", json!({"uri": "skill://refunds/references"})),
        ("skills/list", json!({})),
        ("skills/get", json!({"uri": "skill://refunds/SKILL.md"})),
        call("load_skill", json!({"name": "refunds"})),
        call("load_skill", json!({"name": "absent"})),
        call("read_skill_file", json!({"name": "refunds", "path": "limits"})),
        call("search_skills", json!({"query": "money"})),
        call("run_command", json!({"command": "true"})),
        call("register_skill", json!({"path": "drafts/tone"})),
    ];
    for (method, params) in requests {
        let (subject, reply) = (format!("{method} {params}"), server.ask(method, params));
        let failed = reply["error"].is_object() || reply["result"]["isError"] == true;
        facts.insert(format!("{subject} {}", if failed { "fails" } else { "succeeds" }));
        shape(&format!("{subject} $"), &reply["result"], &mut facts);
    }
    keeps("mcp", &facts);
}

fn describe(tool: &Value, facts: &mut Facts) {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    facts.insert(format!("tool {name} readOnlyHint: {}", tool["annotations"]["readOnlyHint"]));
    for (argument, rules) in schema["properties"].as_object().unwrap() {
        let rules = rules.as_object().unwrap().iter().filter(|(rule, _)| *rule != "description");
        facts.extend(rules.map(|(rule, value)| format!("tool {name}.{argument} {rule}: {value}")));
        if !schema["required"].as_array().is_some_and(|names| names.contains(&json!(argument))) {
            facts.insert(format!("tool {name}.{argument} is optional"));
        }
    }
}
