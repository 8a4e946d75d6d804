//! The last chance to refuse a skill. A plan takes only what has passed here.

use rayon::prelude::*;
use skillhost_format::{Diagnostic, Limits, LockedSkill, decode, invisible_characters};

use crate::cache::Stored;
use crate::content::Loadable;
use crate::error::ProjectResult;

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
    limits: &Limits,
    diagnostics: &mut Vec<Diagnostic>,
) -> ProjectResult<Vec<Loadable<'a>>> {
    let reviewed = arrivals.into_par_iter().map(|Arrival { skill, stored, is_new }| {
        let warnings = if is_new { hidden_text(&skill.name, &stored, limits)? } else { Vec::new() };
        Ok((Loadable::new(skill, stored, limits)?, warnings))
    });
    let (admitted, warnings): (Vec<_>, Vec<_>) =
        reviewed.collect::<ProjectResult<Vec<_>>>()?.into_iter().unzip();
    diagnostics.extend(warnings.into_iter().flatten());
    Ok(admitted)
}

/// Warnings for text that an agent would read and a reviewer would not see.
fn hidden_text(name: &str, stored: &Stored, limits: &Limits) -> ProjectResult<Vec<Diagnostic>> {
    let files = stored.files.par_iter().filter(|file| file.size <= limits.skill_md_bytes);
    let warnings = files.map(|file| {
        let bytes = fs_err::read(stored.folder.join(&file.path))?;
        let warnings = decode(&bytes).map(|text| invisible_characters(&text)).unwrap_or_default();
        Ok(warnings
            .into_iter()
            .map(|warning| warning.in_file(format!("{name}/{}", file.path)))
            .collect())
    });
    Ok(warnings.collect::<ProjectResult<Vec<Vec<_>>>>()?.concat())
}
