//! What the installer asks about the skills that it did not install.

use std::path::{Path, PathBuf};

use skillhost_format::{Diagnostic, is_skill_file};
use skillhost_registry::host::{Guests, Host};

use crate::catalog::Catalog;
use crate::skill::Origin;
use crate::workspace::Workspace;

/// Answers for a workspace's project, or with `global`, for the user's own.
pub(super) struct WorkspaceHost {
    pub(super) workspace: Workspace,
    pub(super) global: bool,
}

impl Host for WorkspaceHost {
    fn own_skills(&self) -> Vec<(String, PathBuf)> {
        let (builder, origin) = match self.workspace.user().filter(|_| self.global) {
            Some(user) => (Catalog::builder().user(user.clone()).home_skills(true), Origin::Home),
            None => (self.workspace.catalog(), Origin::Workspace),
        };
        let Ok(catalog) = builder.environment(self.workspace.environment().clone()).build() else {
            return Vec::new();
        };
        let whole = |file: &Path| {
            let is_top = |folder: &&Path| catalog.roots().any(|root| root.path == *folder);
            let is_main =
                file.file_name().and_then(|name| name.to_str()).is_some_and(is_skill_file);
            file.parent().filter(|folder| is_main && !is_top(folder)).unwrap_or(file).to_owned()
        };
        let own = catalog.all().iter().filter(|skill| skill.origin() == origin);
        own.filter_map(|skill| Some((skill.name().to_owned(), whole(skill.path()?)))).collect()
    }

    fn guests(&self) -> Result<Guests, Diagnostic> {
        #[cfg(feature = "plugins")]
        return super::plugin_skills::guests(&self.workspace, self.global)
            .map_err(|error| Diagnostic::warning("plugin-not-linked", error.to_string()));
        #[cfg(not(feature = "plugins"))]
        Ok(Guests::default())
    }
}
