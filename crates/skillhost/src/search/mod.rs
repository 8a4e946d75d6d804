//! Finds the skills that fit a task.
//!
//! A ranker is given only the skills that the asker may see, so no other can be returned, move
//! another's place or change a score.

#[cfg(feature = "search")]
mod index;
#[cfg(not(feature = "search"))]
mod overlap;
mod words;

use skillhost_format::normalize_name;

#[cfg(feature = "search")]
use self::index::scores as built_in_scores;
#[cfg(not(feature = "search"))]
use self::overlap::scores as built_in_scores;
use crate::catalog::Catalog;
use crate::error::Error;
use crate::skill::{Skill, State};

/// A skill that fits a query. It serialises as the skill does, with a `score`.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The skill.
    #[serde(flatten)]
    pub skill: Skill,
    /// Above zero, and higher for a better fit. Compare it only within one search.
    pub score: f32,
}

impl Catalog {
    /// The best `limit` of the skills that a model may know of, best first.
    ///
    /// The query is plain text, from a word to a whole task. The first search of a catalog reads
    /// the skills that its cache does not hold; later ones read nothing.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        self.search_among(query, limit, |skill| skill.state() == State::Visible)
    }

    /// Like [`Self::search`], for the user or the program: `manual` skills are found too.
    pub fn search_usable(&self, query: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        self.search_among(query, limit, Skill::is_usable)
    }

    fn search_among(
        &self,
        query: &str,
        limit: usize,
        is_candidate: fn(&Skill) -> bool,
    ) -> Result<Vec<Hit>, Error> {
        let candidates: Vec<_> = self.all().iter().filter(|skill| is_candidate(skill)).collect();
        if candidates.is_empty() || limit == 0 || query.trim().is_empty() {
            return Ok(Vec::new());
        }
        let scores = match self.ranker() {
            Some(ranker) => ranker.score(query, &candidates),
            None => built_in_scores(self, query, is_candidate)
                .map(|scores| named_first(query, &candidates, scores)),
        };
        let scores = scores.map_err(|cause| Error::Search { cause })?;
        if scores.len() != candidates.len() {
            let cause =
                format!("the ranker gave {} scores for {} skills", scores.len(), candidates.len());
            return Err(Error::Search { cause: cause.into() });
        }
        let hits = best(&candidates, &scores, limit);
        // The query may be a whole prompt, so it is left out.
        tracing::debug!(candidates = candidates.len(), hits = hits.len(), "searched");
        Ok(hits)
    }
}

/// Whoever types a skill's name means that skill, however often others mention it.
fn named_first(query: &str, candidates: &[&Skill], mut scores: Vec<f32>) -> Vec<f32> {
    let name = normalize_name(query).unwrap_or_default();
    if let Ok(named) = candidates.binary_search_by_key(&name.as_str(), |skill| skill.name()) {
        scores[named] += 1.0 + scores.iter().copied().fold(0.0, f32::max);
    }
    scores
}

/// Of equal scores, the name that sorts first wins.
fn best(candidates: &[&Skill], scores: &[f32], limit: usize) -> Vec<Hit> {
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let mut places: Vec<_> = (0..scores.len()).filter(|&place| scores[place] > 0.0).collect();
    if places.len() > limit {
        places.select_nth_unstable_by(limit, order);
        places.truncate(limit);
    }
    places.sort_unstable_by(order);
    let hit = |place: usize| Hit { skill: candidates[place].clone(), score: scores[place] };
    places.into_iter().map(hit).collect()
}
