//! Removing a skill, whoever put it there.

use skillhost_registry::Outcome;

use super::draft::on_disk;
use crate::error::Error;
use crate::skill::{Origin, Shape, Skill};
use crate::workspace::Workspace;

impl Workspace {
    /// Removes one of the skills of this workspace's catalog. Nothing of the user's is lost: a
    /// hand-written skill, or an installed one with local edits, goes to a backup.
    pub fn remove_skill(&self, skill: &Skill) -> Result<Outcome, Error> {
        let disk = on_disk(skill)?;
        let project =
            if skill.origin() == Origin::Home { self.global_project()? } else { self.project()? };
        if skill.pack().is_some() {
            return Ok(project.remove_skill(skill.name(), true)?);
        }
        // The folder of a skill at the top of a root holds other skills too.
        let own_folder = disk.folder().filter(|_| disk.shape == Shape::Folder);
        Ok(project.discard(own_folder.unwrap_or(&disk.path))?)
    }
}
