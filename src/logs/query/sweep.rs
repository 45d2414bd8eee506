//! Reading every chunk that a period may touch, on all cores.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::Query;
use crate::logs::files::{Chunk, LogFile, Reader};
use crate::model::Time;
use crate::scan::parallel;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Older,
    Newer,
}

/// The time beyond which, in the sweep's direction, nothing more is wanted. It may draw nearer as events are found.
type Horizon<'a> = dyn Fn() -> Option<Time> + Sync + 'a;

impl Query<'_> {
    /// Gives `each` a file's index and a chunk of it.
    pub(super) fn sweep_all(&self, each: &(dyn Fn(usize, &Chunk) + Sync)) {
        self.sweep(Direction::Newer, &|| None, each);
    }

    /// Chunks come roughly in `direction`, except from a compressed file, which is only read forward.
    pub(super) fn sweep(&self, direction: Direction, horizon: &Horizon, each: &(dyn Fn(usize, &Chunk) + Sync)) {
        let mut files: Vec<_> = self.files.iter().enumerate().collect();
        files.retain(|(_, file)| self.stream.is_none_or(|app| app.is_same(file.app)));
        if direction == Direction::Older {
            files.reverse();
        }
        parallel::filter_map(&files, self.job, |&(index, file)| {
            let swept = self.sweep_file(file, direction, horizon, &|chunk| each(index, chunk));
            swept.inspect_err(|error| self.job.warn_io(error, &file.path)).ok()
        });
    }

    fn sweep_file(
        &self,
        file: &LogFile,
        direction: Direction,
        horizon: &Horizon,
        each: &(dyn Fn(&Chunk) + Sync),
    ) -> io::Result<()> {
        let is_too_old = |reader: &mut Reader| {
            let since = horizon().filter(|_| direction == Direction::Older).max(self.period.since);
            since.map_or(Ok(false), |since| reader.ends_before(since))
        };
        let mut reader = file.reader(self.job)?;
        if file.is_compressed {
            for cell in file.cells() {
                let chunk = if is_too_old(&mut reader)? { None } else { reader.chunk(cell)? };
                let Some(chunk) = chunk else { break };
                each(&chunk);
            }
            return Ok(());
        }
        if is_too_old(&mut reader)? {
            return Ok(());
        }
        let is_in_order = reader.is_in_order()?;
        let cells = if is_in_order { reader.cells_in(self.period)? } else { file.cells() };
        let (count, taken) = (cells.end - cells.start, AtomicU64::new(0));
        let drain = |_| {
            let mut reader = file.reader(self.job)?;
            for step in std::iter::repeat_with(|| taken.fetch_add(1, Relaxed)).take_while(|step| *step < count) {
                let cell = if direction == Direction::Older { cells.end - 1 - step } else { cells.start + step };
                let is_past = match (horizon().filter(|_| is_in_order), direction) {
                    (None, _) => false,
                    (Some(time), Direction::Older) => reader.is_before(cell, time)?,
                    (Some(time), Direction::Newer) => reader.is_after(cell, time)?,
                };
                if is_past {
                    break;
                }
                reader.chunk(cell)?.iter().for_each(each);
            }
            Ok(())
        };
        (0..count.min(rayon::current_num_threads() as u64)).into_par_iter().try_for_each(drain)
    }
}
