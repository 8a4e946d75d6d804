//! A segment: the terms of some skills, in one file that never changes.
//!
//! Its pieces are a *text* for each document, which lists its terms in order, by number; and *blocks*
//! of terms in alphabetical order, each term with the documents that hold it.

use std::cmp::Ordering;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::packed::Packed;
use crate::pieces::{Pieces, Span, damaged};
use crate::search::texts::{Field, Match};

/// The numbers of a document's terms, by field.
pub(super) type Text = [Vec<u32>; 3];

/// A term, its number, and its postings. A posting is a slot, less the one before it, and how often
/// the term is there. Each document has a slot for each field.
pub(super) type Entry<'a> = (&'a [u8], u32, &'a [u8]);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Table {
    pub(super) documents: Vec<Document>,
    /// The first term of each block, and where each lies.
    pub(super) first_terms: Packed,
    pub(super) blocks: Vec<Span>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Document {
    /// Its skill's, so an edited skill is a new document.
    #[serde(with = "postcard::fixint::le")]
    pub(super) stamp: u64,
    pub(super) lengths: [u32; 3],
    pub(super) text: Span,
}

pub(super) struct Segment {
    pieces: Pieces,
    table: Table,
}

impl Segment {
    pub(super) fn open(file: &Path) -> io::Result<Self> {
        Pieces::open(file).map(|(pieces, table)| Self { pieces, table })
    }

    pub(super) fn in_memory(bytes: Vec<u8>) -> io::Result<Self> {
        Pieces::in_memory(bytes).map(|(pieces, table)| Self { pieces, table })
    }

    pub(super) fn documents(&self) -> &[Document] {
        &self.table.documents
    }

    /// In bytes.
    pub(super) fn size(&self) -> u32 {
        self.pieces.size()
    }

    /// Checks every piece.
    pub(super) fn is_whole(&self) -> bool {
        let texts = self.documents().iter().map(|document| &document.text);
        texts.chain(&self.table.blocks).all(|span| self.pieces.piece(span).is_ok())
    }

    pub(super) fn text(&self, document: &Document) -> io::Result<Text> {
        self.pieces.piece(&document.text)?.decode()
    }

    /// Shows the entries of the terms that match.
    pub(super) fn find(
        &self,
        term: &str,
        how: Match,
        mut show: impl FnMut(Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        let Table { first_terms, blocks, .. } = &self.table;
        let (after, term) = (first_terms.count_up_to(term), term.as_bytes());
        let matches = |block: &usize| how.accepts(first_terms.get(*block).as_bytes(), term);
        let later = (after..blocks.len()).take_while(matches);
        for span in after.checked_sub(1).into_iter().chain(later).filter_map(|it| blocks.get(it)) {
            let block = self.pieces.piece(span)?;
            // Entry by entry, since the rest of the block is past the term.
            let (_count, mut rest) = take::<usize>(block.content())?;
            while !rest.is_empty() {
                let entry: Entry;
                (entry, rest) = take(rest)?;
                match entry.0.cmp(term) {
                    Ordering::Less => {}
                    _ if how.accepts(entry.0, term) => show(entry)?,
                    _ => break,
                }
            }
        }
        Ok(())
    }
}

/// Writes what [`each_posting`] reads.
pub(super) fn add_posting(postings: &mut Vec<u8>, step: u32, repeats: u32) -> io::Result<()> {
    match [step, repeats] {
        [0..0x80, 0..0x80] => postings.extend([step as u8, repeats as u8]),
        both => _ = postcard::to_io(&both, postings).map_err(io::Error::other)?,
    }
    Ok(())
}

/// Shows each document and field of an entry's postings, with how often its term is there.
pub(super) fn each_posting(
    mut postings: &[u8],
    mut show: impl FnMut(usize, Field, u32),
) -> io::Result<()> {
    let mut slot = 0usize;
    while !postings.is_empty() {
        let ((step, repeats), rest) = match *postings {
            // Both numbers mostly take one byte, and the decoder is most of a large search.
            [step @ ..0x80, repeats @ ..0x80, ref rest @ ..] => {
                ((step.into(), repeats.into()), rest)
            }
            _ => take(postings)?,
        };
        (slot, postings) = (slot.wrapping_add(step), rest);
        show(slot / Field::ALL.len(), Field::ALL[slot % Field::ALL.len()], repeats);
    }
    Ok(())
}

/// A value, and the bytes after it.
fn take<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> io::Result<(T, &'a [u8])> {
    postcard::take_from_bytes(bytes).map_err(damaged)
}
