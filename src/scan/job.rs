//! What the threads of one call share: whether to go on, and what could not be read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

type Problems = BTreeMap<String, BTreeMap<PathBuf, u64>>;

#[derive(Default)]
pub struct Job {
    cancelled: AtomicBool,
    bytes_read: AtomicU64,
    problems: Mutex<Problems>,
}

/// One cause, and how often it struck in each file.
pub struct Problem {
    pub cause: String,
    pub places: Vec<(PathBuf, u64)>,
}

impl Job {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }

    pub fn warn(&self, cause: impl ToString, path: &Path) {
        self.warn_times(cause, path, 1);
    }

    /// A call may read a file twice, so counts for one file replace each other and don't add up.
    pub fn warn_times(&self, cause: impl ToString, path: &Path, times: u64) {
        if times > 0 {
            let mut problems = self.lock();
            let count = problems.entry(cause.to_string()).or_default().entry(path.to_owned()).or_default();
            *count = times.max(*count);
        }
    }

    /// Agents delete and move files all the time, so one that has gone is no problem.
    pub fn warn_io(&self, error: &std::io::Error, path: &Path) {
        if error.kind() != std::io::ErrorKind::NotFound {
            self.warn(format_args!("could not be read: {error}"), path);
        }
    }

    /// Drops the warnings about a file that must not be named.
    pub fn forget(&self, path: &Path) {
        self.lock().retain(|_, places| {
            places.remove(path);
            !places.is_empty()
        });
    }

    pub fn problems(&self) -> Vec<Problem> {
        let problems = self.lock().clone();
        problems.into_iter().map(|(cause, places)| Problem { cause, places: places.into_iter().collect() }).collect()
    }

    /// For a caller that shows them itself.
    pub fn take_problems(&self) -> Vec<Problem> {
        let problems = self.problems();
        self.lock().clear();
        problems
    }

    pub fn count_read(&self, bytes: usize) {
        self.bytes_read.fetch_add(bytes as u64, Relaxed);
    }

    fn lock(&self) -> MutexGuard<'_, Problems> {
        super::parallel::lock(&self.problems)
    }
}
