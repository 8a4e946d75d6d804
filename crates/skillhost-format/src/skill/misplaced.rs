//! Gating keys that are misspelt or in the wrong place, and would leave a gate open without a sound.

use super::frontmatter::{Node, Parts, same_key};
use super::gating::{GATING_KEYS, INVOCABLE_KEY, REQUIREMENT_KEYS};
use crate::name::nearest;

/// Warns of each such key.
pub(super) fn report(parts: &mut Parts) {
    let mut found = Vec::new();
    for (key, value) in parts.fields.fields() {
        if same_key(key, "metadata") {
            found.extend(in_metadata(value).map(|message| (key.clone(), message)));
        } else if is_requirement(key, value) || holds_requirements(key) {
            let message =
                format!("`{key}` has no effect here; requirements go under `metadata.openclaw`");
            found.push((key.clone(), message));
        } else if let Some(meant) = gate_meant_by(key).filter(|meant| !same_key(meant, key)) {
            found.push((key.clone(), format!("`{key}` has no effect; did you mean `{meant}`?")));
        }
    }
    for (key, message) in found {
        parts.warn(&key, "misspelt-key", message);
    }
}

fn in_metadata(metadata: &Node) -> impl Iterator<Item = String> {
    let fields = metadata.fields().iter();
    let inner = fields.clone().filter(|(key, _)| holds_requirements(key));
    let gates = fields.clone().chain(inner.flat_map(|(_, value)| value.fields()));
    let gates = gates.filter_map(|(key, _)| gate_meant_by(key));
    let requirements = fields.filter(|(key, value)| is_requirement(key, value));
    gates.map(|gate| format!("`{gate}` has no effect under `metadata`; put it at the top")).chain(
        requirements.map(|(key, _)| {
            format!("`metadata.{key}` has no effect; requirements go under `metadata.openclaw`")
        }),
    )
}

fn gate_meant_by(key: &str) -> Option<String> {
    // Every listing comes through here, and the usual keys are too short to be worth comparing.
    if key.len() + 2 < INVOCABLE_KEY.len() {
        return None;
    }
    let meant = nearest(key, GATING_KEYS).into_iter().next()?;
    (meant == key || !meant.contains(key)).then_some(meant)
}

fn holds_requirements(key: &str) -> bool {
    REQUIREMENT_KEYS.iter().any(|known| same_key(known, key))
}

fn is_requirement(key: &str, value: &Node) -> bool {
    same_key(key, "requires")
        && ["bins", "anyBins", "env"].iter().any(|kind| value.get(kind).is_some())
}
