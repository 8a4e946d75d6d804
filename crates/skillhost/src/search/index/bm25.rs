//! Scores skills by BM25 on each field, and adds the fields up.
//!
//! tantivy's own scorer takes its statistics from every document of an index, so a hidden skill
//! would move the scores of the others. Here they are counted over the candidates alone.

use std::collections::BTreeMap;

use tantivy::postings::Postings;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, TERMINATED};

use super::Part;
use super::segment::{BODY, DESCRIPTION, NAME};
use super::terms::Terms;
use crate::search::words::{MOST_QUERY_WORDS, Words};

/// BM25's usual constants: how soon repeats stop counting in a skill and in a query, and how much
/// a long text is discounted.
const K1: f32 = 1.2;
const K3: f32 = 8.0;
const B: f32 = 0.75;

const FIELDS: [Field; 3] = [NAME, DESCRIPTION, BODY];

/// A score for each place of the catalog.
pub(super) fn scores(
    parts: &[Part],
    is_candidate: &[bool],
    query: &str,
) -> tantivy::Result<Vec<f32>> {
    let mut terms = Terms::new();
    let mut repeats = BTreeMap::<String, f32>::new();
    for term in Words::new(query).take(MOST_QUERY_WORDS).filter_map(|word| terms.of(word)) {
        *repeats.entry(term).or_default() += 1.0;
    }
    let mut scores = vec![0.0; is_candidate.len()];
    for field in FIELDS {
        let scorer = Scorer::new(parts, is_candidate, field)?;
        for (term, repeats) in &repeats {
            scorer.add(term, repeats * (K3 + 1.0) / (repeats + K3), &mut scores)?;
        }
    }
    Ok(scores)
}

/// One field of the candidates.
struct Scorer<'a> {
    parts: &'a [Part],
    field: Field,
    /// In terms, by place; none where there is no candidate.
    lengths: Vec<Option<u32>>,
    count: f32,
    mean_length: f32,
}

impl<'a> Scorer<'a> {
    fn new(parts: &'a [Part], is_candidate: &[bool], field: Field) -> tantivy::Result<Self> {
        let mut lengths = vec![None; is_candidate.len()];
        let (mut count, mut total) = (0_u64, 0_u64);
        for part in parts {
            let norms = part.segment.reader.get_fieldnorms_reader(field)?;
            for (document, &place) in (0..).zip(&part.places) {
                if is_candidate.get(place as usize) == Some(&true) {
                    let length = norms.fieldnorm(document);
                    lengths[place as usize] = Some(length);
                    count += 1;
                    total += u64::from(length);
                }
            }
        }
        let count = count as f32;
        Ok(Self { parts, field, lengths, count, mean_length: total as f32 / count })
    }

    fn add(&self, term: &str, weight: f32, scores: &mut [f32]) -> tantivy::Result<()> {
        let mut matches = Vec::new();
        for part in self.parts {
            let inverted = part.segment.reader.inverted_index(self.field)?;
            let Some(info) = inverted.terms().get(term)? else { continue };
            let mut postings =
                inverted.read_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
            while postings.doc() != TERMINATED {
                let place = part.places[postings.doc() as usize] as usize;
                if let Some(&Some(length)) = self.lengths.get(place) {
                    matches.push((place, postings.term_freq() as f32, length as f32));
                }
                postings.advance();
            }
        }
        let holders = matches.len() as f32;
        let rarity = ((self.count - holders + 0.5) / (holders + 0.5)).ln_1p();
        for (place, repeats, length) in matches {
            let damping = K1 * (1.0 - B + B * length / self.mean_length);
            scores[place] += weight * rarity * repeats * (K1 + 1.0) / (repeats + damping);
        }
        Ok(())
    }
}
