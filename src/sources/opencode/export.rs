//! What `opencode export` prints: one document with a session, its messages and their parts.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::SOURCE;
use super::decode::{self, Decoder};
use crate::model::Time;
use crate::scan::{self, Entry, Job, json};
use crate::sources::reading::Reading;
use crate::sources::{Store, Transcript};

struct Export {
    reverted: Option<String>,
}

#[derive(Deserialize)]
struct Document {
    info: Box<RawValue>,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    info: Box<RawValue>,
    parts: Vec<Box<RawValue>>,
}

pub fn loose(file: &Entry, _: &Job) -> Option<Transcript> {
    // This spares a large file of another agent from being read whole.
    memchr::memmem::find(&scan::read_start(&file.path, 64).ok()?, b"\"info\"")?;
    json::parse(load(&file.path).ok()?.info.get().as_bytes(), |session| {
        let store = Export { reverted: session.get("revert").get("messageID").owned() };
        let mut transcript = Transcript::new(&SOURCE, session.get("id").owned()?, std::slice::from_ref(file), store);
        decode::set_title(&mut transcript.known, session.get("title").owned());
        transcript.known.project = session.get("directory").owned();
        transcript.known.parent_id = session.get("parentID").owned();
        Some(transcript)
    })?
}

fn load(path: &Path) -> io::Result<Document> {
    Ok(serde_json::from_str(&scan::read_text(path)?)?)
}

impl Store for Export {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        let messages = load(&transcript.path)?.messages;
        // The root is no folder, so no long output is looked for beside a file that came from elsewhere.
        let mut decoder = Decoder::new(reading, &transcript.path, self.reverted.as_deref(), messages.len());
        for Message { info, parts } in &messages {
            let info = info.get().as_bytes();
            let (id, time) = json::parse(info, |it| (it.get("id").owned(), it.get("time").get("created").time()))
                .unwrap_or_default();
            if decoder.next_message(&id.unwrap_or_default(), time.unwrap_or(Time(0))) {
                let role = decoder.header(info);
                for part in parts.iter().map(|part| part.get().as_bytes()) {
                    if decoder.next_part(part) {
                        decoder.part(part, role);
                    }
                }
            }
        }
        decoder.finish(&transcript.path);
        Ok(())
    }
}
