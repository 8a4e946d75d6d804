//! The skills that a user may invoke, as prompts. Clients show them as slash commands.

use rmcp::model::*;
use serde_json::Value;
use skillhost::{Catalog, Conversation, Skill};

use super::page::{is_listed, page};
use super::refusal;

/// A reply stays in memory until its client has read it, so pages are kept small.
const PAGE: usize = 200;
const ARGUMENT: &str = "arguments";

pub(crate) fn offered(catalog: &Catalog) -> impl Iterator<Item = &Skill> {
    catalog.skills().filter(is_listed).filter(|skill| skill.header().user_invocable)
}

pub(crate) fn list(
    catalog: &Catalog,
    request: Option<PaginatedRequestParams>,
) -> ListPromptsResult {
    let (skills, next_cursor) = page(offered(catalog), request, PAGE);
    let prompts = skills.into_iter().map(prompt).collect();
    ListPromptsResult { next_cursor, ..ListPromptsResult::with_all_items(prompts) }
}

pub(crate) fn get(
    mut conversation: Conversation,
    request: GetPromptRequestParams,
) -> Result<GetPromptResult, ErrorData> {
    let skill = conversation.catalog().get(&request.name).ok().cloned();
    let skill = skill.filter(|skill| skill.header().user_invocable).ok_or_else(|| {
        let message = format!("there is no prompt named `{}`", request.name);
        refusal::short(ErrorCode::INVALID_PARAMS, &message)
    })?;
    let arguments = match request.arguments.as_ref().and_then(|given| given.get(ARGUMENT)) {
        None | Some(Value::Null) => "",
        Some(Value::String(text)) => text,
        Some(_) => return Err(ErrorData::invalid_params("`arguments` must be a string", None)),
    };
    let text = conversation.invoke(skill.name(), arguments).map_err(|e| refusal::of_host(&e))?;
    let message = PromptMessage::new_text(Role::User, text);
    Ok(GetPromptResult::new(vec![message]).with_description(skill.description()))
}

fn prompt(skill: &Skill) -> Prompt {
    let argument = PromptArgument::new(ARGUMENT)
        .with_description("What the skill should work on.")
        .with_required(false);
    Prompt::new(skill.name(), Some(skill.description()), Some(vec![argument]))
        .with_title(&skill.header().display_name)
}
