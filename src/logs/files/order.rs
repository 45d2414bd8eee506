//! Skipping the parts of a file that lie outside a period, since a log is written in order of time, or nearly.

use std::io;
use std::ops::Range;

use super::{CELL, LogFile, Reader};
use crate::model::{Period, Time};

/// Writers that share a file flush in turns, so events may be this many cells out of order.
const MARGIN: u64 = 4;
/// How many places are looked at before a file is taken to be in order.
const PROBES: u64 = 32;
const PROBE_BYTES: u64 = 4 << 10;
/// How far a file's clock may be behind its writer's.
const CLOCK_SKEW: i64 = 5 * Time::MINUTE;

impl LogFile<'_> {
    /// Unknown for a compressed file.
    pub fn cells(&self) -> Range<u64> {
        0..if self.is_compressed { u64::MAX } else { self.bytes.div_ceil(CELL) }
    }
}

impl Reader<'_> {
    /// Whether the file was finished before `time`. Its date is believed unless its events contradict it.
    pub fn ends_before(&mut self, time: Time) -> io::Result<bool> {
        let latest = self.file.modified.plus(CLOCK_SKEW);
        if latest >= time || self.file.first_time.is_some_and(|first| first > latest) {
            return Ok(false);
        }
        let last_probe = self.file.bytes.saturating_sub(PROBE_BYTES);
        Ok(self.file.is_compressed || self.times_at(last_probe)?.is_none_or(|(_, last)| last <= latest))
    }

    /// False too for a file that is compressed, or too small for skipping to pay.
    pub fn is_in_order(&mut self) -> io::Result<bool> {
        let cells = self.file.cells();
        if self.file.is_compressed || cells.end <= 2 * MARGIN {
            return Ok(false);
        }
        let offsets = cells.clone().step_by((cells.end / PROBES).max(MARGIN) as usize).map(|cell| cell * CELL);
        let mut reached = Time(i64::MIN);
        for offset in offsets.chain([self.file.bytes - PROBE_BYTES]) {
            if let Some((earliest, latest)) = self.times_at(offset)? {
                if latest < reached {
                    return Ok(false);
                }
                reached = earliest;
            }
        }
        Ok(true)
    }

    /// The cells that may hold events of the period, in a file that is in order.
    pub fn cells_in(&mut self, period: Period) -> io::Result<Range<u64>> {
        let mut cells = self.file.cells();
        if let Some(since) = period.since {
            cells.start = bisect(cells.clone(), |cell| self.is_before(cell, since))?;
        }
        if let Some(until) = period.until {
            cells.end = bisect(cells.clone(), |cell| Ok(!self.is_after(cell, until)?))?;
        }
        Ok(cells)
    }

    /// Whether this cell and all before it are certainly earlier than `time`.
    pub fn is_before(&mut self, cell: u64, time: Time) -> io::Result<bool> {
        Ok(self.times_at((cell + 1 + MARGIN) * CELL)?.is_some_and(|(_, latest)| latest < time))
    }

    /// Whether this cell and all after it are certainly later than `time`.
    pub fn is_after(&mut self, cell: u64, time: Time) -> io::Result<bool> {
        let Some(earlier) = cell.checked_sub(MARGIN) else { return Ok(false) };
        Ok(self.times_at(earlier * CELL)?.is_some_and(|(earliest, _)| earliest > time))
    }

    /// The earliest and latest of a few events. One event's wrong clock then misleads no search.
    fn times_at(&mut self, offset: u64) -> io::Result<Option<(Time, Time)>> {
        let (layout, clock) = (self.file.layout, self.file.clock());
        for length in [PROBE_BYTES, CELL] {
            let lines = self.read(offset..offset + length)?.split_inclusive(|byte| *byte == b'\n').skip(1);
            let whole = lines.filter(|raw| raw.ends_with(b"\n"));
            let lines = whole.map(|raw| layout.line(raw, &clock));
            let times: Vec<_> = lines.filter_map(|line| Some((line.head.time?, line.repeats_after))).collect();
            if times.len() > 2 || length == CELL {
                let latest = times.iter().map(|(time, repeats_after)| time.plus(*repeats_after)).max();
                return Ok(times.iter().map(|(time, _)| *time).min().zip(latest));
            }
        }
        Ok(None)
    }
}

/// The first cell for which `holds` is false.
fn bisect(mut cells: Range<u64>, mut holds: impl FnMut(u64) -> io::Result<bool>) -> io::Result<u64> {
    while !cells.is_empty() {
        let middle = cells.start.midpoint(cells.end);
        cells = if holds(middle)? { middle + 1..cells.end } else { cells.start..middle };
    }
    Ok(cells.start)
}
