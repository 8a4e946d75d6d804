//! The fixtures hold only what the providers' own SDK types accept: see `check.py` beside them.

use serde_json::{Value, json};
use skillhost::{Adapter, Delivery, ToolDefinition, ToolOutcome};
use skillhost_tests::checkout;

use crate::support::*;

const ADAPTERS: [(Adapter, &str); 4] = [
    (Adapter::OpenAiChat, "openai-chat"),
    (Adapter::OpenAiResponses, "openai-responses"),
    (Adapter::Anthropic, "anthropic"),
    (Adapter::Gemini, "gemini"),
];

fn fixture(name: &str) -> Value {
    let path = checkout().join(format!("tests/fixtures/adapters/{name}.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn weather() -> ToolDefinition {
    let schema =
        json!({"type": "object", "properties": {"city": {"type": "string", "minLength": 1}}});
    ToolDefinition::new("weather", "Today's weather.", schema)
}

/// Each reply loads a skill, calls the host's tool, and sends bad arguments.
#[test]
fn tools_and_results_are_those_of_the_fixtures() {
    for (adapter, name) in ADAPTERS {
        let (expected, mut chat) = (fixture(name), chat(&shop(), options()));
        let tools = adapter.tools(&[chat.tools(), vec![weather()]].concat());
        let turn = chat.answer(adapter, &expected["reply"], |call| {
            assert_eq!(
                (call.name.as_str(), &call.arguments),
                ("weather", &json!({"city": "Oslo"}))
            );
            ToolOutcome::ok("Rain.")
        });
        assert_eq!(json!(tools), expected["tools"], "{name}");
        assert_eq!(json!(turn.messages), expected["messages"], "{name}");
        assert!(!turn.is_final && turn.counts_as_step && !turn.system_prompt_changed);
        assert_eq!(names(chat.active()), ["refunds"]);
    }
}

#[test]
fn a_turn_of_nothing_but_loads_is_no_step() {
    let reply = json!({"content": [
        {"type": "tool_use", "id": "t1", "name": "load_skill", "input": {"name": "tone"}},
    ]});
    let mut chat = chat(&shop(), options().delivery(Delivery::SystemPrompt));
    let turn = chat.answer(Adapter::Anthropic, &reply, |_| unreachable!());
    assert!(!turn.counts_as_step && turn.system_prompt_changed && !turn.is_final);
}

#[test]
fn a_reply_of_any_other_shape_ends_the_turn() {
    let replies = [
        json!(null),
        json!([1]),
        json!({"error": {"message": "overloaded"}}),
        json!({"choices": [], "output": 3, "content": [], "candidates": [{"content": {}}]}),
    ];
    for ((adapter, _), reply) in ADAPTERS.iter().flat_map(|a| replies.iter().map(move |r| (a, r))) {
        let turn = chat(&shop(), options()).answer(*adapter, reply, |_| unreachable!());
        assert!(turn.is_final && turn.messages.is_empty(), "{adapter:?} {reply}");
        assert!(adapter.tools(&[]).is_empty());
    }
}

#[test]
fn compatible_servers_may_send_arguments_as_an_object_or_not_at_all() {
    let reply = json!({"choices": [{"message": {"tool_calls": [
        {"id": "a", "function": {"name": "f", "arguments": {"x": 1}}},
        {"id": "b", "function": {"name": "f", "arguments": ""}},
        {"id": "c", "function": {"name": "f"}},
    ]}}]});
    let calls = Adapter::OpenAiChat.calls(&reply).into_iter().map(|call| call.arguments);
    assert_eq!(Value::from_iter(calls), json!([{"x": 1}, {}, {}]));
}

#[test]
fn strict_schemas_require_everything_and_null_counts_as_left_out() {
    let mut chat = chat(&catalog(many(300)), options());
    for tool in Adapter::OpenAiResponses.tools(&chat.tools()) {
        let properties = tool["parameters"]["properties"].as_object().unwrap();
        let required = tool["parameters"]["required"].as_array().unwrap();
        assert_eq!(required.len(), properties.len());
        assert!(properties.keys().all(|name| required.contains(&json!(name))), "{tool}");
        assert_eq!(tool["strict"], true);
    }
    assert!(!call(&mut chat, "search_skills", json!({"query": "topic1", "limit": null})).is_error);
}
