//! What there is to install: the registries' packs to browse, and skills.sh too for a search.

use std::collections::BTreeMap;

use maud::{Markup, html};
use skillhost::format::VersionRange;
use skillhost::registry::{Release, SearchHit};
use skillhost::{AddRequest, Catalog, Diagnostic};

use super::layout::{Page, Section};
use super::outcome::with_progress;
use super::paging::Paging;
use crate::app::App;
use crate::exchange::{Answer, Done, Input, Problem};
use crate::view::icon::Icon;
use crate::view::links::link;
use crate::view::text::{Untrusted, counted, number};
use crate::view::widgets::{Tone, empty, later, monogram, pill, search_box, warnings};

const HITS_FROM_EACH: usize = 20;

pub(crate) fn show(_: &App, input: &Input) -> Answer<Page> {
    let listing =
        link("marketplace/listing", &[("q", input.get("q")), ("page", input.get("page"))]);
    let body = html! {
        // Each search asks other people's servers, so it waits for a longer pause.
        form.row role="search" action="marketplace" data-updates="results" data-pause="500" {
            (search_box("Search the registries and skills.sh", input.get("q")))
        }
        div #results { (later(&listing, "Asking the registries…")) }
    };
    Ok(Page::of(Section::MARKETPLACE, body)
        .lead("Skills that others have published, pinned to a version when you install them."))
}

pub(crate) fn listing(app: &App, input: &Input) -> Answer<Markup> {
    let registries = app.workspace.project()?.registries()?;
    let (fetcher, catalog) = (app.workspace.fetcher()?, app.catalog());
    if let Some(query) = input.filled("q") {
        let found = fetcher.search(query, &registries, HITS_FROM_EACH);
        return Ok(html! {
            (warnings(&found.diagnostics))
            @for hits in found.hits.chunk_by(|a, b| a.registry == b.registry) {
                section.stack.tight {
                    h2 { (Untrusted(&hits[0].registry)) }
                    div.card.flush { ul.list.roomy { @for hit in hits { (row(hit, &catalog)) } } }
                }
            }
            @if found.hits.is_empty() {
                (empty(Icon::SEARCH, "Nothing found", "try fewer words, or write the skill yourself", html! {
                    a.button href="marketplace" { "Browse every pack" } a.button href="new" { "Write a skill" }
                }))
            }
        });
    }
    let (mut packs, mut unread) = (Vec::new(), Vec::new());
    for (name, url) in &registries {
        match fetcher.registry(url).and_then(|registry| registry.packs()) {
            Ok(releases) => packs.extend(releases.into_iter().map(|release| (name, release))),
            Err(error) => unread.push(Diagnostic::warning(
                "not-read",
                format!("`{name}` could not be read: {error}"),
            )),
        }
    }
    let (paging, installed) = (Paging::new(packs.len(), input), installed_packs(&catalog));
    Ok(html! {
        (warnings(&unread))
        div.tiles { @for (registry, release) in paging.cut(&packs) { (tile(registry, release, &installed)) } }
        (paging.links("marketplace", &[], input))
    })
}

pub(crate) fn install(app: &App, input: &Input) -> Answer<Done> {
    let mut request = AddRequest::new(input.get("source"));
    request.skills = input.all("skill").map(String::from).collect();
    request.registry = input.filled("registry").map(String::from);
    let version = input.filled("version").map(str::parse::<VersionRange>).transpose();
    request.version = version.map_err(|error| Problem::new(error.to_string()))?;
    with_progress(app, |project| project.add(&request))
}

/// The packs that the catalog's skills come from, and their versions.
pub(super) fn installed_packs(catalog: &Catalog) -> BTreeMap<&str, String> {
    let packs = catalog
        .all()
        .iter()
        .filter_map(|skill| Some((skill.pack()?, skill.version().unwrap_or_default())));
    packs.collect()
}

pub(super) fn pack_page(registry: &str, pack: &str) -> String {
    link(&format!("marketplace/packs/{pack}"), &[("registry", registry)])
}

/// A form whose button installs what `fields` name.
pub(super) fn install_form(fields: &[(&str, &str)], content: Markup) -> Markup {
    html! {
        form.row method="post" action=(link("marketplace/install", fields)) data-progress="Installing…" { (content) }
    }
}

pub(super) fn install_button(what: &str, is_installed: bool) -> Markup {
    html! {
        @if is_installed { (pill(Tone::Good, "Installed")) }
        @else { button.button aria-label={ "Install " (what) } { "Install" } }
    }
}

/// A pack without version tags is numbered `0.0.YYYYMMDDhhmmss`, which is easier read as a date.
fn version_or_day(release: &Release) -> String {
    let day = release.version.patch / 1_000_000;
    if release.is_dated() {
        format!("{}-{:02}-{:02}", day / 10_000, day / 100 % 100, day % 100)
    } else {
        release.version.to_string()
    }
}

fn tile(registry: &str, release: &Release, installed: &BTreeMap<&str, String>) -> Markup {
    html! {
        article.card.tile {
            div.row {
                (monogram(&release.name))
                div {
                    h2 { a.name.cover href=(pack_page(registry, &release.name)) { (release.name) } }
                    p.small.muted { (Untrusted(registry)) " · " (version_or_day(release)) }
                }
            }
            p.clamp { (Untrusted(release.summary.as_deref().unwrap_or_default())) }
            (install_form(&[("source", &release.name), ("registry", registry)], html! {
                span.small.muted { (counted(release.skills.len(), "skill")) }
                (install_button(&release.name, installed.contains_key(release.name.as_str())))
            }))
        }
    }
}

fn row(hit: &SearchHit, catalog: &Catalog) -> Markup {
    // What skills.sh lists is a repository, with no registry or version behind it.
    let registry = if hit.version.is_some() { hit.registry.as_str() } else { "" };
    let skill = hit.skill.as_deref().unwrap_or_default();
    let candidates =
        if skill.is_empty() { catalog.all() } else { catalog.named(skill).unwrap_or_default() };
    let is_installed = candidates
        .iter()
        .filter_map(|skill| skill.pack())
        .any(|pack| pack == hit.pack || hit.pack.ends_with(&format!("/{pack}")));
    html! {
        li {
            (monogram(&hit.name))
            div.grow {
                p.row { span.name { (hit.name) } @if skill.is_empty() { (pill(Tone::Plain, "Pack")) } }
                @if let Some(description) = &hit.description { p.clamp { (Untrusted(description)) } }
                p.small.muted {
                    @match &hit.version {
                        Some(version) => a href=(pack_page(registry, &hit.pack)) { (hit.pack) " " (version) },
                        None => (hit.pack),
                    }
                    @if let Some(installs) = hit.installs { " · " (number(installs)) " installs" }
                }
            }
            (install_form(&[("source", &hit.source), ("registry", registry), ("skill", skill)], install_button(&hit.name, is_installed)))
        }
    }
}
