//! Cutting a file into chunks of whole events, which can be read in any order.
//!
//! A fixed grid divides the file into cells. A cell's chunk runs from the first event that starts in it to the first
//! that starts in a later one, so every read, from either end and on any thread, sees the same events.

use std::io;
use std::ops::Range;

use memchr::memchr;

use super::LogFile;
use crate::logs::formats::Clock;
use crate::scan::{Input, Job};

/// Small enough to stay in the processor's cache between the read and the search.
pub const CELL: u64 = 256 << 10;
/// What is read beyond a cell, in the hope that its last event ends there.
const STEP: u64 = 4 << 10;
const LINE_LIMIT: u64 = 4 << 20;
/// The most that one chunk spans.
const MOST_CELLS: u64 = LINE_LIMIT / CELL + 2;

pub struct Chunk<'a> {
    pub file: &'a LogFile<'a>,
    pub offset: u64,
    pub bytes: &'a [u8],
    pub(super) clock: &'a Clock,
}

/// A window on a file. In a compressed one it only moves forward.
pub struct Reader<'a> {
    pub(super) file: &'a LogFile<'a>,
    pub(super) clock: Clock,
    input: Input,
    job: &'a Job,
    buffer: Vec<u8>,
    /// The part of the file that is at the start of `buffer`.
    held: Range<u64>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(file: &'a LogFile<'a>, input: Input, job: &'a Job) -> Reader<'a> {
        Reader { file, clock: file.clock(), input, job, buffer: Vec::new(), held: 0..0 }
    }

    /// `None` past the end of the file. A chunk is empty if no event starts in its cell.
    pub fn chunk(&mut self, cell: u64) -> io::Result<Option<Chunk<'_>>> {
        let base = cell * CELL;
        self.read(base.saturating_sub(1)..base + CELL + STEP)?;
        if self.held.end <= base {
            return Ok(None);
        }
        let start = if cell == 0 { Some(0) } else { self.first_event(cell)? };
        let range = match start {
            Some(start) => start..self.chunk_end(cell)?,
            None => base..base,
        };
        Ok(Some(Chunk { file: self.file, offset: range.start, bytes: self.slice(range), clock: &self.clock }))
    }

    /// The cell to read from, so as not to miss the event at `offset`. It may be in the chunk of an earlier cell.
    pub fn cell_before(&mut self, offset: u64) -> io::Result<u64> {
        let (mut cell, earliest) = (offset / CELL, (offset / CELL).saturating_sub(MOST_CELLS));
        if self.file.is_compressed {
            return Ok(earliest);
        }
        while cell > earliest && self.chunk(cell)?.is_none_or(|it| it.bytes.is_empty() || it.offset >= offset) {
            cell -= 1;
        }
        Ok(cell)
    }

    /// Gives less at the end of the file.
    pub fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        while self.file.is_compressed && self.held.end < range.start {
            self.held.start = self.held.end;
            if !self.extend(range.start.min(self.held.end + CELL))? {
                return Ok(&[]);
            }
        }
        if self.held.contains(&range.start) {
            let kept = self.place(range.start)..self.place(self.held.end);
            self.buffer.copy_within(kept, 0);
            self.held.start = range.start;
        } else {
            self.held = range.start..range.start;
        }
        self.extend(range.end)?;
        Ok(self.slice(range))
    }

    fn chunk_end(&mut self, cell: u64) -> io::Result<u64> {
        let limit = cell + MOST_CELLS;
        for next in cell + 1..limit {
            if !self.extend(next * CELL + 1)? {
                return Ok(self.held.end);
            }
            if let Some(start) = self.first_event(next)? {
                return Ok(start);
            }
        }
        self.job.warn(format_args!("line cut: over the limit of {} MB", LINE_LIMIT >> 20), &self.file.path);
        Ok(self.held.end.min(limit * CELL))
    }

    /// The cell's first line with a time. A whole cell with none is cut at a line, so that no event grows without bound.
    fn first_event(&mut self, cell: u64) -> io::Result<Option<u64>> {
        let end = (cell + 1) * CELL;
        let (mut first_line, mut first_flush_line) = (None, None);
        let mut feed = self.line_feed(cell * CELL - 1..end - 1)?;
        while let Some(start) = feed.map(|feed| feed + 1).filter(|start| *start < end) {
            feed = self.line_feed(start..start + LINE_LIMIT)?;
            let line = self.file.layout.line(self.slice(start..feed.unwrap_or(start + LINE_LIMIT)), &self.clock);
            if line.is_landmark() {
                return Ok(Some(start));
            }
            first_line.get_or_insert(start);
            if line.text.first().is_some_and(|byte| !byte.is_ascii_whitespace()) {
                first_flush_line.get_or_insert(start);
            }
        }
        let is_whole = self.extend(end)?;
        Ok(first_flush_line.or(first_line).filter(|_| is_whole))
    }

    fn line_feed(&mut self, Range { mut start, end }: Range<u64>) -> io::Result<Option<u64>> {
        while start < end {
            if start >= self.held.end {
                self.extend(start + 4 * STEP)?;
            }
            let unseen = self.slice(start..end);
            match memchr(b'\n', unseen) {
                Some(at) => return Ok(Some(start + at as u64)),
                None if unseen.is_empty() => break,
                None => start += unseen.len() as u64,
            }
        }
        Ok(None)
    }

    /// Reads on to `end`, and says whether the file goes that far.
    fn extend(&mut self, end: u64) -> io::Result<bool> {
        let reach = if self.file.is_compressed { end } else { end.min(self.file.bytes) };
        while self.held.end < reach {
            if self.job.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let room = self.place(self.held.end)..self.place(reach);
            if self.buffer.len() < room.end {
                self.buffer.resize(room.end, 0);
            }
            match self.input.read_at(&mut self.buffer[room], self.held.end) {
                Ok(0) => break,
                Ok(read) => self.held.end += read as u64,
                // What comes before the cut in an archive is still good.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof && self.held.end > 0 => {
                    self.job.warn("the compressed file is cut short", &self.file.path);
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(self.held.end >= end)
    }

    fn slice(&self, range: Range<u64>) -> &[u8] {
        &self.buffer[self.place(range.start.min(self.held.end))..self.place(range.end.min(self.held.end))]
    }

    fn place(&self, offset: u64) -> usize {
        (offset - self.held.start) as usize
    }
}
