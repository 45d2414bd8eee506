//! Passing over the lines that a reader does not want. In a large file, several threads do it.

use std::io;
use std::ops::{ControlFlow, Range};

use memchr::memrchr;
use rayon::prelude::*;

use super::{Input, LINE_LIMIT, Line, Lines};
use crate::scan::parallel;

/// What one thread sifts at a time.
const CHUNK: u64 = 1 << 20;
const PARALLEL_FROM: u64 = 4 * CHUNK;
/// What one thread skims at a time.
const SKIMMED_CHUNK: u64 = 16 << 20;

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
type Sieve<'a> = dyn Fn(Line) -> Verdict + Sync + 'a;

impl Lines<'_> {
    /// Gives `each` the remaining lines that `sieve` keeps, in order, and returns the weight of those passed.
    pub fn sift(&mut self, sieve: &Sieve, each: &mut Each) -> io::Result<u64> {
        // Many reads stop early, so threads only join once this one has gone some way.
        let alone_until = self.offset + CHUNK;
        let mut weight = 0;
        while self.offset < alone_until || !self.is_worth_sharing() {
            let Some(line) = self.next_line()? else { return Ok(weight) };
            let verdict = sieve(line);
            if verdict.keep && each(line, weight).is_break() {
                return Ok(weight);
            }
            weight += verdict.weight;
        }
        self.sift_in_parallel(sieve, each, weight)
    }

    /// Whether `test` holds for any block of the remaining lines. It moves nothing on, and so can't rule out a
    /// compressed file. Nor does it rule out one with a line of over `longest` bytes.
    pub fn any_block(&mut self, longest: usize, test: &(dyn Fn(&[u8]) -> bool + Sync)) -> io::Result<bool> {
        // The first read tells the encoding.
        if self.offset == 0 {
            self.fill()?;
        }
        let (Input::Plain(file), Some(end)) = (&self.input, self.known_end()) else { return Ok(true) };
        let (path, job, size) = (self.path, self.job, self.size);
        // What has been read already is not read again.
        let held = &self.buffer[self.unread.clone()];
        let held = &held[..memrchr(b'\n', held).map_or(0, |at| at + 1)];
        let start = self.offset + held.len() as u64;
        let is_in = |chunk: Range<u64>| {
            let mut lines = Lines::over(Input::Plain(file.clone()), size, path, job);
            lines.enter(chunk)?;
            lines.expect_all();
            lines.any_block_left(longest.min(LINE_LIMIT), test)
        };
        if test(held) {
            return Ok(true);
        }
        let starts: Vec<u64> = (start..end).step_by(SKIMMED_CHUNK as usize).collect();
        if starts.len() < 2 {
            return if start < end { is_in(start..end) } else { Ok(false) };
        }
        let answers = starts.par_iter().map(|&start| is_in(start..end.min(start + SKIMMED_CHUNK)));
        answers.find_any(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
    }

    fn is_worth_sharing(&self) -> bool {
        self.known_end().is_some_and(|end| end > self.offset + PARALLEL_FROM) && parallel::has_idle_threads()
    }

    fn any_block_left(&mut self, longest: usize, test: &dyn Fn(&[u8]) -> bool) -> io::Result<bool> {
        let mut searched = 0;
        while self.offset < self.end {
            let is_last = self.fill()? == 0;
            let held = &self.buffer[self.unread.clone()];
            let whole =
                if is_last { held.len() } else { memrchr(b'\n', &held[searched..]).map_or(0, |at| searched + at + 1) };
            if held.len() > longest || test(&held[..whole]) {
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
        let mark = self.mark;
        let sift_chunk = |start: u64| {
            let mut lines = Lines::over(Input::Plain(file.clone()), size, path, job);
            lines.watch_for(mark);
            lines.keep(start, end, sieve)
        };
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
        self.expect_all();
        let mut kept = Kept::default();
        while let Some(line) = self.next_line()? {
            let verdict = sieve(line);
            if verdict.keep {
                let Line { offset, bytes, terminated, is_marked } = line;
                kept.lines.push((Line { offset, bytes: &[], terminated, is_marked }, bytes.len(), kept.weight));
                kept.bytes.extend_from_slice(line.bytes);
            }
            kept.weight += verdict.weight;
        }
        Ok(kept)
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
