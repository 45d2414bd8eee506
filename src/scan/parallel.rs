//! Running one function over many items, in an order that the caller chooses.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::Job;

/// How many threads are working through items.
static BUSY: AtomicUsize = AtomicUsize::new(0);

struct Busy;

/// Threads take items from the front, which rayon's own splitting would not do. Results keep the items' order.
pub fn filter_map<'a, T: Sync, R: Send>(items: &'a [T], job: &Job, work: impl Fn(&'a T) -> Option<R> + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = |_| {
        let (_busy, mut results) = (Busy::new(), Vec::new());
        while !job.is_cancelled() {
            let index = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(index) else { break };
            results.extend(work(item).map(|result| (index, result)));
        }
        results
    };
    let workers = rayon::current_num_threads().min(items.len());
    let mut results: Vec<_> = (0..workers).into_par_iter().flat_map_iter(drain).collect();
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Sharing out the work on one item has a cost, which only pays when some thread has no item of its own.
pub fn has_idle_threads() -> bool {
    BUSY.load(Relaxed).max(1) < rayon::current_num_threads()
}

/// A panic on another thread is reported there, and does not also stop this one.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Busy {
    fn new() -> Busy {
        BUSY.fetch_add(1, Relaxed);
        Busy
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, Relaxed);
    }
}
