//! A conversation's tools, and what would have been its system prompt.

use rmcp::model::*;
use serde_json::Value;
use skillhost::{Conversation, Skill, ToolCall, ToolDefinition};

use super::client::Client;
use super::{parts, refusal};

/// Without this mark, Claude Code tells its model only a tool's name until the model asks for more.
const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";
/// A line of the instructions is cut at 250 characters, which no more names than these can fill.
const MOST_NAMED: usize = 50;
const LIST_GOES_ON: &str = "The list goes on in the description of the `name` parameter.";

/// What a client puts in its system prompt. A client asks for it once, while the skills may change
/// at any time, so the list of skills is not in it.
pub(crate) fn instructions(conversation: &Conversation, client: Client) -> Option<String> {
    let load = loader(conversation);
    let always = conversation.active().map(Skill::name).collect::<Vec<_>>().join(", ");
    let mut paragraphs = Vec::new();
    if client.hides_tools {
        paragraphs.extend(first_line(conversation, &always));
    }
    if let Some(load) = &load {
        paragraphs.push(format!(
            "This server has skills: instructions for particular tasks. `{load}` lists them. When \
             one fits the task, load it before you start, and follow it."
        ));
    }
    if !always.is_empty() {
        // Some clients cut long instructions, and with the names a model can load what it misses.
        paragraphs.push(format!(
            "These skills apply to every task: {always}. Load any whose text is not whole below."
        ));
        paragraphs.push(conversation.always_text());
    }
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// For a model that may see nothing else of this server: why to look, with the names last.
fn first_line(conversation: &Conversation, always: &str) -> Option<String> {
    conversation.catalog().visible().next()?;
    let load = conversation.tools().into_iter().next()?.name;
    let mut line = format!("Skills. Before a task, look up `{load}`, which describes them.");
    if !always.is_empty() {
        line += &format!(" Always load: {always}.");
    }
    let listed = conversation.index().entries().iter().take(MOST_NAMED);
    let names: Vec<_> = listed.map(|entry| entry.name.as_str()).collect();
    if !names.is_empty() {
        line += &format!(" Among them: {}.", names.join(", "));
    }
    Some(line)
}

/// The list of skills goes with the tool that loads, since clients ask for the tools again when
/// they change.
pub(crate) fn list(conversation: &Conversation, client: Client) -> ListToolsResult {
    let (mut tools, index) = (conversation.tools(), conversation.index().text());
    if let Some(load) = tools.first_mut().filter(|_| !index.is_empty()) {
        add_index(load, index, client);
    }
    ListToolsResult::with_all_items(tools.into_iter().map(|it| tool(it, client)).collect())
}

/// Claude Code cuts a tool's description but not a parameter's, so the rest of a long list goes there.
fn add_index(load: &mut ToolDefinition, index: &str, client: Client) {
    let whole = format!("{}\n\n{index}", load.description);
    let most = client.description_bytes.filter(|&most| whole.len() > most);
    let parameter = load.parameters.pointer_mut("/properties/name/description");
    load.description = if let (Some(most), Some(Value::String(parameter))) = (most, parameter) {
        let (start, rest) = parts::split(&whole, most - LIST_GOES_ON.len());
        *parameter += &format!(" More skills:\n{rest}");
        format!("{start}{LIST_GOES_ON}")
    } else {
        whole
    };
}

pub(crate) fn call(
    mut conversation: Conversation,
    request: CallToolRequestParams,
    client: Client,
) -> Result<CallToolResult, ErrorData> {
    let (name, mut arguments) = (request.name, request.arguments.unwrap_or_default());
    // Each part is cut from a new call, so only a tool that changes nothing can answer in parts.
    let can_repeat = |tool: &ToolDefinition| tool.name == name && tool.is_read_only;
    let most = client.result_bytes.filter(|_| conversation.tools().iter().any(can_repeat));
    let number = match most.map_or(Ok(1), |_| parts::wanted(&mut arguments)) {
        Ok(number) => number,
        Err(message) => return Ok(result(Err(message))),
    };
    let outcome = conversation.call(&ToolCall::new(&*name, arguments.into())).ok_or_else(|| {
        refusal::short(ErrorCode::INVALID_PARAMS, &format!("there is no tool named `{name}`"))
    })?;
    tracing::debug!(tool = %name, part = number, failed = outcome.is_error, "answered a tool call");
    Ok(result(match most {
        _ if outcome.is_error => Err(outcome.text),
        Some(most) => parts::part(&outcome.text, number, most, &name),
        None => Ok(outcome.text),
    }))
}

/// Whether a call asks for more of a result whose first part the client already has.
pub(crate) fn is_for_later_part(request: &CallToolRequestParams, client: Client) -> bool {
    client.result_bytes.is_some()
        && parts::wanted(&mut request.arguments.clone().unwrap_or_default())
            .is_ok_and(|part| part > 1)
}

fn result(text: Result<String, String>) -> CallToolResult {
    match text {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
    }
}

/// The name of the tool that loads, which comes first whenever there is a list of skills.
fn loader(conversation: &Conversation) -> Option<String> {
    let first = conversation.tools().into_iter().next()?;
    (!conversation.index().text().is_empty()).then_some(first.name)
}

fn tool(definition: ToolDefinition, client: Client) -> Tool {
    let ToolDefinition { name, description, parameters, is_read_only, .. } = definition;
    let mut schema = if let Value::Object(it) = parameters { it } else { JsonObject::new() };
    if is_read_only
        && client.result_bytes.is_some()
        && let Some(Value::Object(properties)) = schema.get_mut("properties")
    {
        properties.extend([parts::parameter()]);
    }
    let hints = ToolAnnotations::new().read_only(is_read_only);
    let hints = if is_read_only { hints.open_world(false) } else { hints };
    let meta = JsonObject::from_iter([(ALWAYS_LOAD.to_owned(), true.into())]);
    Tool::new(name, description, schema).annotate(hints).with_meta(MetaObject(meta))
}
