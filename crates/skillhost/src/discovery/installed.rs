//! Which of the skills on disk came from a pack.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillhost_format::{Diagnostic, InstalledPack, Places, Receipts};

use crate::workspace::read_optional;

/// The receipts of one project, and the folders that they speak of.
pub(crate) struct Installed {
    receipts: Receipts,
    folders: [PathBuf; 2],
}

impl Installed {
    /// Reads the receipts, and warns if the lock asks for something else.
    pub(crate) fn read(places: &Places, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let parsed = match read_optional(&places.receipts()) {
            Ok(None) => Ok(Receipts::default()),
            Ok(Some(bytes)) => Receipts::parse(&bytes).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        let receipts = parsed.unwrap_or_else(|cause| {
            diagnostics.push(Diagnostic::warning("receipts", cause).in_file(places.receipts()));
            Receipts::default()
        });
        if matches!(read_optional(&places.lock()), Ok(Some(lock)) if !lock.is_empty() && !receipts.agree_with(&lock))
        {
            let flag = if places.is_global() { " --global" } else { "" };
            let message =
                format!("the installed skills differ from the lock; run `skillhost sync{flag}`");
            diagnostics.push(Diagnostic::warning("out-of-sync", message).in_file(places.lock()));
        }
        Self { receipts, folders: [places.skills(), places.parked()] }
    }

    /// The pack that installed this `SKILL.md`.
    pub(crate) fn pack_of(&self, skill_md: &Path) -> Option<Arc<InstalledPack>> {
        let folder = skill_md.parent().filter(|_| !self.receipts.skills.is_empty())?;
        let receipt = self.receipts.skills.get(folder.file_name()?.to_str()?)?;
        let is_ours = self.folders.iter().any(|ours| folder.parent() == Some(ours));
        is_ours.then(|| Arc::clone(&receipt.pack))
    }
}
