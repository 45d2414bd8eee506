//! The lines of a file, through one reused buffer. A large file is sifted by several threads.

use std::cell::RefCell;
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use memchr::{memchr, memrchr};
use rayon::prelude::*;

use super::Job;
use super::input::Input;

const LINE_LIMIT: usize = 128 << 20;
/// Small enough to stay in the processor's cache between the read and the search.
const BLOCK: usize = 128 << 10;
/// Many reads want only a file's first or last lines, so blocks start small and grow.
const FIRST_BLOCK: usize = 8 << 10;
/// What one thread sifts at a time.
const CHUNK: u64 = 1 << 20;
const PARALLEL_FROM: u64 = 8 * CHUNK;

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
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub offset: u64,
    /// Without the line feed.
    pub bytes: &'a [u8],
    /// False for a last line with no line feed, which its writer may not have finished.
    pub terminated: bool,
}

/// A sieve's answer. Weights are added up over all lines, kept or not.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub keep: bool,
    pub weight: u64,
}

/// The lines that a thread kept from its chunk.
#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    /// Each without its bytes, with its length and the weight before it.
    lines: Vec<(Line<'static>, usize, u64)>,
    weight: u64,
}

/// Takes a line, and the weight of those passed before it.
type Each<'a> = dyn FnMut(Line, u64) -> ControlFlow<()> + 'a;
type Sieve<'a> = dyn Fn(&[u8]) -> Verdict + Sync + 'a;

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
        let mut searched = 0;
        while self.offset < self.end {
            if let Some(found) = memchr(b'\n', &self.buffer[self.unread.start + searched..self.unread.end]) {
                return Ok(Some(self.take(searched + found, true)));
            }
            searched = self.unread.len();
            if searched > LINE_LIMIT {
                self.job.warn(format_args!("line skipped: over the limit of {} MB", LINE_LIMIT >> 20), self.path);
                self.skip_line()?;
                searched = 0;
            } else if self.fill()? == 0 {
                return Ok((searched > 0).then(|| self.take(searched, false)));
            }
        }
        Ok(None)
    }

    /// Gives `each` the remaining lines that `sieve` keeps, in order, and returns the weight of those passed.
    pub fn sift(&mut self, sieve: &Sieve, each: &mut Each) -> io::Result<u64> {
        // Many reads stop early, so threads only join once this one has gone some way.
        let alone_until = self.offset + CHUNK;
        let is_large = self.known_end().is_some_and(|end| end > self.offset + PARALLEL_FROM);
        let mut weight = 0;
        while !is_large || self.offset < alone_until {
            let Some(line) = self.next_line()? else { return Ok(weight) };
            let verdict = sieve(line.bytes);
            if verdict.keep && each(line, weight).is_break() {
                return Ok(weight);
            }
            weight += verdict.weight;
        }
        self.sift_in_parallel(sieve, each, weight)
    }

    /// Whether `test` holds for any block of the remaining lines. It moves nothing on, and so can't rule out a
    /// compressed file.
    pub fn any_block(&self, test: &(dyn Fn(&[u8]) -> bool + Sync)) -> io::Result<bool> {
        let (Input::Plain(file), Some(end)) = (&self.input, self.known_end()) else { return Ok(true) };
        let (path, job, size) = (self.path, self.job, self.size);
        // What has been read already is not read again.
        let held = &self.buffer[self.unread.clone()];
        let held = &held[..memrchr(b'\n', held).map_or(0, |at| at + 1)];
        let start = self.offset + held.len() as u64;
        let is_in = |chunk: Range<u64>| {
            let mut lines = Lines::over(Input::Plain(file.clone()), size, path, job);
            lines.enter(chunk)?;
            lines.block = BLOCK;
            lines.any_block_left(test)
        };
        if test(held) {
            return Ok(true);
        }
        if end <= start + PARALLEL_FROM {
            return if start < end { is_in(start..end) } else { Ok(false) };
        }
        let starts: Vec<u64> = (start..end).step_by(PARALLEL_FROM as usize / 2).collect();
        let answers = starts.par_iter().map(|&start| is_in(start..end.min(start + PARALLEL_FROM / 2)));
        answers.find_any(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
    }

    fn any_block_left(&mut self, test: &dyn Fn(&[u8]) -> bool) -> io::Result<bool> {
        let mut searched = 0;
        while self.offset < self.end {
            let is_last = self.fill()? == 0;
            let held = &self.buffer[self.unread.clone()];
            let whole =
                if is_last { held.len() } else { memrchr(b'\n', &held[searched..]).map_or(0, |at| searched + at + 1) };
            if held.len() > LINE_LIMIT || test(&held[..whole]) {
                return Ok(true);
            }
            if is_last {
                break;
            }
            self.advance(whole);
            searched = self.unread.len();
        }
        Ok(false)
    }

    /// Keeps to the lines that start in `chunk`.
    fn enter(&mut self, chunk: Range<u64>) -> io::Result<()> {
        self.jump(chunk.start.saturating_sub(1));
        self.stop_at(chunk.end);
        if chunk.start > 0 { self.skip_line() } else { Ok(()) }
    }

    fn sift_in_parallel(&mut self, sieve: &Sieve, each: &mut Each, mut weight: u64) -> io::Result<u64> {
        let Input::Plain(file) = &self.input else { return Ok(0) };
        let (path, job, size, end) = (self.path, self.job, self.size, self.size.min(self.end));
        let sift_chunk = |start: u64| Lines::over(Input::Plain(file.clone()), size, path, job).keep(start, end, sieve);
        let starts: Vec<u64> = (self.offset..end).step_by(CHUNK as usize).collect();
        let mut ready = Vec::<Kept>::new();
        // One wave of chunks is decoded here while other threads sift the next.
        for wave in starts.chunks(rayon::current_num_threads() * 2).chain([&[][..]]) {
            let mut next = Ok(Vec::new());
            let flow = rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = wave.par_iter().map(|&start| sift_chunk(start)).collect());
                ready.iter().try_for_each(|kept| {
                    kept.lines().try_for_each(|(line, before)| each(line, weight + before))?;
                    weight += kept.weight;
                    ControlFlow::Continue(())
                })
            });
            if flow.is_break() || job.is_cancelled() {
                break;
            }
            ready = next?;
        }
        self.jump(end);
        Ok(weight)
    }

    /// Sifts the lines that start in the chunk at `start`.
    fn keep(mut self, start: u64, end: u64, sieve: &Sieve) -> io::Result<Kept> {
        self.enter(start..end.min(start + CHUNK))?;
        let mut kept = Kept::default();
        while let Some(line) = self.next_line()? {
            let verdict = sieve(line.bytes);
            if verdict.keep {
                kept.lines.push((
                    Line { offset: line.offset, bytes: &[], terminated: line.terminated },
                    line.bytes.len(),
                    kept.weight,
                ));
                kept.bytes.extend_from_slice(line.bytes);
            }
            kept.weight += verdict.weight;
        }
        Ok(kept)
    }

    fn over(input: Input, size: u64, path: &'a Path, job: &'a Job) -> Lines<'a> {
        let buffer = SPARE_BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_default();
        Lines { path, job, input, size, buffer, unread: 0..0, offset: 0, end: u64::MAX, block: FIRST_BLOCK }
    }

    fn jump(&mut self, offset: u64) {
        (self.offset, self.unread, self.block) = (offset, 0..0, FIRST_BLOCK);
    }

    fn advance(&mut self, bytes: usize) {
        self.unread.start += bytes;
        self.offset += bytes as u64;
    }

    fn take(&mut self, length: usize, terminated: bool) -> Line<'_> {
        let (start, offset) = (self.unread.start, self.offset);
        self.advance(length + usize::from(terminated));
        let bytes = &self.buffer[start..start + length];
        Line { offset, bytes: bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes), terminated }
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
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..held;
        }
        if self.buffer.len() < held + self.block {
            self.buffer.resize(held + self.block, 0);
        }
        let read = self.input.read_at(&mut self.buffer[held..held + self.block], position)?;
        // PowerShell saves text as UTF-16, in which a line feed is not one byte.
        if position == 0 && read > 1 && self.buffer.starts_with(b"\xFF\xFE") && self.known_end().is_some() {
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
        // One giant line must not stay in a long-running server's memory.
        if self.buffer.capacity() <= 32 * BLOCK {
            SPARE_BUFFERS.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.buffer)));
        }
    }
}

impl Kept {
    fn lines(&self) -> impl Iterator<Item = (Line<'_>, u64)> {
        let mut rest = &self.bytes[..];
        self.lines.iter().filter_map(move |(line, length, before)| {
            Some((Line { bytes: rest.split_off(..*length)?, ..*line }, *before))
        })
    }
}
