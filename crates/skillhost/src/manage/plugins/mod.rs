//! Listing, installing and switching plugins: what the `plugin` commands and the web page call.

mod cargo;
mod check;
mod forecast;
mod git;
mod info;
mod install;
mod links;
mod obtain;
mod package;
mod remove;
mod scaffold;
mod source;
mod switch;
mod view;

use std::path::Path;

pub use check::PluginCheck;
pub use forecast::SkillForecast;
pub use info::{
    PluginInfo, PluginList, PluginOutcome, PluginSkillChanges, PluginSkillInfo, PluginState,
};
pub use install::PluginInstallOptions;
pub use source::PluginSource;
pub use switch::PluginEnableOptions;

use self::view::View;
use crate::environment::UserDirs;
use crate::error::Error;
use crate::plugins::{PluginLocation, folders};
use crate::workspace::Workspace;

/// The plugins of a workspace, from [`Workspace::plugins`].
///
/// Only [`install`](Self::install) from a crate and [`check`](Self::check) run code that the user has
/// not approved; ask the user before calling those.
///
/// ```no_run
/// # fn example(workspace: &skillhost::Workspace) -> Result<(), skillhost::Error> {
/// use skillhost::PluginEnableOptions;
///
/// let shown = workspace.plugins().inspect("rust-practices")?;
/// let choice = PluginEnableOptions::default().skill("rust-errors").as_shown(&shown);
/// workspace.plugins().enable("rust-practices", &choice)?;
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Plugins<'a> {
    workspace: &'a Workspace,
    global: bool,
}

impl Workspace {
    /// Manages the plugins here.
    pub fn plugins(&self) -> Plugins<'_> {
        Plugins { workspace: self, global: false }
    }
}

impl Plugins<'_> {
    /// Whether to act for every workspace: on the user's plugin folder and the user's config.
    #[must_use]
    pub fn global(self, global: bool) -> Self {
        Self { global, ..self }
    }

    fn user(&self) -> Result<&UserDirs, Error> {
        self.workspace.user().ok_or(Error::NoUser)
    }

    /// Every plugin that could be used here.
    pub fn list(&self) -> Result<PluginList, Error> {
        let (view, mut diagnostics) = (View::new(self)?, Vec::new());
        let found = crate::plugins::discover(&view.scope(), &mut diagnostics);
        let finder = view.finder();
        let plugins = found
            .iter()
            .map(|plugin| view.describe(&finder, plugin, view.sha256(plugin)))
            .collect();
        Ok(PluginList { plugins, diagnostics })
    }

    /// Deletes all that plugins keep in the user's cache. What is needed is written again, though
    /// agents' links lead nowhere until the next [`Workspace::link_plugin_skills`].
    pub(crate) fn clean_cache(&self) -> Result<(), Error> {
        let user = self.user()?;
        let caches =
            [folders::skills_cache(user), folders::code_cache(user), folders::build_cache(user)];
        Ok(caches.iter().try_for_each(|cache| folders::remove(cache))?)
    }

    /// One plugin, by its id.
    pub fn inspect(&self, id: &str) -> Result<PluginInfo, Error> {
        let view = View::new(self)?;
        let plugin = view.with_id(id)?.swap_remove(0);
        Ok(view.describe(&view.finder(), &plugin, view.sha256(&plugin)))
    }

    /// A dylib that need not be installed, or even be built for this system.
    pub fn inspect_file(&self, path: impl AsRef<Path>) -> Result<PluginInfo, Error> {
        let view = View::new(self)?;
        let finder = view.finder();
        let (plugin, problems) = finder.examine(path.as_ref(), PluginLocation::File)?;
        Ok(PluginInfo { problems, ..view.describe(&finder, &plugin, view.sha256(&plugin)) })
    }
}

/// Replaces a file in the workspace. The writer follows links, and a cloned repository may have put
/// one at `path`, so a link is removed first.
fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    if path.is_symlink() {
        fs_err::remove_file(path)?;
    }
    skillhost_registry::atomic::write(path, bytes)
}
