//! Claude Code: `projects/<folder>/<id>.jsonl`, with subagents and long outputs in a folder beside it.

mod classify;
mod decode;
mod typed;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use foldhash::{HashSet, HashSetExt};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::reading::{Reading, Span};
use super::{Home, Source, Store, Transcript, jsonl};
use crate::scan::{self, Entry, Job, Json, Line, Lines, Verdict, json};
use decode::Decoder;

pub static SOURCE: Source = Source {
    name: "claude",
    full_name: "Claude Code",
    roots,
    find,
    resume: &["claude", "--resume"],
    reach: super::Reach::Everywhere,
};

struct File {
    is_subagent: bool,
    /// The session's `tool-results` folder, if it has anything in it.
    spill_folder: Option<PathBuf>,
}

/// The session that a running Claude Code is in. Unlike the id in a server's environment, this follows `/clear`.
pub fn session_of_process(home: &Home, process: u32) -> Option<String> {
    let notes =
        roots(home).iter().find_map(|root| scan::read_bytes(&root.join(format!("sessions/{process}.json"))).ok())?;
    json::parse(&notes, |notes| notes.get("sessionId").owned())?
}

fn roots(home: &Home) -> Vec<PathBuf> {
    match home.variable("CLAUDE_CONFIG_DIR") {
        Some(root) => vec![root],
        None => vec![home.folder.join(".claude"), home.locate("XDG_CONFIG_HOME", ".config").join("claude")],
    }
}

fn find(root: &Path, _: &Home, job: &Job) -> Vec<Transcript> {
    let projects = root.join("projects");
    let mut files = scan::walk(&projects, 8, job, |name| name.ends_with(".jsonl") || name.ends_with(".txt"));
    let is_spill = |file: &mut Entry| file.path.as_os_str().as_encoded_bytes().ends_with(b".txt");
    let spills: Vec<_> = files.extract_if(.., is_spill).collect();
    let spill_folders: HashSet<&Path> = spills.iter().filter_map(|spill| spill.path.parent()).collect();
    let mut found: Vec<_> =
        files.par_iter().with_min_len(128).filter_map(|file| describe(file, &projects, &spill_folders)).collect();
    // `/branch` copies a subagent's file into the fork's folder. Of equal ids the first is kept, so it comes last.
    let (subagents, mut seen) = (found.iter().filter(|it| it.known.parent_id.is_some()), HashSet::new());
    let repeated: HashSet<String> = subagents.filter(|it| !seen.insert(&it.id)).map(|it| it.id.clone()).collect();
    let copies: Vec<_> = found.extract_if(.., |it| repeated.contains(&it.id) && is_branched_copy(it, job)).collect();
    found.extend(copies);
    found
}

fn describe(file: &Entry, projects: &Path, spill_folders: &HashSet<&Path>) -> Option<Transcript> {
    let parts: Vec<_> = file.path.strip_prefix(projects).ok()?.iter().collect();
    let stem = file.name().strip_suffix(".jsonl")?;
    let agent = stem.strip_prefix("agent-");
    let parent = match parts[..] {
        [_, _] => None,
        [_, parent, folder, _, ..] if folder == "subagents" && agent.is_some() => Some(parent.to_str()?),
        _ => return None,
    };
    let spill_folder = Some(spill_folders)
        .filter(|folders| !folders.is_empty())
        .map(|_| projects.join(parts[0]).join(parent.unwrap_or(stem)).join("tool-results"))
        .filter(|folder| spill_folders.contains(folder.as_path()));
    let store = File { is_subagent: agent.is_some(), spill_folder };
    let mut transcript = Transcript::new(&SOURCE, agent.unwrap_or(stem).to_owned(), std::slice::from_ref(file), store);
    transcript.known.parent_id = parent.map(str::to_owned);
    transcript.may_hide_parent = agent.is_some() && parent.is_none();
    Some(transcript)
}

/// A file outside the store, whose name may not say that it is a subagent's.
pub(super) fn loose(file: &Entry, job: &Job) -> Option<Transcript> {
    let mut lines = Lines::open(&file.path, job).ok()?;
    let is_subagent = json::parse(lines.next_line().ok()??.bytes, |record| record.get("agentId").exists());
    let store = File { is_subagent: is_subagent == Some(true), spill_folder: None };
    Some(Transcript::new(&SOURCE, super::loose::stem(file), std::slice::from_ref(file), store))
}

fn is_branched_copy(transcript: &Transcript, job: &Job) -> bool {
    let owner = || {
        let mut lines = Lines::open(&transcript.path, job).ok()?;
        json::parse(lines.next_line().ok()??.bytes, |record| record.get("sessionId").owned())?
    };
    transcript.known.parent_id.is_some() && owner() != transcript.known.parent_id
}

impl Store for File {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        let (path, job) = (&transcript.path, reading.job);
        let mut decoder = Decoder::new(&transcript.id, self);
        jsonl::read(&mut Lines::open(path, job)?, 0, &mut decoder, reading)?;

        if self.is_subagent {
            if reading.want.span == Span::Whole {
                let notes = scan::read_bytes(&path.with_extension("meta.json")).unwrap_or_default();
                reading.facts.title = json::parse(&notes, |notes| notes.get("description").owned()).flatten();
            }
        } else if reading.want.span == Span::Whole {
            reading.facts.title = decoder.custom_title.or(decoder.ai_title);
            if reading.facts.title.is_none() {
                reading.facts.title = own_summary(decoder.summaries, path, job)?;
            }
        } else if reading.facts.project.as_ref().is_some_and(|project| !is_filed_under(path, project)) {
            // `/cd` moved the file, and the record that says where to may be anywhere in it.
            find_records(path, &["\"relocatedCwd\""], job, |record| decode::relocate(record, reading))?;
        }
        Ok(())
    }
}

/// Version 2.0 writes a session's title into a later session's file. A title is this one's if its last message is here.
fn own_summary(summaries: Vec<(String, String)>, path: &Path, job: &Job) -> io::Result<Option<String>> {
    if summaries.is_empty() {
        return Ok(None);
    }
    let leaves: Vec<_> = summaries.iter().map(|(leaf, _)| leaf.as_str()).collect();
    let mut present = HashSet::new();
    find_records(path, &leaves, job, |record| present.extend(record.get("uuid").owned()))?;
    Ok(summaries.into_iter().rev().find(|(leaf, _)| leaf.is_empty() || present.contains(leaf)).map(|(_, title)| title))
}

fn find_records(path: &Path, needles: &[&str], job: &Job, mut each: impl FnMut(Json)) -> io::Result<()> {
    let finders: Vec<_> = needles.iter().filter(|needle| !needle.is_empty()).map(Finder::new).collect();
    let sieve = |line: Line| Verdict { keep: finders.iter().any(|it| it.find(line.bytes).is_some()), weight: 0 };
    Lines::open(path, job)?.sift(&sieve, &mut |line, _| {
        json::parse(line.bytes, &mut each);
        ControlFlow::Continue(())
    })?;
    Ok(())
}

/// The name under `projects` that Claude Code gives to a project's folder.
pub fn folder_name(project: &str) -> String {
    let letter = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    project.encode_utf16().map(letter).collect()
}

fn is_filed_under(path: &Path, project: &str) -> bool {
    path.iter().nth_back(1).is_some_and(|folder| *folder == *folder_name(project))
}
