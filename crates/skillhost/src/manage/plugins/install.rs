//! Puts a plugin's file in a plugin folder.

use std::path::Path;

use skillhost_format::{Diagnostic, Digest, VersionRange};

use super::handle::Plugins;
use super::info::{PluginOutcome, PluginSkillChanges, revisions};
use super::source::{Kind, PluginSource};
use super::switch::PluginEnableOptions;
use super::view::{View, file_name, files_of, is_linked};
use crate::error::{Error, PluginError};

use crate::plugins::{Approval, Plugin, PluginLocation};
use crate::text::quoted;

/// The choices of [`Plugins::install`].
#[derive(Debug, Clone, Default)]
pub struct PluginInstallOptions {
    package: Option<String>,
    dev: bool,
    save: bool,
}

impl PluginInstallOptions {
    /// Which package to build, where a folder or repository holds several plugins.
    #[must_use]
    pub fn package(self, name: impl Into<String>) -> Self {
        Self { package: Some(name.into()), ..self }
    }

    /// Whether to enable the plugin too, as its author wants after each change. Only for a path.
    #[must_use]
    pub fn dev(self, dev: bool) -> Self {
        Self { dev, ..self }
    }

    /// Whether to name the source and version in the manifest, so that teammates are told of them.
    #[must_use]
    pub fn save(self, save: bool) -> Self {
        Self { save, ..self }
    }
}

impl Plugins<'_> {
    /// Installs or upgrades a plugin, which stays hidden until it is enabled.
    ///
    /// If [`PluginSource::runs_code`], this runs the crate's build script and those of its
    /// dependencies. `progress` takes each line that Cargo prints.
    pub fn install(
        &self,
        source: &PluginSource,
        choice: &PluginInstallOptions,
        progress: &mut dyn FnMut(&str),
    ) -> Result<PluginOutcome, Error> {
        if choice.dev && !matches!(source.kind, Kind::Folder(_) | Kind::Dylib(_)) {
            return Err(PluginError::refusal(
                source,
                "`--dev` approves a plugin unseen, so it takes only a path",
            )
            .into());
        }
        let base = if self.global { &self.user()?.config } else { self.workspace.root() };
        let written = choice.save.then(|| source.written(base)).transpose()?;
        let location = if self.global { PluginLocation::User } else { PluginLocation::Workspace };
        let view = self.view()?;
        let bytes = self.obtain(source, choice.package.as_deref(), &view, progress)?;
        let sha256 = Digest::of_bytes(&bytes);
        if let Some(expected) = source.sha256.filter(|expected| *expected != sha256) {
            return Err(PluginError::refusal(
                source,
                format!("its SHA-256 is {}, not {}", sha256.hex(), expected.hex()),
            )
            .into());
        }
        let plugin = view.usable(&bytes, Path::new(&source.to_string()), location)?;
        let id = plugin.id();
        check_wanted(&plugin, source, &view, choice)?;

        let mut edit = self.project()?.edit()?;
        let folder = edit.plugin_folder()?;
        let (target, old_files) = (folder.join(file_name(id)), files_of(&folder, id));
        let old = old_files.iter().find_map(|path| view.read(path, location).ok());
        if target.exists() && !old_files.contains(&target) {
            return Err(PluginError::Unusable {
                path: target,
                cause: "it is another plugin; rename or remove it first".into(),
            }
            .into());
        }
        if let Some(written) = written {
            edit.manifest(|editor| {
                editor.set_plugin_source(id, Some(&written));
                let range = source
                    .version
                    .clone()
                    .unwrap_or_else(|| VersionRange::following(plugin.version()));
                editor.set_plugin_version(id, Some(range.as_str()));
                editor
                    .set_plugin_sha256(id, (!source.runs_code()).then(|| sha256.hex()).as_deref());
            })?;
        }
        edit.plugin_file(&target, Some(bytes.clone()))?;
        for copy in old_files.iter().filter(|old| **old != target) {
            edit.plugin_file(copy, None)?;
        }
        if old.as_ref().is_some_and(|(_, old_bytes)| *old_bytes != bytes) {
            self.forget_everywhere(id)?;
        }

        let diagnostics = self.commit(edit)?;

        let mut outcome = if choice.dev {
            let shown = self.view()?.describe(
                &view.finder(),
                &view.usable(&bytes, &target, location)?,
                Some(sha256),
            );
            self.enable(id, &PluginEnableOptions::default().as_shown(&shown))?
        } else {
            self.installed(&bytes, &target, location, diagnostics)?
        };
        if let Some((old, old_bytes)) = old {
            outcome.replaced = Some(old.version().clone());
            outcome.changes = Some(PluginSkillChanges::between(
                &revisions(&old, Digest::of_bytes(&old_bytes)),
                &revisions(&plugin, sha256),
            ));
        }
        Ok(outcome)
    }

    fn installed(
        &self,
        bytes: &[u8],
        target: &Path,
        location: PluginLocation,
        mut diagnostics: Vec<Diagnostic>,
    ) -> Result<PluginOutcome, Error> {
        let view = self.view()?;
        let plugin = view.usable(bytes, target, location)?;
        diagnostics.extend(plugin.findings.iter().map(|finding| plugin.about(finding.clone())));
        let id = plugin.id();
        if plugin.approval() != Approval::Granted
            && let Some(other) =
                view.with_id(id)?.iter().filter_map(Plugin::path).find(|other| *other != target)
        {
            let file = quoted(&target.to_string_lossy());
            let message = format!(
                "this is plugin `{id}` too; to use the new one, run `skillhost plugin enable {id} --file {file}`"
            );
            diagnostics.push(Diagnostic::warning("plugin-id-taken", message).in_file(other));
        }
        Ok(PluginOutcome::new(
            view.describe(&view.finder(), &plugin, Some(Digest::of_bytes(bytes))),
            diagnostics,
        ))
    }
}

/// Refuses a plugin that is not the one that was asked for, or that the host would ignore.
fn check_wanted(
    plugin: &Plugin,
    source: &PluginSource,
    view: &View,
    choice: &PluginInstallOptions,
) -> Result<(), PluginError> {
    let (id, version) = (plugin.id(), plugin.version());
    if let Some(wanted) = source.id.as_ref().filter(|wanted| *wanted != id) {
        return Err(PluginError::refusal(
            source,
            format!("it holds plugin `{id}`, not `{wanted}`"),
        ));
    }
    if is_linked(id) {
        return Err(PluginError::Linked { id: id.into() });
    }
    let in_manifest = view
        .tables
        .get(id)
        .and_then(|table| table.version.as_ref())
        .filter(|_| !choice.dev && !choice.save);
    match source.version.as_ref().or(in_manifest) {
        Some(range) if !range.matches(version) => {
            let error = PluginError::refusal(
                source,
                format!("it holds `{id}` {version}, and {range} is asked for"),
            );
            Err(error.advising(format!("to take it anyway, add `--version {version}`")))
        }
        _ => Ok(()),
    }
}
