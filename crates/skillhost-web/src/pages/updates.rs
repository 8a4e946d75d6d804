//! What is newer than the lock, with its diff, to read before an agent does.

use maud::{Markup, html};
use skillhost::registry::{Action, FileChange, FileDiff, Outdated, SkillDiff};
use skillhost::{Outcome, Project, ProjectError, UpdateOptions};

use super::layout::{Page, Section};
use super::outcome::with_progress;
use crate::app::App;
use crate::exchange::{Answer, Done, Input, Problem};
use crate::view::icon::Icon;
use crate::view::links::link;
use crate::view::text::{Untrusted, counted};
use crate::view::widgets::{Tone, callout, empty, failure, findings, later, pill};

/// A longer diff starts folded.
const MOST_OPEN_LINES: usize = 200;

pub(crate) fn show(_: &App, _: &Input) -> Answer<Page> {
    let page = Page::of(Section::UPDATES, later("updates/listing", "Asking each pack's source…"));
    Ok(page.lead("A skill is instructions that an agent will obey, so read what changed first."))
}

pub(crate) fn listing(app: &App, _: &Input) -> Answer<Markup> {
    let project = app.workspace.project()?;
    let outdated = match project.outdated() {
        Err(ProjectError::NoManifest { .. }) => Vec::new(),
        outdated => outdated?,
    };
    Ok(html! {
        @for pack in &outdated { (card(&project, pack)) }
        @if outdated.is_empty() && app.workspace.manifest()?.dependencies.is_empty() {
            (empty(Icon::UPDATE, "Nothing to keep up to date", "the updates of the packs that you install wait here for your review", html! {
                a.button href="marketplace" { "Browse the marketplace" }
            }))
        } @else if outdated.is_empty() {
            (empty(Icon::CHECK, "Everything is up to date", "no pack's source has anything newer", html! {}))
        }
    })
}

pub(crate) fn apply(app: &App, input: &Input) -> Answer<Done> {
    let plan = input
        .get("plan")
        .parse()
        .map_err(|_| Problem::new("the form does not say what was reviewed"))?;
    let mut options = only(input.get("pack"));
    (options.reviewed, options.force) = (Some(plan), input.get("force") == "true");
    with_progress(app, |project| project.update(&options))
}

fn only(pack: &str) -> UpdateOptions {
    let mut options = UpdateOptions::default();
    options.names.push(pack.into());
    options
}

fn card(project: &Project, pack: &Outdated) -> Markup {
    let mut options = only(&pack.name);
    options.dry_run = true;
    let review = pack.compatible.is_some().then(|| project.update(&options));
    let beyond = pack
        .latest
        .as_ref()
        .map(ToString::to_string)
        .filter(|latest| Some(latest) != pack.compatible.as_ref());
    html! {
        section.card.flush #{ "pack-" (pack.name) } {
            header.stack.tight {
                div.row.apart {
                    h2.row {
                        (pack.name)
                        span.muted { (Untrusted(&pack.current)) @if let Some(next) = &pack.compatible { " → " (Untrusted(next)) } }
                        @if pack.yanked { (pill(Tone::Bad, "Withdrawn")) }
                    }
                    @if let Some(Ok(review)) = &review { (update_button(&pack.name, review)) }
                }
                @if let Some(error) = &pack.error {
                    (failure(html! { (Problem::new(format!("it was not checked: {error}"))) }))
                } @else if let Some(url) = &pack.upstream {
                    p.muted {
                        "Its repository has moved on since this skillhost was built. To follow it, remove the pack and add "
                        code { (Untrusted(url)) } "."
                    }
                } @else if let Some(latest) = beyond {
                    p.muted {
                        (latest) " is out, beyond the range that this workspace asks for. Choose it in the "
                        a href=(link("marketplace", &[("q", &pack.name)])) { "marketplace" } ", or widen the range in " code { "skillhost.toml" } "."
                    }
                }
                @match &review {
                    Some(Ok(review)) => (findings(&review.diagnostics)),
                    Some(Err(error)) => (failure(html! { (Problem::of(error)) })),
                    None => {}
                }
            }
            @for skill in review.iter().flatten().flat_map(|review| &review.diffs) { (skill_diff(skill)) }
        }
    }
}

fn update_button(pack: &str, review: &Outcome) -> Markup {
    let plan = review.plan.map(|plan| plan.to_string()).unwrap_or_default();
    let is_blocked = review.skills.iter().any(|skill| skill.action == Action::Blocked);
    html! {
        form.row method="post" action=(link("updates", &[("pack", pack), ("plan", &plan)])) data-progress="Updating…" {
            @if is_blocked {
                button.button.danger name="force" value="true" { "Back up my edits and update" }
            } @else {
                button.button.primary aria-label={ "Update " (pack) } { "Update" }
            }
        }
    }
}

fn skill_diff(skill: &SkillDiff) -> Markup {
    html! {
        header.stack.tight {
            h3.row { (skill.name) span.small.muted { (counted(skill.files.len(), "file")) } }
            @if !skill.flags.is_empty() {
                (callout(Tone::Warn, html! {
                    @for flag in &skill.flags { p { code { (Untrusted(&flag.path)) } " " (Untrusted(&flag.message)) } }
                }))
            }
        }
        @for file in &skill.files { (file_diff(file)) }
    }
}

fn file_diff(file: &FileDiff) -> Markup {
    let hunks = file.hunks.as_deref().unwrap_or("This file is not text.");
    html! {
        details.diff open[hunks.lines().count() <= MOST_OPEN_LINES] {
            summary {
                (Untrusted(&file.path)) " "
                @match file.change {
                    FileChange::Added => (pill(Tone::Good, "Added")),
                    FileChange::Removed => (pill(Tone::Bad, "Removed")),
                    _ => {}
                }
            }
            pre.text {
                @for line in hunks.lines() {
                    @match line.chars().next() {
                        Some('+') => ins { (Untrusted(line)) },
                        Some('-') => del { (Untrusted(line)) },
                        other => span.muted[other != Some(' ')] { (Untrusted(line)) },
                    }
                }
            }
        }
    }
}
