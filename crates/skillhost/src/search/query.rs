//! A query as ranking sees it: its terms, and the pairs of them that stand side by side.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::texts::Texts;
use super::vocabulary::specificity;
use super::words::{Words, each_phrase, start};

/// Only the start of a query counts, so that a task of any length is answered in bounded time.
const MOST_WORDS: usize = 4096;

pub(super) struct Query {
    pub(super) terms: Vec<Term>,
    /// How often each pair occurs, by the places of its two terms in `terms`.
    pub(super) pairs: BTreeMap<(usize, usize), u32>,
    /// Its pairs of words as they were written.
    pub(super) phrases: HashSet<String>,
}

pub(super) struct Term {
    pub(super) text: String,
    pub(super) repeats: u32,
    /// That of the first word that gave this term.
    pub(super) specificity: f32,
}

impl Query {
    pub(super) fn new(text: &str, texts: &impl Texts) -> Self {
        let text = start(text, MOST_WORDS);
        let mut phrases = HashSet::default();
        each_phrase(text, |phrase| _ = phrases.insert(phrase.to_owned()));
        let mut query = Self { terms: Vec::new(), pairs: BTreeMap::new(), phrases };
        let (mut places, mut previous) = (BTreeMap::new(), None);
        for word in Words::new(text) {
            let Some(term) = texts.term(word) else { continue };
            let place = *places.entry(term).or_insert_with_key(|text| {
                let specificity = specificity(word);
                query.terms.push(Term { text: text.clone(), repeats: 0, specificity });
                query.terms.len() - 1
            });
            query.terms[place].repeats += 1;
            if let Some(previous) = previous.replace(place) {
                *query.pairs.entry((previous, place)).or_default() += 1;
            }
        }
        query
    }
}
