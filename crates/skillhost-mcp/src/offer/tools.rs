//! A conversation's tools, and what would have been its system prompt.

use rmcp::model::*;
use serde_json::Value;
use skillhost::{Conversation, Skill, ToolCall, ToolDefinition};

use super::refusal;

/// What a client puts in its system prompt. It is sent once, so the index is not in it.
pub(crate) fn instructions(conversation: &Conversation) -> Option<String> {
    let mut parts = Vec::new();
    if let Some(load) = loader(conversation) {
        parts.push(format!(
            "This server has skills: instructions for particular tasks. `{load}` lists them. When \
             one fits the task, load it before you start, and follow it."
        ));
    }
    let always: Vec<_> = conversation.active().map(Skill::name).collect();
    if !always.is_empty() {
        // Some clients cut long instructions, and the names are enough to load the rest.
        parts.push(format!("These skills apply to every task: {}.", always.join(", ")));
        parts.push(conversation.always_text());
    }
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

/// The index goes in the description of the tool that loads, which clients ask for again when it changes.
pub(crate) fn list(conversation: &Conversation) -> ListToolsResult {
    let (mut tools, index) = (conversation.tools(), conversation.index().text());
    if let Some(load) = tools.first_mut().filter(|_| !index.is_empty()) {
        load.description = format!("{}\n\n{index}", load.description);
    }
    ListToolsResult::with_all_items(tools.into_iter().map(tool).collect())
}

pub(crate) fn call(
    mut conversation: Conversation,
    request: CallToolRequestParams,
) -> Result<CallToolResult, ErrorData> {
    let call = ToolCall::new(request.name, request.arguments.unwrap_or_default().into());
    let outcome = conversation.call(&call).ok_or_else(|| {
        refusal::short(
            ErrorCode::INVALID_PARAMS,
            &format!("there is no tool named `{}`", call.name),
        )
    })?;
    let content = vec![ContentBlock::text(outcome.text)];
    Ok(if outcome.is_error {
        CallToolResult::error(content)
    } else {
        CallToolResult::success(content)
    })
}

/// The tool that loads comes first whenever there is an index.
fn loader(conversation: &Conversation) -> Option<String> {
    let first = conversation.tools().into_iter().next()?;
    (!conversation.index().text().is_empty()).then_some(first.name)
}

fn tool(definition: ToolDefinition) -> Tool {
    let ToolDefinition { name, description, parameters, is_read_only, .. } = definition;
    let schema = if let Value::Object(schema) = parameters { schema } else { JsonObject::new() };
    let hints = ToolAnnotations::new().read_only(is_read_only);
    let hints = if is_read_only { hints.open_world(false) } else { hints };
    Tool::new(name, description, schema).annotate(hints)
}
