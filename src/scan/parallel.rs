//! Running one function over many items, in an order that the caller chooses.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::Job;

/// Threads take items from the front, which rayon's own splitting would not do. Results keep the items' order.
pub fn filter_map<'a, T: Sync, R: Send>(items: &'a [T], job: &Job, work: impl Fn(&'a T) -> Option<R> + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = |_| {
        let mut results = Vec::new();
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
