//! Scores skills by BM25 on each field, and adds the fields up.
//!
//! tantivy's own scorer takes its statistics from every document of an index, so a hidden skill
//! would move the scores of the others. Here they are counted over the candidates alone.

use std::collections::BTreeMap;

use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, InvertedIndexReader, TERMINATED};

use super::segment::{BODY, DESCRIPTION, NAME, Part};
use super::terms::Terms;
use crate::search::words::{MOST_QUERY_WORDS, Words};

/// BM25's usual constants: how soon repeats stop counting in a skill and in a query, and how much
/// a long text is discounted.
const K1: f32 = 1.2;
const K3: f32 = 8.0;
const B: f32 = 0.75;

/// A query of up to this many terms was typed by hand, and its words may be unfinished.
const TYPED_TERMS: usize = 3;
const SHORTEST_PREFIX: usize = 3;

/// A score for each place of the catalog.
pub(super) fn scores(
    parts: &[Part],
    is_candidate: &[bool],
    query: &str,
) -> tantivy::Result<Vec<f32>> {
    let mut terms = Terms::new();
    let mut wanted = BTreeMap::<String, f32>::new();
    for term in Words::new(query).take(MOST_QUERY_WORDS).filter_map(|word| terms.of(word)) {
        *wanted.entry(term).or_default() += 1.0;
    }
    let count = is_candidate.iter().filter(|&&is| is).count() as f32;
    let column = |field| Column::new(parts, is_candidate, field, count);
    let columns = [column(NAME)?, column(DESCRIPTION)?, column(BODY)?];
    let mut scores = vec![0.0; is_candidate.len()];
    let mut matches = Matches { fits: vec![0.0; is_candidate.len()], places: Vec::new() };
    for (term, repeats) in &wanted {
        for column in &columns {
            column.find(term, Match::Whole, &mut matches)?;
        }
        if matches.places.is_empty() && wanted.len() <= TYPED_TERMS && term.len() >= SHORTEST_PREFIX
        {
            for column in &columns {
                column.find(term, Match::Prefix, &mut matches)?;
            }
        }
        // Rarity is judged on whole skills: few names hold "file", yet it says little.
        let holders = matches.places.len() as f32;
        let rarity = ((count - holders + 0.5) / (holders + 0.5)).ln_1p();
        let weight = rarity * repeats * (K3 + 1.0) / (repeats + K3);
        for place in matches.places.drain(..) {
            scores[place] += weight * std::mem::take(&mut matches.fits[place]);
        }
    }
    Ok(scores)
}

/// The candidates that hold one term.
struct Matches {
    places: Vec<usize>,
    /// By place: how much of the skill the term is, summed over the fields.
    fits: Vec<f32>,
}

#[derive(Clone, Copy)]
enum Match {
    Whole,
    Prefix,
}

impl Match {
    fn terms(self, index: &InvertedIndexReader, term: &str) -> std::io::Result<Vec<TermInfo>> {
        match self {
            Self::Whole => Ok(index.terms().get(term)?.into_iter().collect()),
            Self::Prefix => {
                // No UTF-8 text holds this byte, so it sorts after every continuation.
                let end = [term.as_bytes(), &[0xFF]].concat();
                let mut stream = index.terms().range().ge(term).lt(end).into_stream()?;
                Ok(std::iter::from_fn(|| stream.next().map(|(_, info)| info.clone())).collect())
            }
        }
    }
}

/// One field of all the candidates.
struct Column<'a> {
    parts: &'a [Part],
    field: Field,
    /// In terms, by place; none where there is no candidate.
    lengths: Vec<Option<u32>>,
    mean_length: f32,
}

impl<'a> Column<'a> {
    fn new(
        parts: &'a [Part],
        is_candidate: &[bool],
        field: Field,
        count: f32,
    ) -> tantivy::Result<Self> {
        let mut lengths = vec![None; is_candidate.len()];
        for part in parts {
            let norms = part.segment.reader.get_fieldnorms_reader(field)?;
            for (document, &place) in (0..).zip(&part.places) {
                if is_candidate.get(place as usize) == Some(&true) {
                    lengths[place as usize] = Some(norms.fieldnorm(document));
                }
            }
        }
        let total: u64 = lengths.iter().flatten().copied().map(u64::from).sum();
        Ok(Self { parts, field, lengths, mean_length: total as f32 / count })
    }

    fn find(&self, term: &str, how: Match, matches: &mut Matches) -> tantivy::Result<()> {
        for part in self.parts {
            let index = part.segment.reader.inverted_index(self.field)?;
            for info in how.terms(&index, term)? {
                let mut postings =
                    index.read_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
                while postings.doc() != TERMINATED {
                    let place = part.places[postings.doc() as usize] as usize;
                    if let Some(&Some(length)) = self.lengths.get(place) {
                        if matches.fits[place] == 0.0 {
                            matches.places.push(place);
                        }
                        matches.fits[place] += self.fit(postings.term_freq(), length);
                    }
                    postings.advance();
                }
            }
        }
        Ok(())
    }

    fn fit(&self, repeats: u32, length: u32) -> f32 {
        let damping = K1 * (1.0 - B + B * length as f32 / self.mean_length);
        repeats as f32 * (K1 + 1.0) / (repeats as f32 + damping)
    }
}
