use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use skillhost::{
    Catalog, CatalogBuilder, Conversation, ConversationOptions, InlineSkill, Skill, ToolCall,
    ToolOutcome,
};

pub fn catalog(skills: impl IntoIterator<Item = InlineSkill>) -> Catalog {
    skills.into_iter().fold(Catalog::builder(), CatalogBuilder::skill).build().unwrap()
}

/// `tone`, `refunds` with a reference, and the manual `deploy`.
pub fn shop() -> Catalog {
    catalog([
        InlineSkill::new("tone", "How we write.", "Be warm."),
        InlineSkill::new("refunds", "Handles refunds.", "Check the date.")
            .file("references/limits.md", "At most 500 euros."),
        manual("deploy", "Ship $ARGUMENTS.").file("steps.md", "Tag first."),
    ])
}

pub fn manual(name: &str, body: &str) -> InlineSkill {
    let head = "description: By hand only.\ndisable-model-invocation: true";
    InlineSkill::from_markdown(format!("---\n{head}\n---\n{body}")).named(name)
}

/// Skills with descriptions of about 200 characters.
pub fn many(count: usize) -> impl Iterator<Item = InlineSkill> {
    (0..count).map(|number| {
        let description = format!("Topic{number} here. {}", "Use it when asked. ".repeat(10));
        InlineSkill::new(&format!("skill-{number:05}"), description.trim(), "Do it.")
    })
}

pub fn options() -> ConversationOptions {
    ConversationOptions::new()
}

pub fn chat(catalog: &Catalog, options: ConversationOptions) -> Conversation {
    Conversation::new(catalog, options).unwrap()
}

pub fn call(chat: &mut Conversation, tool: &str, arguments: Value) -> ToolOutcome {
    chat.call(&ToolCall::new(tool, arguments)).unwrap()
}

pub fn load(chat: &mut Conversation, name: &str) -> ToolOutcome {
    call(chat, "load_skill", json!({"name": name}))
}

pub fn read(chat: &mut Conversation, name: &str, path: &str) -> ToolOutcome {
    call(chat, "read_skill_file", json!({"name": name, "path": path}))
}

pub fn search(chat: &mut Conversation, query: &str) -> ToolOutcome {
    call(chat, "search_skills", json!({"query": query}))
}

pub fn tool_names(chat: &Conversation) -> Vec<String> {
    chat.tools().into_iter().map(|tool| tool.name).collect()
}

pub fn names<'a>(skills: impl Iterator<Item = &'a Skill>) -> Vec<&'a str> {
    skills.map(Skill::name).collect()
}

pub fn listed(chat: &Conversation) -> Vec<&str> {
    chat.index().entries().iter().map(|entry| entry.name.as_str()).collect()
}

/// Options that record each event as JSON.
pub fn observed() -> (ConversationOptions, Arc<Mutex<Vec<Value>>>) {
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&events);
    (options().observe(move |event| log.lock().unwrap().push(json!(event))), events)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} in:\n{text}");
}
