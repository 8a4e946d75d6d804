//! `load_skill`.

use serde::Deserialize;
use serde_json::json;

use super::answer::{Answer, schema};
use crate::conversation::active::{Active, Request};
use crate::conversation::call::{ToolCall, ToolDefinition, ToolOutcome};
use crate::conversation::event::{Activator, Event};
use crate::conversation::options::Delivery;
use crate::conversation::state::Conversation;
use crate::skill::Skill;

/// Well within what any provider allows an enum, even if every name is of the greatest length.
const MOST_ENUMERATED: usize = 100;

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "skill")]
    name: String,
}

pub(super) fn definition(conversation: &Conversation) -> ToolDefinition {
    let mut name = json!({"type": "string", "description": "The skill's name."});
    // An enum stops misspellings, but must not name what the index has left out.
    let index = &conversation.index;
    if index.left_out() + index.on_demand() == 0 && index.entries().len() <= MOST_ENUMERATED {
        let names = conversation.catalog.visible().map(Skill::name).take(MOST_ENUMERATED + 1);
        let names: Vec<_> = names.collect();
        if names.len() <= MOST_ENUMERATED {
            name["enum"] = names.into();
        }
    }
    ToolDefinition::new(
        &conversation.options.style.names.load,
        "Load a skill: its instructions, and the list of its files. Call this before you start a \
         task that a skill's description fits.",
        schema(json!({"name": name}), &["name"]),
    )
    .read_only()
}

pub(super) fn call(conversation: &mut Conversation, call: &ToolCall) -> Answer {
    let Arguments { name } = call.parse()?;
    let skill = conversation.for_model(&name).map_err(|error| conversation.refusal(&error))?;
    let name = skill.name().to_owned();
    let earlier = conversation.position(&name).map(|position| &conversation.active[position]);
    let request = match earlier {
        Some(active) if conversation.is_stateless() || active.delivered != active.digest => {
            active.request.clone()
        }
        Some(active) => {
            let place = if active.request.in_prompt { "in the system prompt" } else { "above" };
            let text = format!("`{name}` is already active; its instructions are {place}.");
            return Ok(ToolOutcome::ok(text));
        }
        None => {
            let in_prompt = conversation.options.delivery != Delivery::ToolResult;
            Request { by: Activator::Model, in_prompt, arguments: None }
        }
    };
    let active = Active::read(skill, request, &conversation.options);
    let active = active.map_err(|error| conversation.refusal(&error))?;
    if conversation.is_stateless() {
        conversation.emit(Event::Activated { skill: name, by: Activator::Model });
        return Ok(ToolOutcome::ok(active.text));
    }
    let system_prompt_changed = active.request.in_prompt;
    let text = match conversation.options.delivery {
        Delivery::SystemPrompt if system_prompt_changed => {
            format!("`{name}` is now active; its instructions are in the system prompt.")
        }
        _ => active.text.clone(),
    };
    conversation.admit(active);
    Ok(ToolOutcome { system_prompt_changed, counts_as_step: false, ..ToolOutcome::ok(text) })
}
