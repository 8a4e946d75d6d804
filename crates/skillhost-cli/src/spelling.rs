//! The ways in which a person names a skill on the command line.

use std::ffi::OsStr;
use std::path::Path;

use skillhost::format::normalize_name;
use skillhost::{Catalog, Skill};

use crate::output::Ui;

/// The name of the skill that was typed as its name, its path, its folder or `SOURCE@NAME`. If there
/// is no such skill, it is what was typed.
pub(crate) fn skill_name<'a>(catalog: &'a Catalog, typed: &'a str) -> &'a str {
    let named = |name: &str| catalog.named(name).ok()?.first();
    let at_path = || {
        let real = Path::new(typed).canonicalize().ok()?;
        let is_there = |path: &Path| path.canonicalize().is_ok_and(|path| path == real);
        catalog
            .all()
            .iter()
            .find(|skill| skill.path().into_iter().chain(folder(skill)).any(is_there))
    };
    let in_folder = || {
        let wanted = normalize_name(typed)?;
        let folder_name = |skill| normalize_name(folder(skill)?.file_name()?.to_str()?);
        catalog.all().iter().find(|skill| folder_name(skill).as_ref() == Some(&wanted))
    };
    let of_source = || {
        let (_, name) = typed.trim_end_matches('/').rsplit_once(['@', '/'])?;
        named(name).filter(|skill| skill.pack().is_some())
    };
    named(typed).or_else(at_path).or_else(in_folder).or_else(of_source).map_or(typed, Skill::name)
}

/// A skill that is asked after may be a pack, a file that could not be read, or locked and not installed.
pub(crate) fn explain_absence(ui: &Ui, catalog: &Catalog, name: &str) {
    // A pack is named after the end of its source.
    let pack = name.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next();
    if let Some(skill) = catalog.all().iter().find(|skill| skill.pack() == pack) {
        ui.warn(format!("`{name}` is a pack; name one of its skills, such as `{}`", skill.name()));
    }
    let is_named = |part: &OsStr| {
        let stem = Path::new(part).file_stem().unwrap_or(part);
        normalize_name(&stem.to_string_lossy()) == normalize_name(name)
    };
    for found in catalog.diagnostics() {
        let is_its_file = found.path.iter().any(|path| path.iter().rev().take(2).any(is_named));
        if found.code == "out-of-sync" || found.is_error() && is_its_file {
            ui.diagnostic(found);
        }
    }
}

/// The skill's own folder. A skill that is a single file has none.
fn folder(skill: &Skill) -> Option<&Path> {
    let path = skill.path()?;
    path.parent()
        .filter(|_| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("skill")))
}
