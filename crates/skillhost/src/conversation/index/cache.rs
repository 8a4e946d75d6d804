//! Keeps the few values that were asked for last.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::sync::lock;

/// A host has a few sets of options. One that makes up new ones for each request must not fill
/// its memory.
const MOST_KEPT: usize = 16;

pub(super) struct Cache<K, V>(Mutex<VecDeque<(K, Arc<V>)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V> Cache<K, V> {
    /// The value for `key`. While it is being made, other threads wait and do not make it again.
    pub(super) fn get(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        let mut all = lock(&self.0);
        let position = all.iter().position(|(known, _)| *known == key);
        let value = match position.and_then(|position| all.remove(position)) {
            Some((_, value)) => value,
            None => Arc::new(make(&key)),
        };
        all.push_front((key, Arc::clone(&value)));
        all.truncate(MOST_KEPT);
        value
    }
}
