//! The lines of a file, through one reused buffer.

mod sift;

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::path::Path;

use memchr::{memchr, memrchr};
pub use sift::Verdict;

use super::input::Input;
use super::{Job, Pair, probe};

const LINE_LIMIT: usize = 128 << 20;
/// Small enough to stay in the processor's cache between the read and the search.
const BLOCK: usize = 256 << 10;
/// Many reads want only a file's first or last lines, so blocks start small and grow.
const FIRST_BLOCK: usize = 8 << 10;
/// The kernel copies a tenth faster when a byte has the same place in a cache line on both sides.
const CACHE_LINE: usize = 64;
/// What a thread keeps for reuse. Giant lines must not stay in a long-running server's memory.
const SPARE_LIMIT: usize = 4 << 20;

thread_local! {
    static SPARE_BUFFERS: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

pub struct Lines<'a> {
    path: &'a Path,
    job: &'a Job,
    input: Input,
    /// The size on disk when the file was opened.
    size: u64,
    buffer: Vec<u8>,
    /// The part of `buffer` that has been read and not yet given out.
    unread: Range<usize>,
    /// Where `unread` starts in the file.
    offset: u64,
    /// Lines that start here or later are left out.
    end: u64,
    block: usize,
    mark: Option<Pair>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub offset: u64,
    /// Without the line feed.
    pub bytes: &'a [u8],
    /// False for a last line with no line feed, which its writer may not have finished.
    pub terminated: bool,
    /// Whether it has the pair that `Lines::watch_for` named, other than at its start.
    pub is_marked: bool,
}

impl<'a> Line<'a> {
    pub fn whole(offset: u64, bytes: &'a [u8]) -> Line<'a> {
        Line { offset, bytes, terminated: true, is_marked: false }
    }
}

impl<'a> Lines<'a> {
    pub fn open(path: &'a Path, job: &'a Job) -> io::Result<Lines<'a>> {
        let (input, size) = Input::open(path)?;
        Ok(Lines::over(input, size, path, job))
    }

    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// Where the next line starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Where the lines end, if that is known without reading them.
    pub fn known_end(&self) -> Option<u64> {
        matches!(self.input, Input::Plain(_)).then(|| self.size.min(self.end))
    }

    pub fn stop_at(&mut self, end: u64) {
        self.end = end;
    }

    /// The lines will probably be read to the end.
    pub fn expect_all(&mut self) {
        self.block = BLOCK;
    }

    /// Has `mark` looked for in the same pass as the line feeds.
    pub fn watch_for(&mut self, mark: Option<Pair>) {
        self.mark = mark;
    }

    /// Moves on to the line that holds the byte at `target`. It never moves back, and a compressed file stays put.
    pub fn skip_to(&mut self, target: u64) -> io::Result<()> {
        let Some(mut cursor) = self.known_end().map(|end| end.min(target)) else { return Ok(()) };
        let mut window = [0; 4096];
        while cursor > self.offset {
            let start = cursor.saturating_sub(window.len() as u64).max(self.offset);
            let filled = self.input.read_at(&mut window[..(cursor - start) as usize], start)?;
            if let Some(newline) = memrchr(b'\n', &window[..filled]) {
                self.jump(start + newline as u64 + 1);
                break;
            }
            cursor = start;
        }
        Ok(())
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        let (mut searched, mut is_marked) = (0, false);
        while self.offset < self.end {
            if let Some(length) = self.line_feed(searched, &mut is_marked) {
                return Ok(Some(self.take(length, true, is_marked)));
            }
            searched = self.unread.len();
            if searched > LINE_LIMIT {
                self.job.warn(format_args!("line skipped: over the limit of {} MB", LINE_LIMIT >> 20), self.path);
                self.skip_line()?;
                searched = 0;
            } else if self.fill()? == 0 {
                return Ok((searched > 0).then(|| self.take(searched, false, is_marked)));
            }
        }
        Ok(None)
    }

    /// For a file that is one long document: moves past `used` bytes, and gives the rest of what has been read with at
    /// least as much again after it. `None` at the end.
    pub fn next_stretch(&mut self, used: usize) -> io::Result<Option<&[u8]>> {
        self.advance(used);
        let held = self.unread.len();
        if held >= LINE_LIMIT {
            return Err(io::Error::other(format!("a record is over the limit of {} MB", LINE_LIMIT >> 20)));
        }
        while self.fill()? > 0 && self.unread.len() < LINE_LIMIT.min(2 * held) {}
        Ok((self.unread.len() > held).then(|| &self.buffer[self.unread.clone()]))
    }

    fn over(input: Input, size: u64, path: &'a Path, job: &'a Job) -> Lines<'a> {
        let buffer = SPARE_BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_default();
        Lines { path, job, input, size, buffer, unread: 0..0, offset: 0, end: u64::MAX, block: FIRST_BLOCK, mark: None }
    }

    /// Its place among the unread bytes, of which the first `searched` have none.
    fn line_feed(&self, searched: usize, is_marked: &mut bool) -> Option<usize> {
        // A mark may have been cut in two by the end of the last read.
        let from = searched.saturating_sub(probe::REACH).max(1);
        let (first, text) = self.buffer[self.unread.clone()].split_at_checked(from)?;
        let mark = match self.mark {
            _ if first[0] == b'\n' => return Some(0),
            None => return probe::find(b'\n', text, |_| true).map(|at| from + at),
            Some(mark) => mark,
        };
        let ends_line = |at: usize| {
            *is_marked |= text[at] != b'\n';
            text[at] == b'\n'
        };
        probe::find((b'\n', mark), text, ends_line).map(|at| from + at)
    }

    fn jump(&mut self, offset: u64) {
        (self.offset, self.unread, self.block) = (offset, 0..0, FIRST_BLOCK);
    }

    fn advance(&mut self, bytes: usize) {
        self.unread.start += bytes;
        self.offset += bytes as u64;
    }

    fn take(&mut self, length: usize, terminated: bool, is_marked: bool) -> Line<'_> {
        let (start, offset) = (self.unread.start, self.offset);
        self.advance(length + usize::from(terminated));
        let bytes = &self.buffer[start..start + length];
        Line { offset, bytes: bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes), terminated, is_marked }
    }

    /// Drops the rest of the current line without holding it.
    fn skip_line(&mut self) -> io::Result<()> {
        while self.offset < self.end {
            let newline = memchr(b'\n', &self.buffer[self.unread.clone()]);
            self.advance(newline.map_or(self.unread.len(), |at| at + 1));
            if newline.is_some() || self.fill()? == 0 {
                break;
            }
        }
        Ok(())
    }

    fn fill(&mut self) -> io::Result<usize> {
        let held = self.unread.len();
        let position = self.offset + held as u64;
        if self.job.is_cancelled() {
            self.end = 0;
            self.unread = 0..0;
            return Err(io::ErrorKind::Interrupted.into());
        }
        // What is appended during the read waits for the next call, so a busy writer cannot keep this one going.
        if matches!(self.input, Input::Plain(_)) && position >= self.size {
            return Ok(0);
        }
        // Little is read past the last line that is wanted.
        let block = (self.block as u64).min(self.end.abs_diff(position).saturating_add(FIRST_BLOCK as u64)) as usize;
        if self.buffer.len() < CACHE_LINE + held + block {
            self.buffer.resize(CACHE_LINE + held + block, 0);
        }
        let start = (self.offset as usize).wrapping_sub(self.buffer.as_ptr().addr()) % CACHE_LINE;
        if self.unread.start != start {
            self.buffer.copy_within(self.unread.clone(), start);
            self.unread = start..start + held;
        }
        let read = self.input.read_at(&mut self.buffer[self.unread.end..][..block], position)?;
        // PowerShell saves text as UTF-16, in which a line feed is not one byte.
        if position == 0 && read > 1 && self.buffer[start..].starts_with(b"\xFF\xFE") && self.known_end().is_some() {
            self.input =
                Input::Compressed { stream: Box::new(io::Cursor::new(super::read_text(self.path)?)), limit: u64::MAX };
            return self.fill();
        }
        self.job.count_read(read);
        self.unread.end += read;
        self.block = BLOCK.min(2 * self.block);
        Ok(read)
    }
}

impl Drop for Lines<'_> {
    fn drop(&mut self) {
        SPARE_BUFFERS.with_borrow_mut(|spare| {
            if spare.iter().chain([&self.buffer]).map(Vec::capacity).sum::<usize>() <= SPARE_LIMIT {
                spare.push(std::mem::take(&mut self.buffer));
            }
        });
    }
}
