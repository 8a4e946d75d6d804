//! Plugins as a source of a catalog's skills.

use std::path::PathBuf;
use std::sync::Arc;

use skillhost_format::{Diagnostic, normalize_name};

use super::builder::{CatalogBuilder, InCode};
use super::settings::Settings;
use crate::error::Error;
use crate::plugins::{self, Approval, Plugin, Scope};
use crate::skill::{Content, Descriptor, Origin, PluginStatus};
use crate::workspace::Workspace;

impl CatalogBuilder {
    /// Adds a plugin's dylib. Like any other, it is hidden until it is approved and exposed.
    pub fn plugin_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.plugins.files.push(path.into());
        self
    }

    /// Lets a plugin's code run, with this process's rights and whatever config it is given.
    ///
    /// It covers a [`Self::plugin_file`] and the user's plugin folder. It never covers a file that
    /// was found in the workspace, where a cloned repository could claim the id.
    pub fn approve_plugin(mut self, id: impl Into<String>) -> Self {
        self.plugins.approved.push(id.into());
        self
    }

    /// Exposes these of a plugin's skills, in place of any manifest's `expose`.
    pub fn expose(
        mut self,
        id: impl Into<String>,
        skills: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let table = self.plugins.tables.entry(id.into()).or_default();
        table.expose.get_or_insert_default().extend(skills.into_iter().map(Into::into));
        self
    }

    /// Gives a plugin one setting; a key that is given again becomes a list. Those given in code take
    /// the place of any manifest's `config`.
    pub fn plugin_config(
        mut self,
        id: impl Into<String>,
        key: impl Into<String>,
        value: impl ToString,
    ) -> Self {
        let config = &mut self.plugins.tables.entry(id.into()).or_default().config;
        if let toml::Value::Array(values) =
            config.entry(key).or_insert(toml::Value::Array(Vec::new()))
        {
            values.push(value.to_string().into());
        }
        self
    }
}

/// The skills of every plugin, hidden or not. No plugin's code runs.
pub(super) fn descriptors(
    builder: &CatalogBuilder,
    settings: &Settings,
    inputs: &mut Vec<PathBuf>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Arc<Descriptor>>, Error> {
    let InCode { tables: in_code, files, approved } = &builder.plugins;
    let has_own = builder.workspace.is_some() || builder.user.is_some();
    // The catalog that this one extends has the linked plugins already, and there are no others.
    if builder.base.is_some() && !has_own && in_code.is_empty() && files.is_empty() {
        return Ok(Vec::new());
    }
    for file in files {
        fs_err::metadata(file)?;
    }

    let mut tables = settings.user_config.plugins.clone();
    plugins::overlay(&mut tables, &settings.manifest.plugins);
    plugins::overlay(&mut tables, in_code);
    let scope = Scope {
        workspace: builder.workspace.as_ref().map(Workspace::root),
        user: builder.user.as_ref(),
        tables: &tables,
        files,
        approved,
        limits: &settings.limits,
    };
    inputs.extend(plugins::watched_paths(&scope));

    let mut descriptors = Vec::new();
    for plugin in plugins::discover(&scope, diagnostics) {
        let expose = tables.get(plugin.id()).and_then(|table| table.expose.as_ref());
        let exposed: Option<Vec<_>> =
            expose.map(|names| names.iter().filter_map(|name| normalize_name(name)).collect());
        descriptors.extend(plugin.skills().iter().map(|skill| {
            let header = skill.header().clone();
            let plugin = Some(status(&plugin, exposed.as_deref(), &header.name).into());
            let content = Content::Plugin(Arc::new(skill.clone()));
            let descriptor = Descriptor::new(header, Origin::Plugin, content, &settings.limits);
            Arc::new(Descriptor { plugin, ..descriptor })
        }));
    }
    Ok(descriptors)
}

fn status(plugin: &Plugin, exposed: Option<&[String]>, skill: &String) -> PluginStatus {
    PluginStatus {
        id: plugin.id().to_owned(),
        version: plugin.version().to_string(),
        is_enabled: exposed.is_some(),
        is_approved: plugin.approval() == Approval::Granted,
        has_changed: plugin.approval() == Approval::Changed,
        is_exposed: exposed.is_some_and(|names| names.contains(skill)),
    }
}
