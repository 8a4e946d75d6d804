//! Locking without a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic cannot leave any value of this crate half-written, so a poisoned lock is still good.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
