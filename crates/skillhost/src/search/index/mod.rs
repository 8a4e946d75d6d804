//! The index of the skills' words: tantivy's segments, seen through one catalog's gate.
//!
//! Segments come from the catalog that this one extends (its base), then from the cache, and what
//! is still missing is indexed in memory. They may hold anything; only documents that are matched
//! to one of the catalog's usable skills count.

mod reader;
mod segment;
mod store;
mod terms;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use self::reader::Reader;
use self::segment::{Part, Segment};
use self::store::Store;
use crate::catalog::Catalog;
use crate::error::RankerError;
use crate::skill::Skill;

/// The texts of the skills that `is_candidate` picks.
pub(super) fn texts(
    catalog: &Catalog,
    is_candidate: fn(&Skill) -> bool,
) -> Result<Reader<'_>, RankerError> {
    let candidates = catalog.all().iter().filter(|skill| is_candidate(skill));
    let descriptions = candidates.map(Skill::description).collect();
    let is_candidate: Vec<_> = catalog.all().iter().map(is_candidate).collect();
    Ok(Reader::new(&parts(catalog)?, &is_candidate, descriptions)?)
}

/// A catalog's index, made by its first search while the others wait.
#[derive(Default)]
struct Lazy(Mutex<Option<Arc<[Part]>>>);

/// The place of a document that is none of the catalog's usable skills.
const NOWHERE: u32 = u32::MAX;

fn parts(catalog: &Catalog) -> tantivy::Result<Arc<[Part]>> {
    let lazy = catalog.derived::<Lazy>();
    let mut made = lazy.0.lock().unwrap_or_else(PoisonError::into_inner);
    match &*made {
        Some(parts) => Ok(Arc::clone(parts)),
        None => Ok(Arc::clone(made.insert(assemble(catalog)?.into()))),
    }
}

fn assemble(catalog: &Catalog) -> tantivy::Result<Vec<Part>> {
    let skills = catalog.all();
    let usable = (0..).zip(skills).filter(|(_, skill)| skill.is_usable());
    let (mut parts, own) = match catalog.base() {
        Some(base) => borrow(base, usable)?,
        None => (Vec::new(), usable.map(|(place, _)| place).collect()),
    };
    let mut missing = Missing::new(skills, &own);
    if let Some(store) = Store::of(catalog).filter(|_| !own.is_empty()) {
        let mut stored = missing.claim(store.read().unwrap_or_default());
        if !missing.places.is_empty() {
            let mut all = Missing::new(skills, &own);
            // A cache that cannot be written to still serves what it holds.
            if let Ok(segments) = store.update(catalog, &all.skills()) {
                stored = all.claim(segments);
                missing = all;
            }
        }
        parts.extend(stored);
    }
    if !missing.places.is_empty() {
        let segments = segment::in_memory(&missing.skills())?;
        parts.extend(missing.claim(segments));
    }
    Ok(parts)
}

/// The base's parts as a catalog that extends it sees them, and the places of its own skills.
fn borrow<'a>(
    base: &Catalog,
    usable: impl Iterator<Item = (u32, &'a Skill)>,
) -> tantivy::Result<(Vec<Part>, Vec<u32>)> {
    let identity = |skill: &Skill| Arc::as_ptr(skill.descriptor());
    let mut own: HashMap<_, _> = usable.map(|(place, skill)| (identity(skill), place)).collect();
    let mut translate = |in_base: &u32| {
        let skill = base.all().get(*in_base as usize);
        skill.and_then(|skill| own.remove(&identity(skill))).unwrap_or(NOWHERE)
    };
    let borrow = |part: &Part| Part {
        segment: part.segment.clone(),
        places: part.places.iter().map(&mut translate).collect(),
    };
    let borrowed = parts(base)?.iter().map(borrow).collect();
    Ok((borrowed, own.into_values().collect()))
}

/// The skills that have no document yet.
struct Missing<'a> {
    all: &'a [Skill],
    /// By stamp.
    places: HashMap<u64, u32>,
}

impl<'a> Missing<'a> {
    fn new(all: &'a [Skill], places: &[u32]) -> Self {
        Self { all, places: places.iter().map(|&at| (all[at as usize].stamp(), at)).collect() }
    }

    fn skills(&self) -> Vec<&'a Skill> {
        let mut places: Vec<_> = self.places.values().collect();
        places.sort_unstable();
        places.into_iter().map(|&place| &self.all[place as usize]).collect()
    }

    /// Matches the segments' documents to missing skills, which are then missing no more.
    fn claim(&mut self, segments: Vec<Segment>) -> Vec<Part> {
        let mut place = |stamp: &Option<u64>| {
            stamp.and_then(|stamp| self.places.remove(&stamp)).unwrap_or(NOWHERE)
        };
        let part = |segment: Segment| Part {
            places: segment.stamps.iter().map(&mut place).collect(),
            segment,
        };
        segments.into_iter().map(part).collect()
    }
}
