//! Codex: `rollout-<time>-<thread id>.jsonl`, perhaps archived or compressed. An undo continues a thread in a further
//! file, and a fork points into another thread's.

mod classify;
mod decode;
mod output;
mod typed;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::reading::Reading;
use super::{Home, Source, Store, Transcript, jsonl};
use crate::model::Seq;
use crate::scan::{self, Entry, Job, Lines, Peek, json};
use decode::{Decoder, HistoryBase};
pub use output::FAILURES;

pub static SOURCE: Source = Source {
    name: "codex",
    full_name: "Codex",
    roots,
    find,
    resume: &["codex", "resume"],
    reach: super::Reach::Everywhere,
};

/// Forks of forks go no deeper than this, which also ends a loop of files that name each other.
const FORK_DEPTH: usize = 64;
const TIME_IN_NAME: usize = "2026-01-31T23-59-59-".len();

struct Thread {
    /// The ids of its rollouts, oldest first.
    rollouts: Vec<String>,
    /// Every rollout under the same root, by id.
    paths: Arc<HashMap<String, PathBuf>>,
}

/// One read of a thread, file after file.
struct Replay<'a, 'r> {
    paths: &'a HashMap<String, PathBuf>,
    decoder: Decoder<'a>,
    reading: &'a mut Reading<'r>,
    /// The `seq` at which each rollout read so far starts.
    starts: HashMap<String, Seq>,
    end: Seq,
}

fn roots(home: &Home) -> Vec<PathBuf> {
    vec![home.locate("CODEX_HOME", ".codex")]
}

fn find(root: &Path, _: &Home, job: &Job) -> Vec<Transcript> {
    let is_rollout = |name: &str| ids_in(name).is_some();
    let archive = root.join("archived_sessions");
    let files = scan::walk(&root.join("sessions"), 6, job, is_rollout);
    let mut paths = HashMap::with_capacity(files.len());
    let mut rollouts = Vec::with_capacity(files.len());
    // By path, a plain file comes before its compressed twin, and the first of each id is kept.
    for file in files.into_iter().chain(scan::walk(&archive, 6, job, is_rollout)) {
        if let Some((thread, id)) = ids_in(file.name()).filter(|(_, id)| !paths.contains_key(*id)) {
            paths.insert(id.to_owned(), file.path.clone());
            rollouts.push((thread.to_owned(), id.to_owned(), file));
        }
    }
    // A thread's first rollout has its id. The others' ids are UUIDv7, so they sort by time.
    rollouts.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| (a.1 != a.0, &a.1).cmp(&(b.1 != b.0, &b.1))));
    let (paths, mut rollouts) = (Arc::new(paths), rollouts.into_iter().peekable());
    let mut names = thread_names(&root.join("session_index.jsonl"), job).unwrap_or_default();
    let next_thread = || {
        let (id, first, file) = rollouts.next()?;
        let mut own = (vec![first], vec![file]);
        own.extend(std::iter::from_fn(|| rollouts.next_if(|it| it.0 == id)).map(|(_, id, file)| (id, file)));
        let mut transcript = Transcript::new(&SOURCE, id, &own.1, Thread { rollouts: own.0, paths: paths.clone() });
        transcript.known.title = names.remove(&transcript.id);
        transcript.known.archived = transcript.path.starts_with(&archive);
        transcript.may_hide_parent = true;
        Some(transcript)
    };
    std::iter::from_fn(next_thread).collect()
}

/// A file outside the store, whose name may not hold the thread's id.
pub(super) fn loose(file: &Entry, job: &Job) -> Option<Transcript> {
    let mut lines = Lines::open(&file.path, job).ok()?;
    let recorded = json::parse(lines.next_line().ok()??.bytes, |it| it.get("payload").or(it).get("id").owned());
    let id = recorded.flatten().unwrap_or_else(|| super::loose::stem(file));
    // Under its thread's id, a file that follows an undo would be taken for the one that it continues.
    let paths = Arc::new(HashMap::from_iter([(String::new(), file.path.clone())]));
    Some(Transcript::new(&SOURCE, id, std::slice::from_ref(file), Thread { rollouts: vec![String::new()], paths }))
}

/// The thread's id and the rollout's, which differ only in a file that follows an undo.
fn ids_in(file_name: &str) -> Option<(&str, &str)> {
    let stem = file_name.strip_prefix("rollout-")?.trim_end_matches(".zst").strip_suffix(".jsonl")?;
    let has_time = stem.as_bytes().get(10) == Some(&b'T') && stem.len() > TIME_IN_NAME;
    let ids = if has_time { stem.get(TIME_IN_NAME..)? } else { stem };
    Some(ids.split_once('_').unwrap_or((ids, ids)))
}

/// Renames are logged here, and never in the rollout.
fn thread_names(index: &Path, job: &Job) -> io::Result<HashMap<String, String>> {
    let mut names = HashMap::new();
    let mut lines = Lines::open(index, job).inspect_err(|error| job.warn_io(error, index))?;
    while let Some(line) = lines.next_line()? {
        json::parse(line.bytes, |entry| names.extend(entry.get("id").owned().zip(entry.get("thread_name").owned())));
    }
    Ok(names)
}

impl Store for Thread {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        let decoder = Decoder::new(&transcript.id);
        let mut replay = Replay { paths: &self.paths, decoder, reading, starts: HashMap::new(), end: 0 };
        for rollout in &self.rollouts {
            replay.rollout(rollout, None, 0)?;
        }
        replay.decoder.finish(replay.reading);
        Ok(())
    }

    /// In the header, it comes before some 20 KB of instructions.
    fn project_at_a_glance(&self) -> Option<String> {
        let start = scan::read_start(self.paths.get(self.rollouts.first()?)?, 1024).ok()?;
        let mut header = Peek::object(&start)?;
        header.find("type")?.string().filter(|record_type| *record_type == b"session_meta")?;
        header.find("payload")?.enter(b'{')?;
        let written = header.find("cwd")?.string().filter(|it| !it.is_empty() && !it.contains(&b'\\'))?;
        String::from_utf8(written.to_vec()).ok()
    }
}

impl Replay<'_, '_> {
    /// Reads a rollout after whatever it inherits. With `cut`, it is itself inherited, up to that byte.
    fn rollout(&mut self, id: &str, cut: Option<u64>, depth: usize) -> io::Result<()> {
        let Some(path) = self.paths.get(id).filter(|_| depth < FORK_DEPTH && !self.reading.is_done()) else {
            return Ok(());
        };
        let mut lines = Lines::open(path, self.reading.job)?;
        let header = lines.next_line()?.and_then(|line| self.decoder.header(line.bytes, self.reading));
        match header {
            Some(Some(HistoryBase { rollout, bytes })) => match self.starts.get(&rollout) {
                Some(start) => self.reading.sink.undo(start.saturating_add(bytes)..self.end),
                None if self.reading.facts.parent_id.is_some() => {}
                None => self.rollout(&rollout, Some(bytes), depth + 1)?,
            },
            Some(None) => {}
            None => lines = Lines::open(path, self.reading.job)?,
        }
        lines.stop_at(cut.unwrap_or(u64::MAX));
        self.starts.insert(id.to_owned(), self.end);
        self.decoder.in_inherited_file = cut.is_some();
        jsonl::read(&mut lines, self.end, &mut self.decoder, self.reading)?;
        self.end += lines.known_end().unwrap_or(lines.offset());
        Ok(())
    }
}
