//! What the owner of a registry or a pack can do.

use std::path::Path;

use semver::Version;
use serde::Serialize;
use skillhost_format::{Diagnostic, Hint, normalize_name};

use super::check::{RegistryReport, check_registry};
use super::checkout::Checkout;
use super::edit::{Change, edit_registry};
use super::error::{PublishError, Result};
use super::init::init_registry;
use super::pack::{MANIFEST, Pack, read_table};
use super::plugin::{PluginBuild, append_plugin};
use super::requires;
use super::yank::{YankOptions, mark_yanked};
use crate::error::SourceError;
use crate::fetcher::Fetcher;
use crate::index::{COMMUNITY, Location, PluginRelease, Registry, Release, pack_file};
use crate::yanks::note_yanks;

/// How to publish.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PublishOptions {
    /// Makes every check, and pushes nothing.
    pub dry_run: bool,
    /// Pushes to this branch of the registry, for a pull request.
    pub branch: Option<String>,
    /// Keeps the pack's files in the registry itself.
    pub embed: bool,
    /// The URL that others fetch the pack from, if it is not that of the checkout's remote.
    pub source_url: Option<String>,
    /// Publishes a pack whose `requires` cannot be met yet, as the first of two that need each
    /// other must be.
    pub allow_unmet: bool,
}

/// A version that was published, or in a dry run would be.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Published {
    /// The URL of the registry, without credentials.
    pub registry: String,
    /// Its line of the index.
    pub release: Release,
    /// What the lints remarked on.
    pub diagnostics: Vec<Diagnostic>,
}

/// Makes registries, checks them, and publishes packs to them.
#[derive(Clone, Debug)]
pub struct Publisher {
    fetcher: Fetcher,
}

impl Publisher {
    /// A publisher with the fetcher's cache, credentials and limits. Relative paths start where
    /// the fetcher's do.
    pub fn new(fetcher: Fetcher) -> Self {
        Self { fetcher }
    }

    /// Makes `folder` a registry with no packs, commits that, and returns its `file://` URL.
    ///
    /// The folder may be new, or the top of a work tree. It can be published to where it lies, or
    /// pushed to any git host.
    pub fn init_registry(&self, folder: impl AsRef<Path>) -> Result<String> {
        let _hold = self.fetcher.context().cache.hold();
        init_registry(self.fetcher.net(), folder.as_ref())
    }

    /// Checks the registry in a folder, uncommitted changes included, or at a URL.
    ///
    /// Files kept in the registry are always compared with their digests. With `fetch`, so are
    /// those of every other version that is not yanked.
    pub fn check_registry(
        &self,
        location: &str,
        fetch: bool,
    ) -> Result<RegistryReport, SourceError> {
        let _hold = self.fetcher.context().cache.hold();
        check_registry(&self.fetcher, location, fetch)
    }

    /// Publishes the last commit of the pack whose `skillhost.toml` is in `folder`.
    ///
    /// It needs the `git` program, and the right to push to the `registry` URL.
    pub fn publish(
        &self,
        folder: impl AsRef<Path>,
        registry: &str,
        options: &PublishOptions,
    ) -> Result<Published> {
        let _hold = self.fetcher.context().cache.hold();
        let folder = self.fetcher.context().base.join(folder);
        let table = read_table(&folder)?;
        let checkout = Checkout::open(&self.fetcher.git, &folder)?;
        let pack = Pack::gather(&self.fetcher, &checkout, table)?;
        let pushed = match options.source_url.clone().or_else(|| checkout.remote_url()) {
            None if options.embed => None,
            url => Some(checkout.pushed_to(url, &pack.table)?),
        };
        let (release, files) = match pushed.filter(|_| !options.embed) {
            Some(source) => (pack.release(source), Vec::new()),
            None => pack.embedded(checkout.date()),
        };
        let invalid = |problem| PublishError::Manifest { manifest: folder.join(MANIFEST), problem };
        release.check(&release.name).map_err(invalid)?;

        let mut diagnostics = pack.warnings;
        let current = self.writable(registry)?;
        admit(&current, &release)?;
        if !release.requires.is_empty()
            && let Err(cause) = requires::resolve(&self.fetcher, &current, &release)
        {
            let error =
                PublishError::Unmet { pack: release.name.clone(), cause: cause.to_string() };
            if !options.allow_unmet {
                return Err(error);
            }
            diagnostics.push(Diagnostic::warning(error.code(), error.to_string()));
        }
        if !options.dry_run {
            let message = format!("Publish {} {}", release.name, release.version);
            let edit = |latest: &Registry| append(latest, &release, &files);
            edit_registry(
                &self.fetcher.git,
                current.url(),
                options.branch.as_deref(),
                &message,
                &folder,
                edit,
            )?;
        }
        Ok(Published { registry: current.url().to_owned(), release, diagnostics })
    }

    /// Lists one version of a plugin. `Plugins::publish` of the `skillhost` crate is the way to it.
    #[doc(hidden)]
    pub fn publish_plugin(
        &self,
        build: &PluginBuild,
        registry: &str,
        options: &PublishOptions,
    ) -> Result<PluginRelease> {
        let context = self.fetcher.context();
        let _hold = context.cache.hold();
        let (release, files) = build.release(options.source_url.as_deref())?;
        let edit = |latest: &Registry| {
            Ok([&[append_plugin(context, latest, &release)?][..], &files].concat())
        };
        let current = self.writable(registry)?;
        edit(&current)?;
        if !options.dry_run {
            let message = format!("Publish the plugin {} {}", release.name, release.version);
            let (branch, here) = (options.branch.as_deref(), context.base.join("."));
            edit_registry(&self.fetcher.git, current.url(), branch, &message, &here, edit)?;
        }
        Ok(release)
    }

    /// Withdraws a version of a pack or a plugin from new resolutions.
    ///
    /// Locks that hold it still restore it. Returns false if it was so already.
    pub fn yank(
        &self,
        registry: &str,
        pack: &str,
        version: &Version,
        options: &YankOptions,
    ) -> Result<bool> {
        let _hold = self.fetcher.context().cache.hold();
        let (yanked, branch) = (!options.undo, options.branch.as_deref());
        let (plugin, pack) = (pack, normalize_name(pack).unwrap_or_default());
        let message = format!("{} {pack} {version}", if yanked { "Yank" } else { "Restore" });
        let (registry, here) = (self.writable(registry)?, self.fetcher.context().base.join("."));
        let edit = |latest: &Registry| {
            mark_yanked(self.fetcher.context(), latest, (&pack, plugin), version, yanked)
        };
        let is_changed =
            edit_registry(&self.fetcher.git, registry.url(), branch, &message, &here, edit)?;
        // The push is done, so failing to read it back is no error.
        if let Ok(latest) = self.writable(registry.url())
            && let Ok(releases) = latest.releases(&pack)
        {
            note_yanks(&self.fetcher.context().cache, &latest, &releases);
        }
        Ok(is_changed)
    }

    /// Pushes a list of every skill's name, which spares a first look-up of a skill from downloading
    /// the whole index. It goes to `branch` if one is given. Returns false if the list was current.
    pub fn reindex(&self, registry: &str, branch: Option<&str>) -> Result<bool> {
        let _hold = self.fetcher.context().cache.hold();
        let (registry, here) = (self.writable(registry)?, self.fetcher.context().base.join("."));
        let edit = |latest: &Registry| {
            let mut lists = latest.current_names()?;
            lists.retain(|path, list| !latest.file_text(path).is_ok_and(|old| old == *list));
            Ok(lists.into_iter().map(|(path, list)| Change::text(path, list)).collect())
        };
        let message = "List the skills' names";
        edit_registry(&self.fetcher.git, registry.url(), branch, message, &here, edit)
    }

    fn writable(&self, url: &str) -> Result<Registry> {
        if url == COMMUNITY {
            return Err(PublishError::BuiltIn);
        }
        self.fetcher.git.forget(url);
        Ok(self.fetcher.registry(url)?)
    }
}

/// The release's line, and the files that it embeds.
fn append(registry: &Registry, release: &Release, files: &[Change]) -> Result<Vec<Change>> {
    admit(registry, release)?;
    if let Location::Dir { dir, .. } = &release.source
        && registry.with_tree(|tree| tree.find(dir))?.is_some()
    {
        let problem = format!("has files in `{dir}` already");
        return Err(SourceError::unreadable(registry.url(), problem).into());
    }
    let index = Change::appending(registry, pack_file(&release.name), release)?;
    Ok([index].into_iter().chain(files.iter().cloned()).collect())
}

/// Refuses a version that exists, and a name that would change what `add NAME` means.
fn admit(registry: &Registry, release: &Release) -> Result<()> {
    let Release { name, version, .. } = release;
    if registry.releases(name)?.iter().any(|other| other.version.cmp_precedence(version).is_eq()) {
        return Err(PublishError::Exists {
            name: name.clone(),
            version: version.clone(),
            registry: registry.url().to_owned(),
        });
    }
    if let Some(owner) = registry.packs_with_skill(name)?.into_iter().find(|owner| owner != name) {
        return Err(PublishError::NameClash { pack: name.clone(), owner });
    }
    let namesake = registry.with_tree(|tree| {
        for skill in release.skills.iter().filter(|skill| skill.name != *name) {
            if tree.find(&pack_file(&skill.name))?.is_some() {
                return Ok(Some(skill.name.clone()));
            }
        }
        Ok(None)
    })?;
    namesake.map_or(Ok(()), |pack| Err(PublishError::NameClash { pack, owner: name.clone() }))
}
