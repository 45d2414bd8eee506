//! Gemini CLI: `tmp/<project>/chats/session-*.json` or `.jsonl`. One session can be spread over several files.

mod decode;
mod document;
mod history;
mod project;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

pub use project::project_hash;

use super::reading::Reading;
use super::{Home, Prefilter, Source, Store, Transcript};
use crate::scan::{self, Entry, Job, Json, Lines, Peek, json, parallel};
use history::History;

pub static SOURCE: Source = Source {
    name: "gemini",
    full_name: "Gemini CLI",
    roots,
    find,
    resume: &["gemini", "--resume"],
    reach: super::Reach::Everywhere,
};

/// A longer line may be a whole document, which a read takes a message at a time.
const LONGEST_SKIMMED: usize = 4 << 20;

struct Chat {
    /// Oldest first.
    files: Vec<Entry>,
    /// `tmp/<project>`
    folder: PathBuf,
    /// Where the session's long outputs are kept.
    spill_folder: PathBuf,
}

struct Header {
    id: String,
    project_hash: Option<String>,
}

/// A file, between its project's folder and the hash of that project.
type Located<'a> = (&'a PathBuf, &'a Entry, Option<String>);

fn roots(home: &Home) -> Vec<PathBuf> {
    match home.variable("GEMINI_CLI_HOME") {
        Some(home) => vec![home.join(".gemini")],
        // The second is where the macOS sandbox keeps sessions.
        None => vec![home.folder.join(".gemini"), home.folder.join(".cache/.gemini")],
    }
}

fn find(root: &Path, _: &Home, job: &Job) -> Vec<Transcript> {
    let folders = scan::folders(&root.join("tmp"), job);
    let projects = project::known_projects(root, &folders);
    let is_chat = |name: &str| name.ends_with(".json") || name.ends_with(".jsonl");
    let files: Vec<_> = folders
        .iter()
        .flat_map(|folder| {
            scan::walk(&folder.join("chats"), 3, job, is_chat).into_iter().map(move |file| (folder, file))
        })
        .collect();

    let mut sessions: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (header, folder, file) in
        parallel::filter_map(&files, job, |(folder, file)| Some((header(file, job)?, *folder, file)))
    {
        sessions.entry(header.id).or_default().push((folder, file, header.project_hash));
    }
    let describe = |(id, mut found): (String, Vec<Located>)| {
        // Names start with the time, and `.json` sorts before the `.jsonl` that continues it.
        found.sort_by_key(|(_, file, _)| (file.name(), file.modified));
        let files: Vec<_> = found.iter().map(|(_, file, _)| (*file).clone()).collect();
        let (folder, file, hash) = found.pop()?;
        let spill_folder = folder.join("tool-outputs").join(format!("session-{}", id.replace(['/', '\\'], "_")));
        let chat = Chat { files: files.clone(), folder: folder.clone(), spill_folder };
        let mut transcript = Transcript::new(&SOURCE, id, &files, chat);
        let name_of = |path: &Path| path.file_name()?.to_str().map(str::to_owned);
        let known = &mut transcript.known;
        known.parent_id = file.path.parent().and_then(name_of).filter(|name| name != "chats");
        known.project = [name_of(folder), hash.clone()].iter().find_map(|key| projects.get(key.as_ref()?).cloned());
        known.project_hash = hash;
        Some(transcript)
    };
    sessions.into_iter().filter_map(describe).collect()
}

/// A file outside the store. Its folders are the file itself, so nothing beside it is read.
pub(super) fn loose(file: &Entry, job: &Job) -> Option<Transcript> {
    let Header { id, project_hash } = header(file, job)?;
    let chat = Chat { files: vec![file.clone()], folder: file.path.clone(), spill_folder: file.path.clone() };
    let mut transcript = Transcript::new(&SOURCE, id, std::slice::from_ref(file), chat);
    transcript.known.project_hash = project_hash;
    Some(transcript)
}

/// The full id is only inside the file, where it comes first unless something has reordered the keys.
fn header(file: &Entry, job: &Job) -> Option<Header> {
    let warn = |error: &io::Error| job.warn_io(error, &file.path);
    let peeked = |start: Vec<u8>| {
        let value_of = |key| Some(String::from_utf8_lossy(Peek::object(&start)?.find(key)?.string()?).into_owned());
        Some(Header { id: value_of("sessionId")?, project_hash: value_of("projectHash") })
    };
    let parsed = |text: String| {
        let header_in = |top: Json| {
            Some(Header { id: top.get("sessionId").owned()?, project_hash: top.get("projectHash").owned() })
        };
        let first_line = text.trim_start().lines().next()?;
        [first_line, &text].into_iter().find_map(|document| json::parse(document.as_bytes(), header_in)?)
    };
    peeked(scan::read_start(&file.path, 1024).inspect_err(warn).ok()?)
        .or_else(|| parsed(scan::read_text(&file.path).inspect_err(warn).ok()?))
        .or_else(|| Some(Header { id: file.path.file_stem()?.to_str()?.to_owned(), project_hash: None }))
}

impl Chat {
    /// What was typed in this project's sessions.
    fn typed_log(&self) -> PathBuf {
        self.folder.join("logs.json")
    }

    /// Whether `skimmer` certainly passes nothing in a session of this many `bytes`.
    fn lacks(&self, skimmer: &dyn Prefilter, bytes: u64, job: &Job) -> bool {
        let lacks = |path: &Path| {
            let passes = Lines::open(path, job)
                .and_then(|mut it| it.any_block(LONGEST_SKIMMED, &|block| skimmer.passes_fragment(block)));
            passes.is_ok_and(|passes| !passes)
        };
        // All of a project's sessions share the log, so a long one is not looked through for each.
        let log = self.typed_log();
        log.metadata().ok().is_none_or(|it| it.len() <= bytes && lacks(&log))
            && self.files.iter().all(|it| lacks(&it.path))
    }
}

impl Store for Chat {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        let has_spills = self.spill_folder.is_dir();
        if !has_spills && reading.skimmer().is_some_and(|skimmer| self.lacks(skimmer, transcript.bytes, reading.job)) {
            reading.stop_after_opening();
        }
        let mut history = History::new(has_spills);
        for file in &self.files {
            if let Err(error) = history.add_file(&file.path, reading) {
                reading.job.warn_io(&error, &file.path);
            }
        }
        history.replay(&mut decode::Decoder::new(&transcript.id, self), &transcript.path, reading);
        Ok(())
    }
}
