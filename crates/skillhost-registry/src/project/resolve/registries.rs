//! Which registry a name stands for, and which pack a name in it.

use skillhost_format::{Diagnostic, LockedPack};

use super::{Resolver, same_url};
use crate::project::ProjectError;
use crate::project::error::Result;
use crate::{COMMUNITY, Registry};

/// The pack that a typed name stands for.
pub(in crate::project) struct SearchHit {
    /// The registry's name or URL, and its URL.
    pub registry: (String, String),
    pub pack: String,
    /// Whether the name is that of one of the pack's skills.
    pub is_skill: bool,
}

impl Resolver<'_> {
    /// The workspace's registries, then the user's: names and URLs.
    pub(in crate::project) fn named_registries(&self) -> Vec<(String, String)> {
        let mut named: Vec<(String, String)> = Vec::new();
        for (name, url) in self.manifest.registries.iter().chain(&self.project.user.registries) {
            if name != COMMUNITY
                && !named.iter().any(|(known, at)| known == name || same_url(at, url))
            {
                named.push((name.clone(), url.clone()));
            }
        }
        named
    }

    /// The URL for a dependency's `registry`, which for `community` is that word.
    pub(in crate::project) fn registry_url(&self, written: Option<&str>) -> Result<String> {
        if !self.project.places.is_global() && self.manifest.registries.contains_key(COMMUNITY) {
            let hint = "give it another name; only your own config can say where `community` is";
            return Err(ProjectError::request(
                "`community` in [registries] is a reserved name",
                hint,
            ));
        }
        let Some(name) = written.filter(|name| *name != COMMUNITY) else {
            return Ok(COMMUNITY.into());
        };
        match self.manifest.registries.get(name).or(self.project.user.registries.get(name)) {
            Some(url) => Ok(url.clone()),
            None if name.contains([':', '/']) => Ok(name.into()),
            None => {
                let names = self.named_registries().into_iter().map(|(name, _)| name);
                Err(ProjectError::unknown(
                    "[registries]",
                    "registry",
                    name,
                    names.chain([COMMUNITY.into()]),
                ))
            }
        }
    }

    pub(in crate::project) fn live_url<'u>(&'u self, url: &'u str) -> &'u str {
        self.project
            .user
            .registries
            .get(COMMUNITY)
            .filter(|_| url == COMMUNITY)
            .map_or(url, String::as_str)
    }

    pub(in crate::project) fn same_registry(&self, a: &str, b: &str) -> bool {
        same_url(self.live_url(a), self.live_url(b))
    }

    pub(in crate::project) fn open_registry(&self, url: &str) -> Result<Registry> {
        Ok(self.project.fetcher.registry(self.live_url(url))?)
    }

    /// Finds the pack of a name, or else the one pack with a skill of that name.
    pub(in crate::project) fn find(&self, name: &str, registry: Option<&str>) -> Result<SearchHit> {
        let tiers = match registry {
            Some(written) => vec![vec![(written.to_owned(), self.registry_url(Some(written))?)]],
            None => {
                vec![self.named_registries(), vec![(COMMUNITY.into(), self.registry_url(None)?)]]
            }
        };
        let mut asked = Vec::new();
        for tier in tiers {
            let opened = self.project.fetcher.each(&tier, |(_, url)| self.open_registry(url));
            let opened: Vec<_> =
                tier.into_iter().zip(opened.into_iter().collect::<Result<Vec<_>>>()?).collect();
            for is_skill in [false, true] {
                let mut hits = Vec::new();
                for (registry, index) in &opened {
                    let packs = match is_skill {
                        true => index.packs_with_skill(name)?,
                        false => index
                            .releases(name)?
                            .pop()
                            .map(|release| release.name)
                            .into_iter()
                            .collect(),
                    };
                    hits.extend(packs.into_iter().map(|pack| SearchHit {
                        registry: registry.clone(),
                        pack,
                        is_skill,
                    }));
                }
                if hits.len() > 1 {
                    let commands = hits.iter().map(|hit| hit.command(name)).collect();
                    return Err(ProjectError::Ambiguous { name: name.into(), commands });
                } else if let Some(hit) = hits.pop() {
                    return Ok(hit);
                }
            }
            asked.extend(opened);
        }
        let place = asked
            .iter()
            .map(|((name, _), _)| format!("`{}`", crate::net::redact(name)))
            .collect::<Vec<_>>()
            .join(" or ");
        let names = asked.iter().map(|(_, index)| index.names()).collect::<Result<Vec<_>, _>>()?;
        Err(ProjectError::unknown(
            format!("the registry {place}"),
            "pack or skill",
            name,
            names.concat(),
        ))
    }

    /// A warning if the pack's version has been withdrawn. A lock restores with no registry, so
    /// one that cannot be asked is no error.
    pub(in crate::project) fn yank_warning(&self, pack: &LockedPack) -> Option<Diagnostic> {
        let version = pack.version.as_ref()?;
        let releases =
            self.open_registry(pack.registry.as_ref()?).ok()?.releases(&pack.name).ok()?;
        releases.iter().any(|release| release.version == *version && release.yanked).then(|| {
            let name = &pack.name;
            Diagnostic::warning(
                "yanked",
                format!("`{name}` {version} is yanked; `skillhost update {name}` moves off it"),
            )
        })
    }
}

impl SearchHit {
    fn command(&self, name: &str) -> String {
        let skill = if self.is_skill { format!(" --skill {name}") } else { String::new() };
        let registry = &self.registry.0;
        format!("skillhost add {}{skill} --registry {}", self.pack, crate::net::redact(registry))
    }
}
