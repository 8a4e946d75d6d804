//! Renders an index once for all the conversations that share a catalog.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Index, Style};
use crate::Catalog;

/// A host has a few sets of options; one that makes them up for each request must not leak.
const MOST_KEPT: usize = 16;

/// It lives in the catalog, which never changes, so other content means another cache.
#[derive(Default)]
pub(crate) struct IndexCache(Mutex<VecDeque<Kept>>);

struct Kept {
    style: Style,
    always: Vec<String>,
    index: Arc<Index>,
}

impl Index {
    /// The index of every visible skill but those in `always`.
    pub(in crate::conversation) fn cached(
        catalog: &Catalog,
        style: &Style,
        always: Vec<String>,
    ) -> Arc<Self> {
        let mut all = catalog.0.indexes.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.iter().position(|kept| kept.style == *style && kept.always == always);
        let kept = known.and_then(|position| all.remove(position)).unwrap_or_else(|| Kept {
            index: Self::of_catalog(catalog, style, &always).into(),
            style: style.clone(),
            always,
        });
        let index = Arc::clone(&kept.index);
        all.push_front(kept);
        all.truncate(MOST_KEPT);
        index
    }
}
