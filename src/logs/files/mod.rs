//! An app's log files, and the events in them.

mod chunks;
mod events;
mod globs;
mod order;
mod repeated_hour;

use std::io;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

pub use chunks::{CELL, Chunk, Reader};
pub use events::Event;
use foldhash::HashSet;
pub use globs::{check_glob, matches};
use repeated_hour::Turns;
use sha2::{Digest, Sha256};

use super::App;
use super::formats::{Clock, Layout};
use crate::model::Time;
use crate::scan::{Input, Job, parallel};
use crate::sources::Home;

/// How much of a file's start tells its format.
const SAMPLE: u64 = 32 << 10;
const FINGERPRINT_BYTES: usize = 256;

/// A file as it was when the call began. What is appended later waits for the next call.
pub struct LogFile<'a> {
    pub app: &'a App,
    pub path: PathBuf,
    /// On disk.
    pub bytes: u64,
    pub modified: Time,
    pub is_compressed: bool,
    /// Of the first line, so it stays as the file grows, is renamed and is compressed. Files may share one.
    pub fingerprint: u32,
    identity: Identity,
    layout: Layout,
    first_time: Option<Time>,
    turns: Turns,
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

/// The apps' files that hold anything, the one that starts earliest first.
pub fn open<'a>(apps: &[&'a App], home: &Home, job: &Job) -> Vec<LogFile<'a>> {
    let found = |app: &'a App| app.paths.iter().flat_map(|glob| matches(glob, home, job)).map(move |path| (app, path));
    let paths: Vec<_> = apps.iter().copied().flat_map(found).collect();
    let mut files = parallel::filter_map(&paths, job, |(app, path)| {
        LogFile::open(app, path.clone()).inspect_err(|error| job.warn_io(error, path)).ok()?
    });
    // One file may be reached by two globs, by a link, or under two names while it is rotated.
    let mut seen = HashSet::default();
    files.retain(|file| seen.insert((file.fingerprint, file.identity.to_owned())));
    // While a file is being compressed, both copies are there.
    let plain: HashSet<_> = files.iter().map(|file| (file.path.clone(), file.fingerprint)).collect();
    files.retain(|file| !file.is_compressed || !plain.contains(&(file.path.with_extension(""), file.fingerprint)));
    files.sort_by_key(|file| (file.first_time.unwrap_or(file.modified), file.modified));
    files
}

impl<'a> LogFile<'a> {
    pub fn format(&self) -> &'static str {
        self.layout.name()
    }

    /// Whether its name ends as rotation leaves it.
    pub fn is_rotated(&self) -> bool {
        globs::is_rotated(&self.path)
    }

    /// Whether a word that is shown is also somewhere in the file's bytes.
    pub fn is_literal(&self) -> bool {
        !self.layout.has_templates
    }

    /// Fails if another file has taken this one's name since.
    pub fn reader<'r>(&'r self, job: &'r Job) -> io::Result<Reader<'r>> {
        let mut reader = Reader::new(self, Input::open(&self.path)?.0, job);
        if fingerprint(self.app, reader.read(0..FINGERPRINT_BYTES as u64)?) != self.fingerprint {
            return Err(io::Error::other("it was rotated during the call"));
        }
        Ok(reader)
    }

    fn open(app: &'a App, path: PathBuf) -> io::Result<Option<LogFile<'a>>> {
        if path.extension().is_some_and(|it| ["bz2", "xz", "lz4", "zip"].iter().any(|other| it == *other)) {
            return Err(io::Error::other("only gzip and zstd are decompressed"));
        }
        let (input, bytes) = Input::open(&path)?;
        if bytes == 0 {
            return Ok(None);
        }
        let metadata = if let Input::Plain(handle) = &input { handle.metadata() } else { path.metadata() }?;
        let file = LogFile {
            app,
            bytes,
            modified: metadata.modified()?.into(),
            is_compressed: input.is_compressed(),
            fingerprint: 0,
            #[cfg(unix)]
            identity: (metadata.dev(), metadata.ino()),
            #[cfg(not(unix))]
            identity: path.canonicalize()?,
            path,
            layout: Layout::default(),
            first_time: None,
            turns: Turns::default(),
        };
        let job = Job::default();
        let mut reader = Reader::new(&file, input, &job);
        let start = reader.read(0..SAMPLE)?;
        if start.starts_with(b"\xFF\xFE") || start.starts_with(b"\xFE\xFF") {
            return Err(io::Error::other("it is UTF-16, and logs must be UTF-8"));
        }
        let clock = file.clock();
        let (fingerprint, layout) = (fingerprint(app, start), Layout::recognise(start, &clock));
        let first_time = start.split(|byte| *byte == b'\n').find_map(|raw| layout.line(raw, &clock).head.time);
        Ok(Some(LogFile { fingerprint, layout, first_time, ..file }))
    }

    fn clock(&self) -> Clock {
        Clock::new(self.modified)
    }
}

/// The same in every release, since ids and cursors outlive a call.
pub fn digest(parts: &[&[u8]]) -> u32 {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}

fn fingerprint(app: &App, start: &[u8]) -> u32 {
    let first_line = start[..start.len().min(FINGERPRINT_BYTES)].split(|byte| *byte == b'\n').next();
    let environment = app.environment.as_deref().unwrap_or_default();
    digest(&[app.name.as_bytes(), environment.as_bytes(), first_line.unwrap_or_default()])
}
