//! One skill: its text, files, version and lints, or why it cannot be used.

use maud::{Markup, html};
use skillhost::format::{SKILL_FILE, Strictness};
use skillhost::{Catalog, Reason, Skill, State, Workspace};

use super::layout::{Page, Section};
use super::outcome::changes;
use crate::app::App;
use crate::exchange::{Answer, Done, Input, Problem};
use crate::view::icon::Icon;
use crate::view::links::{self, exactly, link};
use crate::view::markdown::{self, Place};
use crate::view::text::{Sentence, Untrusted, capitalised, number};
use crate::view::widgets::{self, Tone, callout, empty, failure, lints, remove_button, state_pill};

const MOST_FILES: usize = 500;

/// The skill that an address means. Of several with its name, that is the one in use.
pub(super) fn find<'a>(catalog: &'a Catalog, input: &Input) -> Answer<&'a Skill> {
    let mut namesakes = catalog.named(input.get("skill")).map_err(Problem::missing)?.iter();
    let found = match input.filled("at") {
        Some(at) => namesakes.find(|skill| links::whereabouts(skill) == at),
        None => namesakes.min_by_key(|skill| !skill.is_usable()),
    };
    found.ok_or_else(|| Problem::missing(Problem::new("the skill is no longer where it was")))
}

pub(crate) fn show(app: &App, input: &Input) -> Answer<Page> {
    let catalog = app.catalog();
    let skill = find(&catalog, input)?;
    let files = skill.files().unwrap_or_default();
    let document = skill.document();
    let body = html! {
        @if skill.state() != State::Visible || skill.is_on_demand() { (why(&catalog, skill)) }
        div.columns {
            @match &document {
                Ok(document) => article.card.prose {
                    (markdown::render(&document.body, &Place { skill: skill.name(), files: &files, file: SKILL_FILE }))
                },
                Err(error) if skill.is_usable() => (failure(html! { (Problem::of(error)) })),
                Err(_) => (empty(Icon::FILE, "Not in use", "Its text and files are not read while it is in this state.", html! {})),
            }
            aside.stack {
                (facts(app, skill, document.as_ref().map_or(&[], |document| &document.allowed_tools)))
                @if let Ok(found) = skill.lint(Strictness::Lenient) { (lints(found)) }
                @if !files.is_empty() { (file_list(skill, &files)) }
            }
        }
    };
    let page = Page::within(Section::CATALOG, &skill.header().display_name, body);
    Ok(page.lead(Untrusted(skill.description())).buttons(buttons(skill)))
}

/// Disables it in this workspace alone, and enables it wherever it was disabled.
pub(crate) fn switch(app: &App, input: &Input) -> Answer<Done> {
    let (name, is_on) = (input.get("skill"), input.get("on") == "true");
    let switch = if is_on { Workspace::enable } else { Workspace::disable };
    let mut warnings = switch(&app.workspace, name, false)?.diagnostics;
    if is_on && app.workspace.user_config()?.skills.disabled.iter().any(|disabled| disabled == name)
    {
        warnings.extend(app.workspace.enable(name, true)?.diagnostics);
    }
    Ok(Done { warnings, ..Done::default() })
}

pub(crate) fn remove(app: &App, input: &Input) -> Answer<Done> {
    let catalog = app.catalog();
    let outcome = app.workspace.remove_skill(find(&catalog, input)?)?;
    Ok(changes(outcome).then(Section::CATALOG.href))
}

fn buttons(skill: &Skill) -> Markup {
    let consequence = match skill.pack() {
        Some(pack) => format!(
            "it is uninstalled, and any edits of yours go to a backup. The other skills of `{pack}` stay"
        ),
        None => "it is moved to a backup, from which you can bring it back".to_owned(),
    };
    html! {
        @if skill.path().is_some() {
            (remove_button(skill.name(), &consequence, &exactly(skill, "/remove")))
            a #edit .button.primary href=(exactly(skill, "/edit")) { (Icon::EDIT) "Edit" }
        }
    }
}

fn why(catalog: &Catalog, skill: &Skill) -> Markup {
    let explanation = catalog.explain(skill);
    let elsewhere = match (skill.state(), skill.reason()) {
        (State::Shadowed, _) => Some((links::named(skill.name()), "Open the one in use")),
        (_, Some(Reason::Profile)) => Some((Section::PROFILES.href.into(), "Open the profiles")),
        (_, Some(Reason::Disabled | Reason::Requirement) | None) => None,
        _ => Some((Section::PLUGINS.href.into(), "Open the plugins")),
    };
    callout(
        Tone::of(skill.state()),
        html! {
            div #why {
                p { strong { (Sentence(&explanation.summary)) } }
                @for line in explanation.remedy.iter().chain(&explanation.caveat) { p { (Sentence(line)) } }
                @if let Some((href, label)) = elsewhere { a href=(href) { (label) } }
            }
        },
    )
}

fn facts(app: &App, skill: &Skill, tools: &[String]) -> Markup {
    let is_enabled = skill.reason() != Some(Reason::Disabled);
    html! {
        section #facts .card.stack.tight {
            form.row.apart method="post" action=(link(&format!("skills/{}/switch", skill.name()), &[])) {
                h2 { "Enabled" }
                (widgets::switch("enabled", "Enabled", is_enabled))
            }
            dl.facts {
                dt { "State" } dd { (state_pill(skill)) }
                dt { "Name" } dd { (skill.name()) }
                dt { "Origin" } dd { (capitalised(skill.origin())) }
                @if let Some(pack) = skill.pack() { dt { "Pack" } dd { (pack) } }
                @if let Some(plugin) = skill.plugin() { dt { "Plugin" } dd { a href="plugins" { (plugin) } } }
                dt { "Version" } dd { (skill.version().as_deref().unwrap_or("None")) }
                @if !tools.is_empty() { dt { "Asks for" } dd { (Untrusted(&tools.join(", "))) } }
                @if let Some(path) = skill.path() { dt { "Path" } dd { (Untrusted(&app.short(path))) } }
            }
        }
    }
}

fn file_list(skill: &Skill, files: &[String]) -> Markup {
    html! {
        section #files .card.stack.tight {
            h2 { "Files" }
            ul.files {
                @for file in files.iter().take(MOST_FILES) {
                    li { a href=(link(&format!("skills/{}/files/{file}", skill.name()), &[])) { (Untrusted(file)) } }
                }
                @if files.len() > MOST_FILES { li.muted { "and " (number(files.len() - MOST_FILES)) " more" } }
            }
        }
    }
}
