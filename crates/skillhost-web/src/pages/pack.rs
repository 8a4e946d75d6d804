//! One pack of a registry: its versions, and the skills in each.

use maud::{Markup, html};
use skillhost::Catalog;
use skillhost::format::VersionRange;
use skillhost::registry::Release;

use super::layout::{Page, Section};
use super::marketplace::{install_button, install_form, installed_packs};
use crate::app::App;
use crate::exchange::{Answer, Input, Problem};
use crate::view::links::link;
use crate::view::text::{Untrusted, counted};
use crate::view::widgets::monogram;

pub(crate) fn show(app: &App, input: &Input) -> Answer<Page> {
    let (registry, pack) = (input.get("registry"), input.get("pack"));
    let missing = |message: String| Problem::missing(Problem::new(message));
    let known =
        app.workspace.project()?.registries()?.into_iter().find(|(name, _)| name == registry);
    let (_, url) =
        known.ok_or_else(|| missing(format!("there is no registry named `{registry}`")))?;
    let mut releases = app.workspace.fetcher()?.registry(&url)?.releases(pack)?;
    releases.retain(|release| !release.yanked);
    let newest = releases.iter().max_by_key(|release| release.version.pre.is_empty());
    let newest =
        newest.ok_or_else(|| missing(format!("`{registry}` has no pack named `{pack}`")))?;
    let chosen = releases
        .iter()
        .find(|release| release.version.to_string() == input.get("version"))
        .unwrap_or(newest);

    let body = html! {
        form.row action=(link(&format!("marketplace/packs/{pack}"), &[])) data-updates="results" {
            input type="hidden" name="registry" value=(registry);
            label for="version" { "Version" }
            select #version name="version" {
                @for release in releases.iter().rev() {
                    option value=(release.version) selected[release == chosen] {
                        (release.version) @if release == newest { " (newest)" }
                    }
                }
            }
        }
        div #results { (release(registry, chosen, chosen == newest, &app.catalog())) }
    };
    let summary = newest.summary.as_deref().unwrap_or_default();
    Ok(Page::within(Section::MARKETPLACE, &newest.name, body).lead(Untrusted(summary)))
}

fn release(registry: &str, release: &Release, is_newest: bool, catalog: &Catalog) -> Markup {
    let (pack, version) = (release.name.as_str(), release.version.to_string());
    let installed = installed_packs(catalog).remove(pack);
    let has = |name: &str| {
        let namesakes = catalog.named(name).unwrap_or_default();
        installed.as_ref() == Some(&version)
            && namesakes.iter().any(|skill| skill.pack() == Some(pack))
    };
    // An older version is pinned exactly. The newest is a range, which later updates can follow.
    let range = if is_newest {
        VersionRange::following(&release.version).to_string()
    } else {
        version.clone()
    };
    let fields =
        |skill| [("source", pack), ("registry", registry), ("version", &range), ("skill", skill)];
    html! {
        section.card.flush {
            header.row.apart {
                div.grow {
                    h2 { (counted(release.skills.len(), "skill")) " in " (version) }
                    p.small.muted {
                        "From " (Untrusted(registry))
                        @if let Some(license) = &release.license { " · " (Untrusted(license)) }
                        @for required in release.requires.keys() { " · needs " (Untrusted(required)) }
                        @if let Some(installed) = &installed { " · you have " (installed) }
                    }
                }
                @if release.skills.iter().all(|skill| has(&skill.name)) {
                    (install_button(pack, true))
                } @else {
                    (install_form(&fields("*"), html! { button #install .button.primary { "Install all" } }))
                }
            }
            ul.list.roomy {
                @for skill in &release.skills {
                    li {
                        (monogram(&skill.name))
                        div.grow {
                            span.name { (skill.name) }
                            p.clamp { (Untrusted(skill.description.as_deref().unwrap_or_default())) }
                        }
                        (install_form(&fields(&skill.name), install_button(&skill.name, has(&skill.name))))
                    }
                }
            }
        }
    }
}
