//! opencode's first store: one JSON file for each session, message and part.

use std::io;
use std::path::{Path, PathBuf};

use super::SOURCE;
use super::decode::{self, Decoder};
use crate::model::Time;
use crate::scan::{self, Entry, Job, Json, json, parallel};
use crate::sources::jsonl::DAMAGED;
use crate::sources::reading::Reading;
use crate::sources::{Store, Transcript};

struct Session {
    root: PathBuf,
    messages: PathBuf,
    /// Holds a folder of parts for each message.
    parts: PathBuf,
    reverted: Option<String>,
}

pub fn find(root: &Path, job: &Job) -> Vec<Transcript> {
    let storage = root.join("storage");
    let mut files: Vec<_> = json_files(&storage.join("session"), 2, job).into_iter().map(|file| (file, None)).collect();
    // Before 1.0 each project had a store of its own.
    for store in scan::folders(&root.join("project"), job).iter().map(|project| project.join("storage/session")) {
        files.extend(json_files(&store.join("info"), 1, job).into_iter().map(|file| (file, Some(store.clone()))));
    }
    parallel::filter_map(&files, job, |(file, own_store)| {
        let describe = |session: Json| {
            // The id becomes part of a path, so it comes from the file's name and not from its content.
            let id = file.path.file_stem()?.to_str()?;
            let (messages, parts) = match own_store {
                Some(store) => (store.join("message").join(id), store.join("part").join(id)),
                None => (storage.join("message").join(id), storage.join("part")),
            };
            // Adding a message changes its folder's time.
            let modified = file.modified.max(messages.metadata().ok()?.modified().ok()?.into());
            let reverted = session.get("revert").get("messageID").owned();
            let store = Session { root: root.to_owned(), messages, parts, reverted };
            let mut transcript = Transcript::new(&SOURCE, id.to_owned(), &[Entry { modified, ..file.clone() }], store);
            let (known, times) = (&mut transcript.known, session.get("time"));
            decode::set_title(known, session.get("title").owned());
            (known.project, known.parent_id) = (session.get("directory").owned(), session.get("parentID").owned());
            (known.created, known.archived) = (times.get("created").time(), times.get("archived").exists());
            Some(transcript)
        };
        let parsed = json::parse(&read(&file.path, job)?, describe);
        job.warn_times(DAMAGED, &file.path, u64::from(parsed.is_none()));
        parsed?
    })
}

impl Store for Session {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        let job = reading.job;
        let load = |file: Entry| {
            let raw = read(&file.path, job)?;
            let created = json::parse(&raw, |message| message.get("time").get("created").time()).flatten();
            Some((created.unwrap_or(file.modified), file.path.file_stem()?.to_str()?.to_owned(), raw))
        };
        // The time inside an id wraps round, so ids alone don't give the order.
        let mut messages: Vec<(Time, String, Vec<u8>)> =
            json_files(&self.messages, 1, job).into_iter().filter_map(load).collect();
        messages.sort_unstable();
        let mut decoder = Decoder::new(reading, &self.root, self.reverted.as_deref(), messages.len());
        for (time, id, raw) in &messages {
            if !decoder.next_message(id, *time) {
                continue;
            }
            let role = decoder.header(raw);
            for part in json_files(&self.parts.join(id), 1, job).iter().filter_map(|file| read(&file.path, job)) {
                if decoder.next_part(&part) {
                    decoder.part(&part, role);
                }
            }
        }
        decoder.finish(&transcript.path);
        Ok(())
    }
}

fn json_files(folder: &Path, depth: usize, job: &Job) -> Vec<Entry> {
    scan::walk(folder, depth, job, |name| name.ends_with(".json"))
}

fn read(path: &Path, job: &Job) -> Option<Vec<u8>> {
    scan::read_text(path).inspect_err(|error| job.warn_io(error, path)).ok().map(String::into_bytes)
}
