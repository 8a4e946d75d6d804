//! A site's well-known index of skills, in versions 0.2.0 and 0.1.0.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde_json::value::RawValue;
use skillhost_format::{Digest, check_path, decode, is_skill_file, normalize_name};
use url::Url;

use super::download::{cached_file, fetch_file};
use super::unpacked::Unpacked;
use super::{Kind, Tree, join};
use crate::context::Context;
use crate::error::{Result, SourceError, within_limit};
use crate::net::Net;
use crate::parallel::in_parallel;
use crate::redact::redact;

const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const MAX_INDEX_BYTES: u64 = 16 << 20;

/// The skills of a site, by name. Each one's path is its name.
pub(crate) struct Site {
    source: String,
    skills: BTreeMap<String, (String, Vec<Part>)>,
}

/// One download of a skill.
enum Part {
    Artifact { url: Url, sha256: Digest, is_markdown: bool },
    File { url: Url, path: String },
}

#[derive(Deserialize)]
struct Index<'a> {
    #[serde(rename = "$schema")]
    schema: Option<String>,
    #[serde(borrow)]
    skills: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Offer {
    name: String,
    #[serde(default)]
    description: String,
    r#type: Option<String>,
    url: Option<String>,
    digest: Option<Digest>,
    #[serde(default)]
    files: Vec<String>,
}

impl Site {
    pub(super) fn read(context: &Context, source: &str, url: &Url, file: &Path) -> Result<Self> {
        let broken = |cause: &dyn ToString| {
            SourceError::unreadable(
                source,
                format!("has a broken index of skills: {}", cause.to_string()),
            )
        };
        if fs_err::metadata(file)?.len() > MAX_INDEX_BYTES {
            return Err(broken(&format!("it is larger than {MAX_INDEX_BYTES} bytes")));
        }
        let bytes = fs_err::read(file)?;
        let text = decode(&bytes).map_err(|error| broken(&error))?;
        let index: Index = serde_json::from_str(&text).map_err(|error| broken(&error))?;
        if let Some(schema) = index.schema.as_ref().filter(|schema| *schema != SCHEMA) {
            return Err(SourceError::unreadable(
                source,
                format!("has an index of an unknown schema, {schema}"),
            ));
        }
        let mut skills = BTreeMap::new();
        for (number, entry) in (1..).zip(index.skills) {
            let offer =
                serde_json::from_str::<Offer>(entry.get()).map_err(|error| error.to_string());
            let skill = offer.and_then(|offer| {
                let name = normalize_name(&offer.name).ok_or("it has no usable name")?;
                let parts =
                    if index.schema.is_some() { offer.artifact(url) } else { offer.files(url) };
                Ok((name, (offer.description, parts?)))
            });
            match skill {
                Ok((name, skill)) => _ = skills.entry(name).or_insert(skill),
                Err(cause) => context
                    .warn(format!("skipped skill {number} in the index of {source}: {cause}")),
            }
        }
        Ok(Self { source: source.to_owned(), skills })
    }

    /// Each skill's name and description.
    pub(crate) fn skills(&self) -> impl Iterator<Item = (&str, &str)> {
        self.skills.iter().map(|(name, (description, _))| (name.as_str(), description.as_str()))
    }

    /// Downloads these skills, and no others.
    pub(crate) fn tree(&self, net: &Net, names: &[&str]) -> Result<Tree> {
        let context = &net.context;
        let mut parts = Vec::new();
        for &name in names {
            let missing = || SourceError::not_found(&self.source, format!("skill `{name}`"));
            let (_, of_skill) = self.skills.get(name).ok_or_else(missing)?;
            within_limit(name, of_skill.len() as u64, "skill-files", context.limits.skill_files)?;
            parts.extend(of_skill.iter().map(|part| (name, part)));
        }
        context.check_pack_files(&self.source, parts.len())?;
        let total = AtomicU64::new(0);
        let files = in_parallel(&parts, |(_, part)| -> Result<_> {
            context.check_pack_bytes(&self.source, total.load(Ordering::Relaxed))?;
            let file = part.fetch(net)?;
            let size = fs_err::metadata(&file)?.len();
            total.fetch_add(size, Ordering::Relaxed);
            Ok((file, size))
        });
        let mut unpacked = Unpacked::new(context, &self.source);
        for ((name, part), fetched) in parts.iter().zip(files) {
            let (file, size) = fetched?;
            match part {
                Part::Artifact { is_markdown, .. } => {
                    unpacked.add_archive(&file, name, *is_markdown)?
                }
                Part::File { path, .. } => {
                    let kind = Kind::File { executable: false };
                    unpacked.add(&join(name, path), kind, size, fs_err::File::open(file)?)?;
                }
            }
        }
        Ok(unpacked.into_tree())
    }
}

impl Part {
    fn fetch(&self, net: &Net) -> Result<std::path::PathBuf> {
        let (url, expected) = match self {
            Self::Artifact { url, sha256, .. } => (url.as_str(), Some(*sha256)),
            Self::File { url, .. } => (url.as_str(), None),
        };
        if let Some(file) = expected.and_then(|sha256| cached_file(&net.context.cache, sha256)) {
            return Ok(file);
        }
        let what = redact(url);
        let fetched = fetch_file(net, &what, url)?;
        match expected.filter(|expected| *expected != fetched.sha256) {
            Some(expected) => Err(SourceError::WrongDigest {
                what,
                expected: expected.to_string(),
                found: fetched.sha256.to_string(),
            }),
            None => Ok(fetched.file),
        }
    }
}

impl Offer {
    fn artifact(&self, index: &Url) -> Result<Vec<Part>, String> {
        let is_markdown = match self.r#type.as_deref() {
            Some("skill-md") => true,
            Some("archive") => false,
            other => return Err(format!("its type is {:?}", other.unwrap_or("missing"))),
        };
        let url = self.url.as_ref().and_then(|url| index.join(url).ok());
        let url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("it has no usable url")?;
        Ok(vec![Part::Artifact {
            url,
            sha256: self.digest.ok_or("it has no digest")?,
            is_markdown,
        }])
    }

    fn files(&self, index: &Url) -> Result<Vec<Part>, String> {
        if !self.files.iter().any(|path| is_skill_file(path)) {
            return Err("it has no SKILL.md".to_owned());
        }
        let parts = self.files.iter().map(|path| {
            let full = join(&self.name, path);
            check_path(&full).map_err(|error| error.to_string())?;
            let mut url = index.clone();
            if let Ok(mut segments) = url.path_segments_mut() {
                segments.pop().extend(full.split('/'));
            }
            Ok(Part::File { url, path: path.clone() })
        });
        parts.collect()
    }
}
