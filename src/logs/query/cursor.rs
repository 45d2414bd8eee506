//! How far each file has been read. The caller keeps it, so nothing is stored here.

use std::cmp::Reverse;
use std::fmt;
use std::io;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

use crate::logs::files::{LogFile, digest};
use crate::model::Time;
use crate::scan::Job;

const VERSION: &str = "c1";
/// A cursor is passed back as an argument, so of the files that are read to their end, only the latest have marks.
const MOST_LIVE: usize = 64;
const MOST_ROTATED: usize = 8;
const CHECKED_BYTES: u64 = 64;
/// The check of a file that was rotated before it could be taken. Any file of that fingerprint and length passes it.
const UNCHECKED: u16 = 0;

pub struct Cursor {
    /// In a file that has no mark, only what is later than this is new.
    pub(super) horizon: Time,
    pub(super) marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mark {
    pub fingerprint: u32,
    pub offset: u64,
    /// Of the bytes before the offset. `None` for a compressed file that has been read to its end, when the offset is
    /// its size on disk.
    check: Option<u16>,
}

/// How far one file has been read after a call.
pub(super) struct Progress<'a> {
    pub file: &'a LogFile<'a>,
    /// `None` at its end.
    pub offset: Option<u64>,
}

impl Cursor {
    /// `kept` are marks that stay whatever becomes of their files.
    pub(super) fn new(mut files: Vec<Progress>, mut horizon: Time, kept: Vec<Mark>, job: &Job) -> Cursor {
        files.sort_by_key(|progress| Reverse(progress.file.modified));
        let (mut marks, mut live, mut rotated) = (Vec::new(), 0..MOST_LIVE, 0..MOST_ROTATED);
        for progress @ Progress { file, offset } in &files {
            let allowance = if file.is_rotated() { &mut rotated } else { &mut live };
            if offset.is_some() || allowance.next().is_some() {
                marks.push(Mark::of(progress, job));
            } else {
                horizon = horizon.max(file.modified);
            }
        }
        marks.extend(kept);
        Cursor { horizon, marks }
    }

    /// The mark that was made in this file, whatever it is called by now.
    pub(super) fn mark_in(&self, file: &LogFile, job: &Job) -> io::Result<Option<Mark>> {
        let mut marks: Vec<_> = self.marks.iter().filter(|mark| mark.fingerprint == file.fingerprint).collect();
        marks.sort_by_key(|mark| (mark.check.is_some(), Reverse(mark.offset)));
        for mark in marks {
            let is_its_own = match mark.check {
                Some(UNCHECKED) => file.is_compressed || mark.offset <= file.bytes,
                Some(check) => check_before(file, mark.offset, job)? == check,
                None => file.is_compressed && mark.offset == file.bytes,
            };
            if is_its_own {
                return Ok(Some(*mark));
            }
        }
        Ok(None)
    }
}

impl Mark {
    pub fn is_end_of(&self, file: &LogFile) -> bool {
        self.offset == file.bytes && self.check.is_none() == file.is_compressed
    }

    fn of(&Progress { file, offset }: &Progress, job: &Job) -> Mark {
        let at = offset.unwrap_or(file.bytes);
        let check = (offset.is_some() || !file.is_compressed).then(|| check_before(file, at, job).unwrap_or(UNCHECKED));
        Mark { fingerprint: file.fingerprint, offset: at, check }
    }

    fn parse(text: &str) -> Option<Mark> {
        let mut parts = text.split('-');
        Some(Mark {
            fingerprint: u32::from_str_radix(parts.next()?, 16).ok()?,
            offset: u64::from_str_radix(parts.next()?, 16).ok().filter(|offset| *offset < 1 << 60)?,
            check: parts.next().map(|check| u16::from_str_radix(check, 16)).transpose().ok()?,
        })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = format!("{VERSION}.{:x}", self.horizon.0);
        for mark in &self.marks {
            text += &format!(".{:x}-{:x}", mark.fingerprint, mark.offset);
            text.extend(mark.check.map(|check| format!("-{check:x}")));
        }
        // A cursor that lost its end on the way would otherwise replay whole files.
        write!(out, "{text}.{:04x}", digest(&[text.as_bytes()]) as u16)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Cursor> {
        let parse = || {
            let mut parts = text.trim().rsplit_once('.')?.0.split('.').skip(1);
            let horizon = Time(i64::from_str_radix(parts.next()?, 16).ok()?);
            Some(Cursor { horizon, marks: parts.map(Mark::parse).collect::<Option<_>>()? })
        };
        let cursor = parse().filter(|cursor| cursor.to_string() == text.trim());
        cursor.context("`cursor` is not one that tail_logs gave. Pass it back unchanged, or leave it out to start anew")
    }
}

fn check_before(file: &LogFile, offset: u64, job: &Job) -> io::Result<u16> {
    Ok(digest(&[file.reader(job)?.read(offset.saturating_sub(CHECKED_BYTES)..offset)?]) as u16)
}
