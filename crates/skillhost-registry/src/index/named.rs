//! Registries as a user names them.

use skillhost_format::normalize_name;
use url::Url;

use crate::source::is_path;
use crate::{COMMUNITY, Project, ProjectError, Source, SourceError, redact};

type Result<T> = std::result::Result<T, ProjectError>;

impl Project {
    /// The URL for what a user typed: a registry's name, a git URL, `owner/repo`, or a path from
    /// the current folder.
    pub fn locate_registry(&self, typed: &str) -> Result<String> {
        address(&self.registry_url(typed)?, is_path(typed))
    }

    /// Names a registry in the manifest, and returns its URL as written there, without credentials.
    ///
    /// Unless offline, it first makes sure that a registry is there.
    pub fn add_registry(&self, name: &str, location: &str) -> Result<String> {
        let normal = normalize_name(name).unwrap_or_else(|| "a-name".to_owned());
        if name != normal {
            return Err(request(
                format!("{name:?} cannot name a registry"),
                format!("call it `{normal}`"),
            ));
        } else if name == COMMUNITY && !self.places().is_global() {
            let hint = "give it another name, or use `--global` to say where `community` is";
            return Err(request("`community` is a reserved name".into(), hint.into()));
        }
        let url = address(location, true)?;
        match self.fetcher().registry(&url).and_then(|registry| registry.verify()) {
            Ok(()) | Err(SourceError::Offline { .. }) => {}
            Err(error) => return Err(error.into()),
        }
        let url = redact(&url);
        let is_taken =
            |(known, at): &(String, String)| known == name && *at != url && at != COMMUNITY;
        if let Some((_, other)) = self.registries()?.into_iter().find(is_taken) {
            let problem = format!("the registry `{name}` is already at {}", redact(&other));
            return Err(request(problem, "choose another name, or edit [registries]".into()));
        }
        self.edit_manifest(|manifest| manifest.set_registry(name, &url))?;
        Ok(url)
    }

    /// Takes a registry out of the manifest, unless a dependency names it.
    pub fn remove_registry(&self, name: &str) -> Result<()> {
        let manifest = self.manifest()?;
        let mut dependencies = manifest.dependencies.iter();
        if let Some((pack, _)) =
            dependencies.find(|(_, pack)| pack.registry.as_deref() == Some(name))
        {
            let problem = format!("the pack `{pack}` comes from the registry `{name}`");
            return Err(request(problem, format!("run `skillhost remove {pack}` first")));
        } else if !manifest.registries.contains_key(name) {
            let place = self.places().manifest().display().to_string();
            return Err(ProjectError::unknown(place, "registry", name, manifest.registries.keys()));
        }
        self.edit_manifest(|manifest| _ = manifest.remove_registry(name))
    }

    /// The URL of the one named registry that lists a pack.
    pub fn registry_of(&self, pack: &str) -> Result<String> {
        let mut found = Vec::new();
        for (_, url) in self.registries()?.into_iter().filter(|(_, url)| url != COMMUNITY) {
            if !self.fetcher().registry(&url)?.releases(pack)?.is_empty() {
                found.push(url);
            }
        }
        <[String; 1]>::try_from(found).map(|[url]| url).map_err(|found| {
            let which = if found.is_empty() { "none" } else { "more than one" };
            let problem = format!("{which} of your registries lists `{pack}`");
            request(problem, "name one with `--registry`".into())
        })
    }
}

/// A path in a manifest starts at the manifest, and is left for the fetcher to resolve.
fn address(text: &str, is_typed: bool) -> Result<String> {
    Ok(match Source::parse(text)? {
        Source::Local(path) if is_typed => Url::from_file_path(fs_err::canonicalize(path)?)
            .map_err(|()| SourceError::invalid(text, "no URL can name it"))?
            .into(),
        Source::Git { url, .. } if !text.contains("://") => url,
        _ => text.to_owned(),
    })
}

fn request(problem: String, hint: String) -> ProjectError {
    ProjectError::Request { problem, hint: Some(hint) }
}
