//! Makes segments, from skills and from what is still wanted of other segments.

use std::hash::BuildHasher;
use std::io;
use std::num::NonZero;
use std::thread;

use foldhash::HashMap;

use super::segment::{Document, Entry, Segment, Table, Text, add_posting};
use super::terms::term;
use crate::error::Error;
use crate::pieces::Draft;
use crate::search::texts::Match;
use crate::search::words::Words;
use crate::skill::Skill;

/// A segment is closed at either size, which bounds the memory that a thread takes to about 20 MB.
const MOST_DOCUMENTS: usize = 2048;
const MOST_TERMS: usize = 150_000;
/// And at this one, since offsets have 32 bits.
const MOST_BYTES: usize = 1 << 26;
const MOST_THREADS: usize = 4;
/// A block is read whole to find one term.
const BLOCK_BYTES: usize = 2048;

/// What to do with a skill that cannot be read just now as the catalog found it.
#[derive(Clone, Copy)]
pub(super) enum Unreadable {
    /// So that a passing failure is not remembered.
    LeaveOut,
    KeepHeader,
}

/// Indexes skills, and returns what `keep` makes of each segment's bytes.
pub(super) fn index<T: Send>(
    skills: &[&Skill],
    unreadable: Unreadable,
    keep: impl Fn(Vec<u8>) -> io::Result<T> + Sync,
) -> io::Result<Vec<T>> {
    let work = &|skills: &[&Skill]| {
        let (mut writer, mut kept) = (Writer::default(), Vec::new());
        for skill in skills {
            let body = match unreadable {
                Unreadable::LeaveOut => body(skill).filter(|_| skill.is_as_found()),
                Unreadable::KeepHeader => body(skill).or(Some(String::new())),
            };
            body.map(|body| writer.add(skill, &body)).transpose()?;
            if writer.is_full() {
                kept.extend(writer.finish()?.map(&keep).transpose()?);
            }
        }
        kept.extend(writer.finish()?.map(&keep).transpose()?);
        Ok(kept)
    };
    if skills.len() <= MOST_DOCUMENTS {
        return work(skills);
    }
    // Threads of our own, since a pool's would run other searches while they wait for this one, and
    // are gone in a forked process.
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    thread::scope(|scope| {
        let start = |share| thread::Builder::new().spawn_scoped(scope, move || work(share));
        let started: Vec<_> = skills.chunks(skills.len().div_ceil(threads)).map(start).collect();
        let mut kept = Vec::new();
        for thread in started {
            kept.extend(thread?.join().map_err(|_| io::Error::other("a skill's store panicked"))??);
        }
        Ok(kept)
    })
}

/// None if it may be readable later. A file that is not fit to be a skill will stay so.
fn body(skill: &Skill) -> Option<String> {
    // A search must not run a plugin's own code, so its name and description stand alone.
    if skill.is_computed() {
        return Some(String::new());
    }
    match skill.document() {
        Ok(document) => Some(document.body),
        Err(Error::Unreadable(_)) => Some(String::new()),
        Err(_) => None,
    }
}

/// One segment in the making.
#[derive(Default)]
pub(super) struct Writer {
    file: Draft,
    table: Table,
    /// The number of each word's term. Stemming is most of the cost of indexing, and words repeat.
    /// A word is known by its hash, whose seed is random so that nobody can choose two that collide.
    words: HashMap<u64, Option<u32>>,
    word_hash: foldhash::quality::RandomState,
    numbers: HashMap<Box<str>, u32>,
    /// By number.
    postings: Vec<Postings>,
}

#[derive(Default)]
struct Postings {
    bytes: Vec<u8>,
    last_slot: u32,
    /// In the field that is being added.
    repeats: u32,
}

impl Writer {
    pub(super) fn is_full(&self) -> bool {
        self.table.documents.len() >= MOST_DOCUMENTS
            || self.words.len().max(self.numbers.len()) >= MOST_TERMS
            || self.file.size() >= MOST_BYTES
    }

    /// Takes over some of a segment's documents, without reading their skills.
    pub(super) fn copy(&mut self, from: &Segment, documents: &[&Document]) -> io::Result<()> {
        let mut terms = HashMap::<u32, Box<str>>::default();
        from.find("", Match::Prefix, |(term, number, _)| {
            terms.insert(number, String::from_utf8_lossy(term).into());
            Ok(())
        })?;
        for document in documents {
            let renumber = |field: Vec<u32>| {
                field.iter().filter_map(|old| Some(self.number(terms.get(old)?))).collect()
            };
            let text = from.text(document)?.map(renumber);
            self.add_text(document.stamp, &text)?;
        }
        Ok(())
    }

    /// The segment's bytes, unless it has no document. The writer starts afresh.
    pub(super) fn finish(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Self { mut file, mut table, numbers, postings, .. } = std::mem::take(self);
        if table.documents.is_empty() {
            return Ok(None);
        }
        let mut entries: Vec<Entry> = (numbers.iter())
            .map(|(term, &number)| (term.as_bytes(), number, &*postings[number as usize].bytes))
            .collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        let mut rest = &entries[..];
        while let Some((first, ..)) = rest.first() {
            let mut size = 0;
            let fitting = rest.iter().take_while(|(term, _, postings)| {
                size += term.len() + postings.len();
                size <= BLOCK_BYTES
            });
            let block;
            (block, rest) = rest.split_at(fitting.count().max(1));
            table.first_terms.push(&String::from_utf8_lossy(first));
            table.blocks.push(file.add(&block)?);
        }
        file.finish(&table).map(Some)
    }

    fn add(&mut self, skill: &Skill, body: &str) -> io::Result<()> {
        // A dropped word takes no position, so "size of the image" has the pair "size image".
        let text = [skill.name(), skill.description(), body].map(|field| {
            // Hashed in a pass of their own, the words' look-ups can wait for memory side by side.
            let words: Vec<_> =
                Words::new(field).map(|it| (self.word_hash.hash_one(it), it)).collect();
            words.into_iter().filter_map(|(hash, word)| self.number_of_word(hash, word)).collect()
        });
        self.add_text(skill.stamp(), &text)
    }

    fn add_text(&mut self, stamp: u64, text: &Text) -> io::Result<()> {
        let first_slot = (self.table.documents.len() * text.len()) as u32;
        for (slot, field) in (first_slot..).zip(text) {
            field.iter().for_each(|&number| self.postings[number as usize].repeats += 1);
            for &number in field {
                let Postings { bytes, last_slot, repeats } = &mut self.postings[number as usize];
                if *repeats > 0 {
                    add_posting(bytes, slot - *last_slot, *repeats)?;
                    (*last_slot, *repeats) = (slot, 0);
                }
            }
        }
        let lengths = text.each_ref().map(|field| field.len() as u32);
        let text = self.file.add(text)?;
        self.table.documents.push(Document { stamp, lengths, text });
        Ok(())
    }

    fn number_of_word(&mut self, hash: u64, word: &str) -> Option<u32> {
        if let Some(&known) = self.words.get(&hash) {
            return known;
        }
        let number = term(word).map(|term| self.number(&term));
        self.words.insert(hash, number);
        number
    }

    /// Common terms come early, and so get the numbers that take few bytes.
    fn number(&mut self, term: &str) -> u32 {
        *self.numbers.entry(term.into()).or_insert_with(|| {
            self.postings.push(Postings::default());
            self.postings.len() as u32 - 1
        })
    }
}
