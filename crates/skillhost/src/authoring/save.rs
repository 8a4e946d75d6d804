//! Saving an edit in a workspace, whose settings know a skill only by its name.

use skillhost_format::{Digest, Disabled, normalize_name};
use skillhost_registry::Backup;

use super::draft::Draft;
use crate::error::{AuthoringError, Error};
use crate::workspace::Workspace;

/// What [`Workspace::save_skill`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Saved {
    /// The skill's name now.
    pub name: String,
    /// Where the text that it replaced is kept, if anywhere.
    pub backup: Option<Backup>,
}

impl Workspace {
    /// Like [`Draft::save`], and refuses a new name as [`Self::check_rename`] does.
    ///
    /// With `back_up`, the file as it was goes to a backup. So does one that failed to load.
    pub fn save_skill(
        &self,
        draft: &Draft,
        text: &str,
        revision: Digest,
        back_up: bool,
    ) -> Result<Saved, Error> {
        if revision != draft.revision() {
            return Err(AuthoringError::Changed { path: draft.path().into() }.into());
        }
        let (old, name) = (draft.skill().map(|skill| skill.name()), draft.name_in(text)?);
        old.map_or(Ok(()), |old| self.check_rename(old, &name))?;
        let mut backup = None;
        if back_up || old.is_none() {
            backup = self.project()?.back_up(old.unwrap_or(&name), &draft.bytes)?.backups.pop();
        }
        draft.save(text, revision)?;
        if old != Some(&name) {
            // Agents' links go by the name too. The text is saved whether or not they can follow.
            let _ = self.project().map(|project| project.arrange());
        }
        Ok(Saved { name, backup })
    }

    /// Fails if a skill would be treated otherwise under its new name: if it is disabled, always on,
    /// or kept or hidden by some profile under only one of the two.
    #[doc(hidden)]
    pub fn check_rename(&self, old: &str, new: &str) -> Result<(), Error> {
        let refuse = |setting| Err(AuthoringError::NameInUse { name: old.into(), setting }.into());
        if old == new {
            return Ok(());
        }
        let disabled = Disabled::new(&self.manifest()?, &self.user_config()?);
        if let Some(name) = [old, new].into_iter().find(|name| disabled.contains(name)) {
            return refuse(format!("`{name}` is disabled"));
        }
        for (name, profile) in self.profiles()? {
            let is_old = |always: &String| normalize_name(always).as_deref() == Some(old);
            if profile.always.iter().any(is_old) {
                return refuse(format!("the profile `{name}` has it always on"));
            } else if profile.allows(old) != profile.allows(new) {
                let [kept, left] = if profile.allows(old) { [old, new] } else { [new, old] };
                return refuse(format!("the profile `{name}` keeps `{kept}` and not `{left}`"));
            }
        }
        Ok(())
    }
}
