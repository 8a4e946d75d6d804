//! The last chance to refuse a skill. A plan takes only what has passed here.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use skillhost_format::{
    Diagnostic, Limits, Lock, LockedSkill, decode, invisible_characters, linked_paths,
};

use crate::cache::Stored;
use crate::content::Loadable;
use crate::error::{ProjectResult, abridged};

const MOST_WARNINGS: usize = 5;

/// A skill that has been fetched, and is about to be installed.
pub(crate) struct Arrival<'a> {
    pub(crate) skill: &'a LockedSkill,
    pub(crate) stored: Stored,
    /// Whether this command chose its content. Whoever locked any other has had its warnings.
    pub(crate) is_new: bool,
}

/// Refuses the whole command if one skill would not load, and warns of what deserves a look.
pub(crate) fn admit<'a>(
    arrivals: Vec<Arrival<'a>>,
    lock: &Lock,
    limits: &Limits,
    diagnostics: &mut Vec<Diagnostic>,
) -> ProjectResult<Vec<Loadable<'a>>> {
    // An idle `sync` should start no threads.
    if arrivals.is_empty() {
        return Ok(Vec::new());
    }
    let installed: HashSet<_> = lock.skills().map(|(_, skill)| skill.name.as_str()).collect();
    let reviewed = arrivals.into_par_iter().map(|Arrival { skill, stored, is_new }| {
        let mut warnings = if is_new {
            read_through(&skill.name, &stored, &installed, limits)?
        } else {
            Vec::new()
        };
        let loadable = Loadable::new(skill, stored, limits)?;
        if is_new && loadable.has_broken_yaml {
            let message = format!(
                "the frontmatter of `{}` is not valid YAML, so a stricter agent may not load it",
                skill.name
            );
            warnings.push(Diagnostic::warning("yaml-mended", message));
        }
        Ok((loadable, warnings))
    });
    let (admitted, warnings): (Vec<_>, Vec<_>) =
        reviewed.collect::<ProjectResult<Vec<_>>>()?.into_iter().unzip();
    // A large pack may have hundreds of the lesser kinds, which would bury the rest.
    let (hidden, mut lesser): (Vec<_>, Vec<_>) =
        warnings.into_iter().flatten().partition(|warning| warning.code == "invisible-characters");
    let more = lesser.split_off(lesser.len().min(MOST_WARNINGS)).len();
    diagnostics.extend(hidden.into_iter().chain(lesser));
    if more > 0 {
        diagnostics.push(Diagnostic::warning(
            "more-warnings",
            format!("{more} more skills have such faults; `skillhost check` lists them"),
        ));
    }
    Ok(admitted)
}

/// Warnings for text that an agent would read and a reviewer would not see, and for links to files
/// that are left behind in the source.
fn read_through(
    name: &str,
    stored: &Stored,
    installed: &HashSet<&str>,
    limits: &Limits,
) -> ProjectResult<Vec<Diagnostic>> {
    let files = stored.files.par_iter().filter(|file| file.size <= limits.skill_md_bytes);
    let read = files.map(|file| {
        let bytes = fs_err::read(stored.folder.join(&file.path))?;
        let text = decode(&bytes).unwrap_or_default();
        let hidden = invisible_characters(&text)
            .into_iter()
            .map(|warning| warning.in_file(format!("{name}/{}", file.path)));
        // Parsing Markdown is slow, and few files lead upward at all.
        let has_links = file.path.to_lowercase().ends_with(".md") && text.contains("../");
        let mut links = if has_links { linked_paths(&text) } else { Vec::new() };
        links.retain(|link| is_left_behind(&file.path, link, installed));
        Ok((hidden.collect::<Vec<_>>(), links))
    });
    let (hidden, links): (Vec<_>, Vec<_>) =
        read.collect::<ProjectResult<Vec<_>>>()?.into_iter().unzip();
    let (mut warnings, links) = (hidden.concat(), BTreeSet::from_iter(links.concat()));
    if !links.is_empty() {
        let links = abridged(links.into_iter().collect(), 3).join(", ");
        let message =
            format!("`{name}` links to files outside its folder, which are not installed: {links}");
        warnings.push(Diagnostic::warning("left-behind", message));
    }
    Ok(warnings)
}

/// Whether a link in a skill's `file` leads out of the skill, and not into one installed beside it.
fn is_left_behind(file: &str, link: &str, installed: &HashSet<&str>) -> bool {
    let (mut inside, mut levels_up) = (Vec::from_iter(file.split('/')), 0);
    inside.pop();
    for part in link.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." {
            inside.push(part);
        } else if inside.pop().is_none() {
            levels_up += 1;
        }
    }
    levels_up > 1
        || levels_up == 1 && inside.first().is_none_or(|folder| !installed.contains(folder))
}
