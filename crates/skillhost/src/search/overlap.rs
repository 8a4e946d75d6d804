//! The ranker of a build without the `search` feature: shared words, and no index.

use std::collections::BTreeSet;

use super::words::{MOST_QUERY_WORDS, Words, fold};
use crate::catalog::Catalog;
use crate::error::RankerError;
use crate::skill::Skill;

/// A score for each candidate: the query's words in its name and description, rare ones first.
pub(super) fn scores(
    catalog: &Catalog,
    query: &str,
    is_candidate: fn(&Skill) -> bool,
) -> Result<Vec<f32>, RankerError> {
    let wanted: BTreeSet<_> = Words::new(query).take(MOST_QUERY_WORDS).map(fold).collect();
    let shared = |skill: &Skill| -> BTreeSet<_> {
        let words = Words::new(skill.name()).chain(Words::new(skill.description()));
        words.map(fold).filter(|word| wanted.contains(word)).collect()
    };
    let shared: Vec<_> =
        catalog.all().iter().filter(|skill| is_candidate(skill)).map(shared).collect();
    let mut scores = vec![0.0; shared.len()];
    for word in &wanted {
        let holders: Vec<_> = (0..shared.len()).filter(|&at| shared[at].contains(word)).collect();
        let rarity = (shared.len() as f32 / holders.len() as f32).ln_1p();
        holders.into_iter().for_each(|holder| scores[holder] += rarity);
    }
    Ok(scores)
}
