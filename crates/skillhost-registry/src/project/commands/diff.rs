//! The local edits to installed skills.

use rayon::prelude::*;

use crate::content::{FileEntry, Files};
use crate::disk::{Found, examine, read_files};
use crate::error::{ProjectResult, with_hint};
use crate::plan::{Install, Surveyed, installed_files, survey, upstream_files};
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::review::SkillDiff;

pub(crate) fn diff(setup: &Setup, names: &[impl AsRef<str>]) -> ProjectResult<Vec<SkillDiff>> {
    let session = Session::open(setup, Needs::Lock)?.existing()?;
    let names = names
        .iter()
        .map(|name| session.name_for(name.as_ref()))
        .collect::<ProjectResult<Vec<_>>>()?;
    let mut surveyed = survey(session.present(), Some(&session.lock), &Install::default())?;
    let answers = |seen: &Surveyed, name: &String| seen.name == name || seen.pack() == name;
    if let Some(name) = names.iter().find(|name| !surveyed.iter().any(|seen| answers(seen, name))) {
        return Err(session.unknown(name));
    }
    surveyed.retain(|seen| names.is_empty() || names.iter().any(|name| answers(seen, name)));
    let compared: Vec<_> = surveyed
        .par_iter()
        .filter_map(|seen| Some((seen, edits(&session, seen).transpose()?)))
        .collect();
    let has_any = compared.iter().any(|(_, diff)| diff.is_ok());
    let reported = compared.into_iter().map(|(seen, diff)| match diff {
        Err(error) if has_any => Ok(SkillDiff::failed(seen.name, seen.pack(), with_hint(&error))),
        diff => diff,
    });
    reported.collect()
}

/// Edits are to what was installed, which after a pull is not what is locked.
fn edits(session: &Session, seen: &Surveyed) -> ProjectResult<Option<SkillDiff>> {
    let locked = seen.wanted.map(|(_, skill)| skill.digest);
    let (Some(at), Some(pristine)) =
        (&seen.at, seen.receipt.map(|receipt| receipt.pristine).or(locked))
    else {
        return Ok(None);
    };
    let limits = &session.setup.fetcher.context().limits;
    let ours = match examine(at)? {
        Found::Folder { digest, .. } if digest == pristine => return Ok(None),
        Found::Folder { .. } => read_files(at, limits)?,
        _ => at
            .read_link()
            .map(|target| (".".into(), FileEntry::Link(target)))
            .into_iter()
            .collect::<Files>(),
    };
    let base = match (seen.receipt, seen.wanted) {
        (Some(receipt), _) => installed_files(&session.setup.fetcher, receipt)?,
        (None, Some((pack, skill))) => upstream_files(&session.setup.fetcher, &pack.pin, skill)?,
        (None, None) => return Ok(None),
    };
    Ok(SkillDiff::between(seen.name, seen.pack(), &base, &ours, limits))
}
