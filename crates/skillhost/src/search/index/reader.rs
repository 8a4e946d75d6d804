//! Reads the candidates' texts from the index, and passes over every other document in it.

use std::sync::Arc;

use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader, TERMINATED};

use super::segment::{Part, field_of};
use super::terms::Terms;
use crate::error::RankerError;
use crate::search::texts::{Field, Match, Occurrences, Texts};

pub(in crate::search) struct Reader<'a> {
    terms: Terms,
    descriptions: Vec<&'a str>,
    segments: Vec<View>,
    /// By candidate: its segment, and its document there.
    documents: Vec<(usize, DocId)>,
    lengths: [Vec<u32>; 3],
}

/// One segment, as the asker may see it.
struct View {
    fields: Vec<Arc<InvertedIndexReader>>,
    /// By document.
    candidates: Vec<Option<usize>>,
}

impl<'a> Reader<'a> {
    /// `is_candidate` has an entry for each place of the catalog, and `descriptions` for each candidate.
    pub(super) fn new(
        parts: &[Part],
        is_candidate: &[bool],
        descriptions: Vec<&'a str>,
    ) -> tantivy::Result<Self> {
        let mut numbers = 0..;
        let by_place: Vec<_> = is_candidate.iter().map(|&is| is.then(|| numbers.next())?).collect();
        let count = numbers.start;
        let mut this = Self {
            terms: Terms::new(),
            descriptions,
            segments: Vec::new(),
            documents: vec![(usize::MAX, 0); count],
            lengths: Field::ALL.map(|_| vec![0; count]),
        };
        for (number, Part { segment, places }) in parts.iter().enumerate() {
            let candidates: Vec<_> = places.iter().map(|&it| *by_place.get(it as usize)?).collect();
            let mut fields = Vec::new();
            for field in Field::ALL {
                fields.push(segment.reader.inverted_index(field_of(field))?);
                let norms = segment.reader.get_fieldnorms_reader(field_of(field))?;
                for (document, candidate) in (0..).zip(&candidates) {
                    if let Some(candidate) = *candidate {
                        this.lengths[field as usize][candidate] = norms.fieldnorm(document);
                        this.documents[candidate] = (number, document);
                    }
                }
            }
            this.segments.push(View { fields, candidates });
        }
        Ok(this)
    }
}

impl Texts for Reader<'_> {
    fn term(&mut self, word: &str) -> Option<String> {
        self.terms.of(word)
    }

    fn description(&self, candidate: usize) -> &str {
        self.descriptions[candidate]
    }

    fn lengths(&self, field: Field) -> &[u32] {
        &self.lengths[field as usize]
    }

    fn holders(
        &self,
        term: &str,
        field: Field,
        how: Match,
        mut found: impl FnMut(usize, u32),
    ) -> Result<(), RankerError> {
        for View { fields, candidates } in &self.segments {
            let index = &fields[field as usize];
            for info in matching(index, term, how)? {
                let mut postings =
                    index.read_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
                while postings.doc() != TERMINATED {
                    if let Some(&Some(candidate)) = candidates.get(postings.doc() as usize) {
                        found(candidate, postings.term_freq());
                    }
                    postings.advance();
                }
            }
        }
        Ok(())
    }

    fn occurrences(
        &self,
        terms: &[&str],
        candidates: &[usize],
    ) -> Result<Vec<Vec<Occurrences>>, RankerError> {
        // A list of documents can only be read forwards.
        let mut wanted: Vec<_> = candidates.iter().map(|&it| (self.documents[it], it)).collect();
        wanted.sort_unstable();
        let mut found = vec![Vec::new(); terms.len()];
        for in_segment in wanted.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let ((segment, _), _) = in_segment[0];
            for (field, index) in Field::ALL.into_iter().zip(&self.segments[segment].fields) {
                for (term, found) in terms.iter().zip(&mut found) {
                    let Some(info) = index.terms().get(term)? else { continue };
                    let detail = IndexRecordOption::WithFreqsAndPositions;
                    let mut postings = index.read_postings_from_terminfo(&info, detail)?;
                    for &((_, document), candidate) in in_segment {
                        if postings.doc() <= document && postings.seek(document) == document {
                            let mut positions = Vec::new();
                            postings.positions(&mut positions);
                            found.push(Occurrences { candidate, field, positions });
                        }
                    }
                }
            }
        }
        Ok(found)
    }
}

fn matching(index: &InvertedIndexReader, term: &str, how: Match) -> std::io::Result<Vec<TermInfo>> {
    match how {
        Match::Whole => Ok(index.terms().get(term)?.into_iter().collect()),
        Match::Prefix => {
            // No UTF-8 text holds this byte, so it sorts after every continuation.
            let end = [term.as_bytes(), &[0xFF]].concat();
            let mut stream = index.terms().range().ge(term).lt(end).into_stream()?;
            Ok(std::iter::from_fn(|| stream.next().map(|(_, info)| info.clone())).collect())
        }
    }
}
