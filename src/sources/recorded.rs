//! What the recorders' two sources share: a flat folder of `<id>.jsonl`, whose every record has a version and a folder.

use std::io;
use std::path::Path;

use super::reading::{Class, Reading};
use super::{Source, Store, Transcript, jsonl};
use crate::model::Kinds;
use crate::scan::{self, Job, Json, Lines};

pub const UNKNOWN_FORMAT: &str = "recorded in a format that this release does not know";

type LineTest = fn(&[u8]) -> bool;

#[derive(Clone, Copy)]
pub struct Format {
    pub version: u64,
    /// Tells the lines among whose words `decode` may put some of its own.
    pub adds_words: Option<LineTest>,
    /// Emits the call and the output that one record holds.
    pub decode: fn(Json, &mut Reading),
}

pub fn find(source: &'static Source, format: Format, root: &Path, job: &Job) -> Vec<Transcript> {
    let describe = |file: &scan::Entry| {
        let id = file.name().strip_suffix(".jsonl")?.to_owned();
        Some(Transcript::new(source, id, std::slice::from_ref(file), format))
    };
    scan::walk(root, 1, job, |name| name.ends_with(".jsonl")).iter().filter_map(describe).collect()
}

struct Decoder<'a>(Format, &'a Path);

impl Store for Format {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        let path = &transcript.path;
        jsonl::read(&mut Lines::open(path, reading.job)?, 0, &mut Decoder(*self, path), reading)
    }
}

impl<'a> jsonl::Decoder for Decoder<'a> {
    const ENVELOPE: usize = 150;

    fn classifier(&self) -> impl Fn(&[u8]) -> Class + Sync + use<'a> {
        let adds_words = self.0.adds_words;
        move |line| match adds_words {
            Some(adds_words) if adds_words(line) => Class::Unknown,
            _ => Class::Holds(Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT),
        }
    }

    fn can_be_skimmed(&self, _: &Reading) -> bool {
        self.0.adds_words.is_none()
    }

    fn decode(&mut self, record: Json, reading: &mut Reading) {
        let Decoder(format, path) = self;
        if record.get("v").count() != format.version {
            return reading.job.warn(UNKNOWN_FORMAT, path);
        }
        if reading.facts.project.is_none() {
            reading.facts.project = record.get("folder").owned();
        }
        reading.time = record.get("started").time();
        (format.decode)(record, reading);
    }
}
