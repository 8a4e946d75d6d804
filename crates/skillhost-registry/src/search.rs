//! Looking for skills to install, in registries and on skills.sh.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillhost_format::{Diagnostic, decode, normalize_name};
use url::Url;

use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::git::Git;
use crate::index::{COMMUNITY, Listing, Registry, Release, describe};
use crate::net::Net;
use crate::parallel::in_parallel;
use crate::redact::redact;
use crate::shell::quoted;
use crate::source::{Source, split_marketplace};

const SKILLS_SH: &str = "skills.sh";
const MAX_ANSWER_BYTES: u64 = 4 << 20;
/// The registries' hits should not wait long for a site that is down.
const SKILLS_SH_TIMEOUT_SECONDS: u64 = 5;

/// A pack or a skill that matches a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SearchHit {
    /// Its normalised name.
    pub name: String,
    /// The name of the registry that lists it, or `skills.sh`.
    pub registry: String,
    /// The pack that it is or belongs to; on skills.sh, its repository or site.
    pub pack: String,
    /// The pack's newest version. skills.sh knows none.
    pub version: Option<semver::Version>,
    /// The skill's description or the pack's summary, where the registry has it.
    pub description: Option<String>,
    /// How often skills.sh has seen it installed.
    pub installs: Option<u64>,
    /// What `add` takes for it: a pack's name, `owner/repo` or a site's URL.
    pub source: String,
    /// The skill to choose from that source, unless the hit is a whole pack.
    pub skill: Option<String>,
    /// The command that installs it, safe to paste into a shell.
    pub command: String,
}

/// What a search found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// Each registry's hits in turn, best first, and then those of skills.sh.
    pub hits: Vec<SearchHit>,
    /// A warning for each place that could not be searched, or only by name.
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn search(
    git: &Git,
    query: &str,
    registries: &[(String, String)],
    limit: usize,
) -> SearchResults {
    let places: Vec<_> = registries.iter().map(Some).chain([None]).collect();
    search_in(git, query, &places, limit)
}

/// Each place is a registry's name and URL, or with `None`, skills.sh.
pub(crate) fn search_in(
    git: &Git,
    query: &str,
    places: &[Option<&(String, String)>],
    limit: usize,
) -> SearchResults {
    let is_alone = matches!(places, [Some(_), None]);
    let answers = in_parallel(places, |place| match place {
        Some((name, url)) => (name.as_str(), search_registry(git, query, name, url, is_alone)),
        None => (SKILLS_SH, search_skills_sh(git.context(), query, limit).map(|hits| (hits, None))),
    });
    let mut results = SearchResults::default();
    for (place, answer) in answers {
        match answer {
            Ok((hits, warning)) => {
                results.hits.extend(hits.into_iter().take(limit));
                results.diagnostics.extend(warning);
            }
            Err(error) => {
                let cause = if matches!(error, SourceError::Offline { .. }) {
                    "the network is off".to_owned()
                } else {
                    error.to_string()
                };
                results.diagnostics.push(Diagnostic::warning(
                    "not-searched",
                    format!("{place} was not searched: {cause}"),
                ));
            }
        }
    }
    results
}

fn search_registry(
    git: &Git,
    query: &str,
    registry: &str,
    url: &str,
    is_alone: bool,
) -> Result<(Vec<SearchHit>, Option<Diagnostic>)> {
    // Another registry may have a pack of the same name.
    let flag = (!is_alone).then_some(registry);
    let words: Vec<_> =
        query.split(|c: char| !c.is_alphanumeric()).filter_map(normalize_name).collect();
    let index = Registry::open(git, url, None)?;
    let hits = |release: &Release| hits_in(release, registry, flag, &words);
    // `publish` writes descriptions into every other registry, and a search should not go to
    // whatever addresses one of those lists.
    let (scored, warning) = if registry == COMMUNITY || url == COMMUNITY {
        let mut packs = index.packs()?;
        let warning = describe(git.context(), &mut packs);
        (packs.iter().map(hits).collect(), warning)
    } else if let Some(marketplace) = index.marketplace()? {
        let listings = marketplace.listings.iter().filter(|listing| listing.refusal.is_none());
        (vec![listings.filter_map(|listing| listed_hit(listing, registry, &words)).collect()], None)
    } else {
        let newest = |releases| Release::newest(releases).as_ref().map(hits).unwrap_or_default();
        (index.scan(newest)?, None)
    };
    let mut scored: Vec<_> = scored.into_iter().flatten().collect();
    scored.sort_by_key(|(score, hit)| (Reverse(*score), hit.name.len()));
    Ok((scored.into_iter().map(|(_, hit)| hit).collect(), warning))
}

fn search_skills_sh(context: &Context, query: &str, limit: usize) -> Result<Vec<SearchHit>> {
    #[derive(Deserialize)]
    struct Answer {
        skills: Vec<Value>,
    }
    let base = context.variables.text("SKILLS_API_URL").unwrap_or("https://skills.sh");
    let parameters = [("q", query), ("limit", &limit.to_string())];
    let url =
        Url::parse_with_params(&format!("{}/api/search", base.trim_end_matches('/')), parameters)
            .map_err(|error| SourceError::invalid(base, error))?;
    let mut impatient = context.clone();
    impatient.limits.timeout_seconds =
        context.limits.timeout_seconds.min(SKILLS_SH_TIMEOUT_SECONDS);
    let bytes = Net::new(impatient).download(url.as_str(), MAX_ANSWER_BYTES)?;
    let answer = decode(&bytes).ok().and_then(|text| serde_json::from_str::<Answer>(&text).ok());
    let answer = answer.ok_or_else(|| {
        SourceError::unreadable(&redact(base), "did not answer with a list of skills")
    })?;
    let mut hits: Vec<_> = answer.skills.iter().filter_map(listed_on_skills_sh).collect();
    hits.sort_by_key(|hit| Reverse(hit.installs));
    Ok(hits)
}

fn hits_in(
    release: &Release,
    registry: &str,
    flag: Option<&str>,
    words: &[String],
) -> Vec<(usize, SearchHit)> {
    let pack = &release.name;
    let is_stable = release.version.pre.is_empty();
    let source = if is_stable { pack.clone() } else { format!("{pack}@{}", release.version) };
    let mut add = format!("skillhost add {source}");
    if let Some(registry) = flag {
        add += &format!(" --registry {}", quoted(registry));
    }
    let skills = release.skills.iter().map(|skill| (&skill.name, &skill.description, true));
    let hits = [(pack, &release.summary, false)].into_iter().chain(skills).filter_map(
        |(name, description, is_skill)| {
            let score = score(words, name, pack, description.as_deref().unwrap_or(""))?;
            let hit = SearchHit {
                name: name.clone(),
                registry: registry.to_owned(),
                pack: pack.clone(),
                version: Some(release.version.clone()),
                description: description.clone(),
                installs: None,
                source: source.clone(),
                skill: is_skill.then(|| name.clone()),
                command: if is_skill { format!("{add} --skill {name}") } else { add.clone() },
            };
            Some((score, hit))
        },
    );
    hits.collect()
}

fn listed_hit(listing: &Listing, registry: &str, words: &[String]) -> Option<(usize, SearchHit)> {
    let Listing { name, description, category, .. } = listing;
    let about = [description, category].into_iter().flatten().cloned().collect::<Vec<_>>();
    let source = format!("{name}@{registry}");
    // After an `@`, such a word would be taken for a version.
    let command = match split_marketplace(&source) {
        Some(_) => format!("skillhost add {source}"),
        None => format!("skillhost add {name} --registry {}", quoted(registry)),
    };
    let hit = SearchHit {
        name: name.clone(),
        registry: registry.to_owned(),
        pack: name.clone(),
        version: None,
        description: description.clone(),
        installs: None,
        source: name.clone(),
        skill: None,
        command,
    };
    Some((score(words, name, name, &about.join(" "))?, hit))
}

/// `None` unless each word is found. The pack's name may narrow a search, but is no hit by itself.
fn score(words: &[String], name: &str, pack: &str, description: &str) -> Option<usize> {
    let description = description.to_lowercase();
    let scores = words.iter().map(|word| match word.as_str() {
        word if name.split('-').any(|part| part == word) => Some(4),
        word if name.contains(word) => Some(2),
        word if description.contains(word) => Some(1),
        word => pack.contains(word).then_some(0),
    });
    scores.sum::<Option<usize>>().filter(|score| *score > 0)
}

/// The answer ends up in a command line, so a source of any other shape is dropped.
fn listed_on_skills_sh(entry: &Value) -> Option<SearchHit> {
    let name = normalize_name(entry["name"].as_str()?)?;
    let in_id = || Some(entry["id"].as_str()?.rsplit_once('/')?.0);
    let pack = entry["source"].as_str().filter(|source| !source.is_empty()).or_else(in_id)?;
    if quoted(pack) != pack
        || pack.contains([':', '@', ',', '+', '='])
        || !pack.starts_with(|c: char| c.is_ascii_alphanumeric())
    {
        return None;
    }
    let (source, separator) = match pack.matches('/').count() {
        0 if pack.contains('.') => (format!("https://{pack}"), " --skill "),
        1 if matches!(Source::parse(pack), Ok(Source::Git { .. })) => (pack.to_owned(), "@"),
        _ => return None,
    };
    Some(SearchHit {
        registry: SKILLS_SH.to_owned(),
        pack: pack.to_owned(),
        version: None,
        description: None,
        installs: entry["installs"].as_u64(),
        command: format!("skillhost add {source}{separator}{name}"),
        source,
        skill: Some(name.clone()),
        name,
    })
}
