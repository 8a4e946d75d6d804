//! Says why there is no solution, in the ranges that people wrote.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use pubgrub::{DerivationTree, External, Ranges};
use semver::Version;

use super::provider::{Provider, ROOT};
use crate::error::{ProjectError, abridged, newest_of};

const MOST_REASONS: usize = 16;

/// Lists the facts that cannot all hold, the manifest's first.
pub(super) fn explain(
    provider: &Provider,
    tree: &DerivationTree<String, Ranges<Version>, String>,
) -> ProjectError {
    let mut asked = BTreeSet::new();
    let mut facts: BTreeMap<(String, String), BTreeSet<Version>> = BTreeMap::new();
    let (mut waiting, mut seen) = (vec![tree], HashSet::new());
    while let Some(node) = waiting.pop() {
        let (name, versions, fact) = match node {
            DerivationTree::Derived(derived) => {
                if derived.shared_id.is_none_or(|id| seen.insert(id)) {
                    waiting.extend([&*derived.cause1, &*derived.cause2]);
                }
                continue;
            }
            DerivationTree::External(External::FromDependencyOf(name, _, required, _))
                if name == ROOT =>
            {
                let range = provider
                    .resolver
                    .scope
                    .manifest
                    .dependencies
                    .get(required)
                    .and_then(|entry| entry.version.as_ref());
                asked.insert(format!(
                    "{ROOT} requires {required} {}",
                    range.map_or("*", |range| range.as_str())
                ));
                continue;
            }
            DerivationTree::External(External::FromDependencyOf(name, versions, required, _)) => {
                (name, versions, Ok(required))
            }
            DerivationTree::External(External::Custom(name, versions, reason)) => {
                (name, versions, Err(reason))
            }
            DerivationTree::External(_) => continue,
        };
        let Some(known) = provider.known(name) else { continue };
        for (version, candidate) in
            known.candidates.iter().filter(|(version, _)| versions.contains(version))
        {
            let fact = match fact {
                Ok(required) => candidate
                    .requires
                    .get(required)
                    .map(|needs| format!("requires {required} {}", needs.version)),
                Err(reason) => Some(reason.clone()),
            };
            if let Some(fact) = fact {
                facts.entry((name.clone(), fact)).or_default().insert(version.clone());
            }
        }
    }
    let mut facts = Vec::from_iter(facts);
    // Only the first few are shown, and a pack's newest versions are the ones that people want.
    facts.sort_by_key(|((name, _), versions)| (name.clone(), Reverse(versions.last().cloned())));
    let facts = facts.into_iter().map(|((name, fact), versions)| {
        let versions = newest_of(versions.iter().map(Version::to_string).collect());
        format!("{name} {} {fact}", versions.join(", "))
    });
    ProjectError::Unsolvable {
        reasons: abridged(asked.into_iter().chain(facts).collect(), MOST_REASONS),
    }
}
