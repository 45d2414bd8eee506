//! Reading single events again, by place or by id.

use std::io;

use anyhow::{Context, Result};

use super::{Place, Query};
use crate::logs::files::{CELL, Event, LogFile};
use crate::logs::{App, Level, Record};
use crate::scan::parallel;

/// An event as it is shown.
pub struct Found<'a> {
    /// The file's fingerprint, the offset and a check, in hexadecimal.
    pub id: String,
    pub app: &'a App,
    pub place: Place,
    pub level: Level,
    pub record: Record,
}

impl<'a> Query<'a> {
    /// Keeps the order of `places`. An event may be huge, so each goes to `describe` as soon as it is read.
    pub fn fetch<R: Send>(&self, places: &[Place], describe: impl Fn(Found<'a>) -> R + Sync) -> Vec<R> {
        let mut wanted: Vec<_> = places.iter().enumerate().collect();
        wanted.sort_by_key(|(_, place)| (place.file, place.offset));
        let by_file: Vec<_> = wanted.chunk_by(|(_, a), (_, b)| a.file == b.file).collect();
        let fetched = parallel::filter_map(&by_file, self.job, |wanted| {
            let (file, mut rows) = (&self.files[wanted[0].1.file], Vec::new());
            let offsets: Vec<_> = wanted.iter().map(|(_, place)| place.offset).collect();
            let read = self.read_at(file, &offsets, &mut |index, event| {
                let (rank, &place) = wanted[index];
                let id = format!("{:08x}-{:x}-{:04x}", file.fingerprint, event.offset, event.check());
                let record = event.record(self.scrub);
                rows.push((rank, describe(Found { id, app: file.app, place, level: event.level, record })));
            });
            read.unwrap_or_else(|error| self.job.warn_io(&error, &file.path));
            Some(rows)
        });
        let mut rows: Vec<_> = fetched.into_iter().flatten().collect();
        rows.sort_by_key(|(rank, _)| *rank);
        rows.into_iter().map(|(_, row)| row).collect()
    }

    /// `argument` is what the caller calls the id.
    pub fn locate(&self, argument: &str, id: &str) -> Result<Place> {
        let numbers: Option<Vec<_>> = id.trim().split('-').map(|part| u64::from_str_radix(part, 16).ok()).collect();
        let [fingerprint, offset, check] = numbers
            .and_then(|numbers| <[u64; 3]>::try_from(numbers).ok())
            .filter(|[_, offset, _]| *offset < 1 << 60)
            .with_context(|| format!("`{argument}` must be the event_id of a row, such as 5d41402a-1f3c-9b07"))?;
        let mut place = None;
        for (index, file) in self.files.iter().enumerate().filter(|(_, it)| u64::from(it.fingerprint) == fingerprint) {
            let read = self.read_at(file, &[offset], &mut |_, event| {
                place = place.or((u64::from(event.check()) == check).then(|| Place::of(event, index)));
            });
            read.unwrap_or_else(|error| self.job.warn_io(&error, &file.path));
        }
        place.with_context(|| {
            format!("`{argument}`: no event has the id {id}. It is another app's, or its file is gone. Search again")
        })
    }

    /// Gives `each` the events at `offsets`, which must ascend, each with its index among them.
    fn read_at(&self, file: &LogFile, offsets: &[u64], each: &mut dyn FnMut(usize, &Event)) -> io::Result<()> {
        let mut reader = file.reader(self.job)?;
        let mut unread = 0;
        for offsets_in_cell in offsets.chunk_by(|a, b| a / CELL == b / CELL) {
            let last = offsets_in_cell[0] / CELL;
            for cell in unread.max(reader.cell_before(offsets_in_cell[0])?)..=last {
                let Some(chunk) = reader.chunk(cell)? else { break };
                let range = chunk.offset..chunk.offset + chunk.bytes.len() as u64;
                if offsets.iter().any(|offset| range.contains(offset)) {
                    for event in chunk.events() {
                        offsets.binary_search(&event.offset).into_iter().for_each(|index| each(index, &event));
                    }
                }
            }
            unread = last + 1;
        }
        Ok(())
    }
}
