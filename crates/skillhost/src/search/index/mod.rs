//! The index of the skills' words: segments, seen through one catalog's gate.
//!
//! Segments come from the catalog that this one extends (its base), then from the cache, and what
//! is still missing is indexed in memory. They may hold anything; only documents that are matched
//! to one of the catalog's usable skills count.

mod reader;
mod segment;
mod store;
mod terms;
mod writer;

use std::io;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use self::reader::{NOWHERE, Part, Reader};
use self::segment::{Document, Segment};
use self::store::Store;
use self::writer::Unreadable;
use crate::catalog::Catalog;
use crate::error::RankerError;
use crate::skill::Skill;
use crate::sync::lock;

/// Does `work` on the texts of the skills that `is_candidate` picks.
pub(super) fn with_texts<T>(
    catalog: &Catalog,
    is_candidate: fn(&Skill) -> bool,
    work: impl Fn(&Reader) -> Result<T, RankerError>,
) -> Result<T, RankerError> {
    let attempt =
        |is_wary| work(&Reader::new(&parts(catalog, is_wary)?, catalog.all(), is_candidate));
    // Damage shows only when its piece is read. Then everything is checked, and what fails is made again.
    attempt(false).or_else(|_| attempt(true))
}

/// A catalog's index, made by its first search while the others wait.
#[derive(Default)]
struct Lazy(Mutex<Option<Arc<[Part]>>>);

fn parts(catalog: &Catalog, is_wary: bool) -> io::Result<Arc<[Part]>> {
    let lazy = catalog.derived::<Lazy>();
    let mut made = lock(&lazy.0);
    match &*made {
        Some(parts) if !is_wary || parts.iter().all(|it| it.segment.is_whole()) => {
            Ok(Arc::clone(parts))
        }
        _ => Ok(Arc::clone(made.insert(assemble(catalog, is_wary)?.into()))),
    }
}

fn assemble(catalog: &Catalog, is_wary: bool) -> io::Result<Vec<Part>> {
    let skills = catalog.all();
    let usable = (0..).zip(skills).filter(|(_, skill)| skill.is_usable());
    let (mut parts, own) = match catalog.base() {
        Some(base) => borrow(base, usable, is_wary)?,
        None => (Vec::new(), usable.map(|(place, _)| place).collect()),
    };
    let mut missing = Missing::new(skills, &own);
    if let Some(store) = Store::of(catalog, is_wary).filter(|_| !own.is_empty()) {
        let mut stored = missing.claim(store.read());
        if missing.skills().into_iter().any(Skill::is_settled) {
            let mut all = Missing::new(skills, &own);
            // A cache that cannot be written to still serves what it holds.
            if let Ok(segments) = store.update(catalog, &all.skills()) {
                stored = all.claim(segments);
                missing = all;
            }
        }
        parts.extend(stored);
    }
    let segments = writer::index(&missing.skills(), Unreadable::KeepHeader, Segment::in_memory)?;
    parts.extend(missing.claim(segments));
    Ok(parts)
}

/// The base's parts as a catalog that extends it sees them, and the places of its own skills.
fn borrow<'a>(
    base: &Catalog,
    usable: impl Iterator<Item = (u32, &'a Skill)>,
    is_wary: bool,
) -> io::Result<(Vec<Part>, Vec<u32>)> {
    let identity = |skill: &Skill| skill.known.identity();
    let mut own: HashMap<_, _> = usable.map(|(place, skill)| (identity(skill), place)).collect();
    let mut translate = |in_base: &u32| {
        let skill = base.all().get(*in_base as usize);
        skill.and_then(|skill| own.remove(&identity(skill))).unwrap_or(NOWHERE)
    };
    let borrow = |part: &Part| Part {
        segment: Arc::clone(&part.segment),
        places: part.places.iter().map(&mut translate).collect(),
    };
    let borrowed = parts(base, is_wary)?.iter().map(borrow).collect();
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
        let mut place = |it: &Document| self.places.remove(&it.stamp).unwrap_or(NOWHERE);
        let part = |segment: Segment| Part {
            places: segment.documents().iter().map(&mut place).collect(),
            segment: segment.into(),
        };
        segments.into_iter().map(part).collect()
    }
}
