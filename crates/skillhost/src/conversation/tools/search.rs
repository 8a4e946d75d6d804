//! `search_skills`.

use serde::Deserialize;
use serde_json::json;

use super::answer::{Answer, schema};
use crate::conversation::call::{ToolCall, ToolDefinition, ToolOutcome};
use crate::conversation::event::Event;
use crate::conversation::frame::{line, shorten};
use crate::conversation::state::Conversation;
use crate::search::Hit;

const USUAL_HITS: usize = 8;
const MOST_HITS: usize = 25;
/// The most that the specification allows a description.
const LONGEST_DESCRIPTION: usize = 1024;

#[derive(Deserialize)]
struct Arguments {
    query: String,
    limit: Option<usize>,
}

pub(super) fn definition(conversation: &Conversation) -> ToolDefinition {
    let properties = json!({
        "query": {"type": "string", "description": "The task, or its key words, as plain text."},
        "limit": {"type": "integer", "description": format!("How many skills to return, up to {MOST_HITS}.")},
    });
    ToolDefinition::new(
        &conversation.options.style.names.search,
        "Search all skills, including those that are not listed. Returns names and descriptions, \
         best first.",
        schema(properties, &["query"]),
    )
    .read_only()
}

pub(super) fn call(conversation: &Conversation, call: &ToolCall) -> Answer {
    let Arguments { query, limit } = call.parse()?;
    let hits = conversation.catalog.search(&query, limit.unwrap_or(USUAL_HITS).clamp(1, MOST_HITS));
    let hits = hits.map_err(|error| conversation.refusal(&error))?;
    let row = |Hit { skill, .. }: &Hit| {
        format!(
            "\n- {}: {}",
            skill.name(),
            shorten(&line(skill.description()), LONGEST_DESCRIPTION)
        )
    };
    let text = match hits.iter().map(row).collect::<String>() {
        rows if rows.is_empty() => {
            "No skill matches. Try other words, or go on without one.".into()
        }
        rows => format!(
            "Best first; load one with `{}`.\n{rows}",
            conversation.options.style.names.load
        ),
    };
    let found = hits.iter().map(|hit| hit.skill.name().to_owned()).collect();
    conversation.emit(Event::Searched { query, found });
    Ok(ToolOutcome::ok(text))
}
