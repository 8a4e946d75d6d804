//! A marketplace: a repository that lists plugins in one file, and serves as a registry of whole packs.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use skillhost_format::{entry_of, inner_path, normalize_name};

use crate::address::{check_git_url, is_path, is_scp};
use crate::git::full_id;
use crate::redact::redact;

pub(crate) const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";

/// What a marketplace lists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Marketplace {
    /// What it calls itself, normalised.
    pub name: Option<String>,
    /// Its plugins, sorted by name.
    pub listings: Vec<Listing>,
    /// Former names, and the present ones.
    #[serde(skip)]
    pub(crate) renames: BTreeMap<String, String>,
}

/// One plugin of a [`Marketplace`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// Its normalised name.
    pub name: String,
    /// What it says of itself.
    pub description: Option<String>,
    /// The marketplace's category for it.
    pub category: Option<String>,
    /// Its repository or archive, unless it lies in the marketplace itself.
    pub url: Option<String>,
    /// Why it cannot be installed, in words that follow its name.
    pub refusal: Option<String>,
    #[serde(skip)]
    pub(crate) place: Place,
    /// The parts that the marketplace declares for it.
    #[serde(skip)]
    pub(crate) entry: Option<String>,
}

/// Where a plugin is within its source.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) is_archive: bool,
    /// A commit, a branch or a tag; of an archive, its SHA-256.
    pub(crate) reference: Option<String>,
    /// `""` is the top.
    pub(crate) folder: String,
}

impl Marketplace {
    /// A bad entry hides no other. Of two with one name the first counts.
    pub(super) fn parse(text: &str, url: &str) -> Result<Self, String> {
        let file: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let plugins = file["plugins"].as_array().ok_or("it has no list of `plugins`")?;
        let root = file["metadata"]["pluginRoot"].as_str().unwrap_or_default();
        let mut listings: Vec<_> =
            plugins.iter().filter_map(|plugin| Listing::of(plugin, root, url)).collect();
        listings.sort_by(|a, b| a.name.cmp(&b.name));
        listings.dedup_by(|a, b| a.name == b.name);
        let renames = file["renames"].as_object().into_iter().flatten();
        let renames =
            renames.filter_map(|(old, new)| normalize_name(old).zip(normalize_name(new.as_str()?)));
        let name = file["name"].as_str().and_then(normalize_name);
        Ok(Self { name, listings, renames: renames.collect() })
    }

    /// The plugin that has this normalised name, or once had it.
    pub fn listing(&self, name: &str) -> Option<&Listing> {
        let former = std::iter::successors(Some(name), |it| Some(self.renames.get(*it)?.as_str()));
        former
            .take(self.renames.len() + 1)
            .find_map(|name| self.listings.iter().find(|listing| listing.name == name))
    }
}

impl Listing {
    fn of(plugin: &Value, root: &str, marketplace: &str) -> Option<Self> {
        let text = |key: &str| plugin[key].as_str().map(str::to_owned);
        let located = locate(&plugin["source"], root, marketplace);
        let refusal = located.as_ref().err().cloned();
        let (url, place) = located.unwrap_or_default();
        Some(Self {
            name: normalize_name(plugin["name"].as_str()?)?,
            description: text("description"),
            category: text("category"),
            entry: entry_of(plugin, url.is_none() && place.folder.is_empty()),
            url,
            refusal,
            place,
        })
    }
}

/// URLs become arguments and paths are opened, so none is taken on trust.
fn locate(
    source: &Value,
    root: &str,
    marketplace: &str,
) -> Result<(Option<String>, Place), String> {
    if let Some(path) = source.as_str() {
        let is_bare = !path.contains('/') && !path.starts_with('.');
        let folder = folder(&if is_bare { format!("./{root}/{path}") } else { path.into() })?;
        return Ok((None, Place { folder, ..Place::default() }));
    }
    let text = |key: &str| source[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let kind = text("source").ok_or("has no `source`")?;
    let written = match kind {
        "github" => text("repo").ok_or("has a source with no `repo`")?,
        "url" | "git-subdir" | "archive" => text("url").ok_or("has a source with no `url`")?,
        _ => return Err(format!("has a source of the kind `{kind}`, which skillhost cannot take")),
    };
    let is_shorthand = !written.contains("://") && !is_scp(written) && !is_path(written);
    let url = if is_shorthand { format!("https://github.com/{written}") } else { written.into() };
    check_git_url(&url).map_err(|error| format!("has a bad source: {error}"))?;
    let is_local = |url: &str| is_path(url) || url.starts_with("file:");
    if is_path(&url) || is_local(&url) && !is_local(marketplace) {
        return Err(format!("has the source {url}, and a marketplace cannot name your own files"));
    } else if redact(&url) != url {
        return Err("has a URL that holds credentials".into());
    } else if let Some(sha) = text("sha").filter(|sha| full_id(sha).is_none()) {
        return Err(format!("has the `sha` {sha:?}, which is not a full commit id"));
    }
    let is_archive = kind == "archive";
    let reference = if is_archive { text("sha256") } else { text("sha").or(text("ref")) };
    let (reference, folder) = (reference.map(Into::into), folder(text("path").unwrap_or("."))?);
    Ok((Some(url), Place { is_archive, reference, folder }))
}

fn folder(written: &str) -> Result<String, String> {
    let outside = || format!("has the path {written:?}, which is no folder of its repository");
    inner_path(written).ok_or_else(outside)
}
