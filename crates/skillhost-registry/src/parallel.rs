//! Many fetches at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, panic, thread};

/// Fetches mostly wait, so there are far more of them at once than there are cores.
const PARALLEL_FETCHES: usize = 24;

/// Runs `work` on many items at once, and returns the results in the items' order.
pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claim = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            items.get(index).map(|item| (index, work(item)))
        };
        iter::from_fn(claim).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // Where the system grants fewer threads, those that there are do the rest.
        let helpers: Vec<_> = (1..items.len().min(PARALLEL_FETCHES))
            .map_while(|_| thread::Builder::new().spawn_scoped(scope, worker).ok())
            .collect();
        let mut results = worker();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
