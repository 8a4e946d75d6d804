//! Answers that are worked out once, however many threads ask.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Result;

pub(crate) struct Memo<T>(Mutex<HashMap<String, Arc<Mutex<Option<T>>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// Threads that ask for one key wait for the first. A failure is not remembered.
    pub(crate) fn get(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let slot = Arc::clone(lock(&self.0).entry(key.to_owned()).or_default());
        let mut slot = lock(&slot);
        match &*slot {
            Some(value) => Ok(value.clone()),
            None => Ok(slot.insert(make()?).clone()),
        }
    }

    pub(crate) fn forget(&self, key: &str) {
        lock(&self.0).remove(key);
    }
}

/// Nothing that this crate keeps behind a mutex can be left half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
