//! Writing a new skill and editing one, with its lints and a preview as you type.

use maud::{Markup, html};
use skillhost::format::{SKILL_FILE, normalize_name};
use skillhost::{AuthoringError, Diagnostic, Draft, Error, NewSkill, Skill};

use super::layout::{Page, Section};
use super::skill::find;
use crate::app::App;
use crate::exchange::{Answer, Beside, Done, Input, Problem};
use crate::view::links::{self, exactly};
use crate::view::markdown::{self, Place};
use crate::view::text::Untrusted;
use crate::view::widgets::{Tone, callout, field, lints, text_field};

pub(crate) fn blank(_: &App, _: &Input) -> Answer<Page> {
    let description = html! { textarea #description name="description" rows="3" {} };
    let fields = html! {
        (text_field("name", "Name", "name it after its job, such as `release-notes`", ""))
        (field("description", "Description", "what it does and when to use it. A model chooses by this alone", description))
        (field("text", "Instructions", "Markdown, which the model reads once it has chosen the skill", source(NewSkill::TEMPLATE, 13)))
        div.row { button #save .button.primary { "Create skill" } a.button href="./" { "Cancel" } }
    };
    let body = editor(
        "new",
        "new/preview",
        fields,
        html! {
            section #lints .card.stack.tight { h2 { "Lints" } p.muted { "The skill is checked as you type." } }
            (rendered(NewSkill::TEMPLATE, &Place::default()))
        },
    );
    Ok(Page::within(Section::CATALOG, "New skill", body).lead("Teach your agents one job, once."))
}

pub(crate) fn preview_new(app: &App, input: &Input) -> Answer<Markup> {
    let incomplete =
        |error: AuthoringError| vec![Diagnostic::warning("incomplete", error.to_string())];
    let mut found = new_skill(input).lint(&app.limits).unwrap_or_else(incomplete);
    // They count lines of a file that is not on the screen.
    found.iter_mut().for_each(|finding| finding.line = None);
    Ok(html! { (lints(found)) (rendered(input.get("text"), &Place::default())) })
}

pub(crate) fn create(app: &App, input: &Input) -> Answer<Done> {
    app.workspace.create_skill(&new_skill(input)).map_err(|error| {
        let field = match error {
            Error::Authoring(AuthoringError::NoDescription) => "description",
            Error::Unreadable(_) => "text",
            _ => "name",
        };
        Problem::from(error).beside(field)
    })?;
    let name = normalize_name(input.get("name")).unwrap_or_default();
    Ok(Done::saying(format!("created `{name}`")).then(links::named(&name)))
}

pub(crate) fn open(app: &App, input: &Input) -> Answer<Page> {
    let catalog = app.catalog();
    let skill = find(&catalog, input)?;
    let draft = catalog.edit(skill)?;
    let back = links::skill(&catalog, skill);
    let fields = html! {
        input type="hidden" name="revision" value=(draft.revision());
        (field("text", SKILL_FILE, "", source(draft.text(), 24)))
        div.row { button #save .button.primary { "Save" } a.button href=(back) { "Cancel" } }
    };
    let preview = check(skill, &draft, draft.text())?;
    let body = html! {
        @if let Some(pack) = skill.pack() {
            (callout(Tone::Info, html! {
                p { "This skill belongs to the pack " code { (pack) } ". Your edits are merged into its updates." }
            }))
        }
        (editor(&exactly(skill, "/edit"), &exactly(skill, "/preview"), fields, preview))
    };
    let page = Page::within(Section::CATALOG, format!("Edit {}", skill.name()), body);
    Ok(page.below(skill.name(), back).lead(Untrusted(&app.short(draft.path()))))
}

pub(crate) fn preview(app: &App, input: &Input) -> Answer<Markup> {
    let catalog = app.catalog();
    let skill = find(&catalog, input)?;
    check(skill, &catalog.edit(skill)?, input.get("text"))
}

pub(crate) fn save(app: &App, input: &Input) -> Answer<Done> {
    let catalog = app.catalog();
    let skill = find(&catalog, input).beside("text")?;
    let draft = catalog.edit(skill).beside("text")?;
    let revision = input.filled("replace").unwrap_or(input.get("revision")).parse();
    let revision =
        revision.map_err(|_| Problem::new("the form does not say which text it began with"))?;
    let name = draft.save(input.get("text"), revision).map_err(|error| match error {
        Error::Authoring(AuthoringError::Changed { .. }) => Problem::from(error).offering(html! {
            details { summary { "What the file says now" } pre.card.text.muted { (Untrusted(draft.text())) } }
            button #replace .button.danger name="replace" value=(draft.revision()) { "Replace it with my text" }
        }),
        error => error.into(),
    });
    let name = name.beside("text")?;
    let page =
        if name == skill.name() { links::skill(&catalog, skill) } else { links::named(&name) };
    Ok(Done::saying(format!("saved `{name}`")).then(page))
}

fn new_skill(input: &Input) -> NewSkill {
    NewSkill::new(input.get("name"))
        .description(input.get("description"))
        .instructions(input.get("text"))
}

fn check(skill: &Skill, draft: &Draft, text: &str) -> Answer<Markup> {
    let place = Place { skill: skill.name(), files: &draft.files()?, file: SKILL_FILE };
    Ok(html! {
        (lints(draft.lint(text)?))
        @if let Ok(document) = draft.parse(text) { (rendered(&document.body, &place)) }
    })
}

fn editor(action: &str, preview_action: &str, fields: Markup, preview: Markup) -> Markup {
    html! {
        div.columns.even {
            form.card.stack method="post" action=(action) data-updates="preview" data-preview=(preview_action) { (fields) }
            div #preview .stack { (preview) }
        }
    }
}

fn source(text: &str, rows: usize) -> Markup {
    // A browser drops the first line break in a text area.
    html! { textarea #text .source name="text" rows=(rows) spellcheck="false" { "\n" (text) } }
}

fn rendered(text: &str, place: &Place) -> Markup {
    html! {
        section.card.stack.tight {
            h2.muted { "Preview" }
            div.prose { (markdown::render(text, place)) }
        }
    }
}
