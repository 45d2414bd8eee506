//! Gathering a Gemini session's messages from its files.
//!
//! Gemini writes a message again whenever it changes, and its patches describe the model's context, not the history.
//! So every id ever seen is kept in its first place, with its last full version, and nothing is decoded until the end.

use std::io;
use std::path::Path;

use foldhash::HashMap;
use memchr::memmem;

use super::decode::{self, Decoder};
use super::document::Splitter;
use crate::model::{Kinds, Seq, fingerprint};
use crate::scan::{Ballast, Json, Line, Lines, Peek, json};
use crate::sources::jsonl::{self, DAMAGED};
use crate::sources::reading::{Class, Reading, Span};

/// Room in `seq` for one message's thoughts, text, calls and results.
const STRIDE: Seq = 1000;
const ENVELOPE: usize = 150;
/// This many messages at the start are always kept, since the first prompt is among them. Notices do not count.
const OPENING: usize = 8;

pub struct History {
    has_spills: bool,
    places: HashMap<u64, usize>,
    messages: Vec<Version>,
    /// The places before this are the opening.
    opening_end: usize,
    /// How many more messages it takes.
    opening_left: usize,
}

#[derive(Default)]
struct Version {
    /// Without its ballast, and empty where the message is not wanted.
    raw: Vec<u8>,
    weight: u64,
}

impl History {
    pub fn new(has_spills: bool) -> History {
        History { has_spills, places: HashMap::default(), messages: Vec::new(), opening_end: 0, opening_left: OPENING }
    }

    pub fn add_file(&mut self, path: &Path, reading: &mut Reading) -> io::Result<()> {
        if path.extension().is_some_and(|extension| extension == "json") {
            return self.add_document(path, reading);
        }
        let (mut lines, mut damaged) = (Lines::open(path, reading.job)?, 0);
        while let Some(line) = lines.next_line()? {
            damaged += u64::from(!self.add_line(line, reading));
            if self.has_opening(reading) {
                break;
            }
        }
        reading.job.warn_times(DAMAGED, path, damaged);
        Ok(())
    }

    pub fn replay(self, decoder: &mut Decoder, path: &Path, reading: &mut Reading) {
        let mut damaged = 0;
        for (place, version) in self.messages.iter().enumerate() {
            reading.pass(version.weight);
            let (seq, later) = (place as Seq * STRIDE, (self.messages.len() - place - 1) as u64);
            let is_covered = place < self.opening_end || reading.want.span.covers(seq..seq + STRIDE, later);
            if reading.facts.project.is_some() && (!is_covered || reading.is_done()) {
                reading.facts.ends_in_gap = true;
                continue;
            }
            reading.start_record(seq);
            let line = Line::whole(0, &version.raw);
            damaged +=
                u64::from(!jsonl::each_record(line, &Ballast::NONE, |_, message| decoder.decode(message, reading)));
        }
        reading.job.warn_times(DAMAGED, path, damaged);
    }

    fn add_document(&mut self, path: &Path, reading: &mut Reading) -> io::Result<()> {
        let (mut file, mut splitter, mut used) = (Lines::open(path, reading.job)?, Splitter::default(), 0);
        while let Some(text) = file.next_stretch(used)? {
            used = splitter.take(text, &mut |message| self.put(message, true, reading));
            if self.has_opening(reading) {
                return Ok(());
            }
        }
        reading.job.warn_times(DAMAGED, path, u64::from(!splitter.is_whole()));
        set_title(splitter.title, reading);
        Ok(())
    }

    /// Whether only the opening is wanted, and it has been read.
    fn has_opening(&self, reading: &Reading) -> bool {
        reading.want.span.is_at_start() && self.messages.len() > self.opening_end && reading.facts.project.is_some()
    }

    /// Says whether the line was sound, as far as it was parsed.
    fn add_line(&mut self, line: Line, reading: &mut Reading) -> bool {
        let mut peek = Peek::object(line.bytes);
        match peek.as_mut().and_then(Peek::key) {
            Some(b"id") if line.terminated && self.may_take_unparsed(line.bytes, peek) => {
                self.put(line.bytes, true, reading);
                true
            }
            Some(b"$patch") => true,
            _ => jsonl::each_record(line, &Ballast::NONE, |offset, record| {
                let raw = &line.bytes[(offset - line.offset) as usize..];
                self.add_record(record, raw, reading);
            }),
        }
    }

    /// A line that was cut short must not replace a version that is wanted.
    fn may_take_unparsed(&self, line: &[u8], at_id: Option<Peek>) -> bool {
        let earlier = at_id.and_then(|mut peek| self.places.get(&fingerprint(peek.string()?)));
        line.trim_ascii_end().ends_with(b"}")
            && (earlier.is_none_or(|place| self.messages[*place].raw.is_empty()) || json::is_object(line))
    }

    fn add_record(&mut self, record: Json, raw: &[u8], reading: &mut Reading) {
        let set = record.get("$set");
        if record.get("id").exists() {
            self.put(raw, true, reading);
        } else if let Some(id) = record.get("$rewindTo").text() {
            if let Some(&place) = self.places.get(&fingerprint(id.as_bytes())) {
                reading.sink.undo(place as Seq * STRIDE..self.messages.len() as Seq * STRIDE);
            }
        } else if set.get("messages").exists() {
            Splitter::default().take(raw, &mut |message| self.put(message, false, reading));
        } else if !set.exists() && !record.get("sessionId").exists() && !record.get("$patch").exists() {
            reading.sink.unknown(record.entries().next().map_or("", |(key, _)| key));
        }
        set_title(set.or(record).get("summary").owned(), reading);
    }

    fn put(&mut self, raw: &[u8], replaces: bool, reading: &Reading) {
        let mut peek = Peek::object(raw);
        let peeked = peek.as_mut().and_then(|peek| peek.find("id")?.string()).map(fingerprint);
        let parsed = || json::parse(raw, |message| message.get("id").text().map(|id| fingerprint(id.as_bytes())))?;
        let id = peeked.or_else(parsed).unwrap_or_else(|| fingerprint(raw));
        let place = *self.places.entry(id).or_insert(self.messages.len());
        if place == self.messages.len() {
            self.messages.push(Version::default());
        } else if !replaces {
            return;
        }
        let class = peek.and_then(|peek| self.classify(peek, raw)).unwrap_or(Class::Unknown);
        if place == self.opening_end && self.opening_left > 0 {
            self.opening_end += 1;
            self.opening_left -= usize::from(class != Class::Noise);
        }
        let verdict = reading.want.judge(class, raw, ENVELOPE);
        let keep = if place < self.opening_end || reading.facts.project.is_none() {
            // Where the project is unknown, any call may reveal it.
            verdict.keep || class != Class::Noise
        } else {
            let seq = place as Seq * STRIDE;
            verdict.keep && reading.want.span.covers(seq..seq + STRIDE, 0)
        };
        self.messages[place] = Version { raw: Vec::new(), weight: verdict.weight };
        if keep {
            decode::ballast(reading).strip(raw, &mut self.messages[place].raw);
        }
        // What has fallen out of the ending need not be held.
        if let Span::Ending(bytes) = reading.want.span
            && let Some(old) = place.checked_sub(Span::messages_in(bytes) as usize + 1)
            && old >= self.opening_end
            && reading.facts.project.is_some()
        {
            self.messages[old].raw = Vec::new();
        }
    }

    fn classify(&self, mut peek: Peek, raw: &[u8]) -> Option<Class> {
        match peek.find("type")?.string()? {
            b"gemini" if self.has_spills && memmem::find(raw, b"For full output see").is_some() => None,
            b"gemini" => Some(Class::Holds(
                Kinds::ASSISTANT | Kinds::THINKING | Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT | Kinds::USAGE,
            )),
            b"user" => {
                // In old files, what was typed may be in `logs.json`, so those messages are always parsed.
                peek.find("content")?.enter(b'[')?;
                peek.enter(b'{')?;
                let repeats_results = peek.key()? == b"functionResponse";
                Some(if repeats_results {
                    Class::Noise
                } else {
                    Class::Holds(Kinds::USER | Kinds::ASSISTANT | Kinds::TOOL_OUTPUT)
                })
            }
            b"info" | b"warning" | b"error" => Some(Class::Noise),
            _ => None,
        }
    }
}

/// A subagent's `summary` is its result, which is among its messages too.
fn set_title(title: Option<String>, reading: &mut Reading) {
    if title.is_some() && reading.facts.parent_id.is_none() {
        reading.facts.title = title;
    }
}
