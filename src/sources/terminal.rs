//! What `aisessions shell` recorded: a session is one terminal's commands in one folder.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::reading::Reading;
use super::recorded::{self, Format};
use super::{Home, Reach, Source, Transcript, jsonl};
use crate::model::{Body, Call, Effect, Field, Seq, Time};
use crate::scan::{Ballast, Job, Json, Lines, Peek, Verdict, json};

pub const VERSION: u64 = 1;

pub static SOURCE: Source = Source {
    name: "terminal",
    full_name: "Terminal",
    roots: |home| vec![folder(home)],
    find: |root, _, job| {
        recorded::find(&SOURCE, Format { version: VERSION, adds_words: Some(may_have_failed), decode }, root, job)
    },
    resume: &[],
    reach: Reach::Searches,
};

/// One record, with what a `Message` has no place for.
pub struct Command<'a> {
    pub text: &'a str,
    pub output: &'a str,
    pub folder: &'a str,
    pub git_branch: Option<&'a str>,
    pub exit_code: Option<i64>,
    pub duration_ms: i64,
}

/// What a record's first bytes tell, which is enough to choose among commands without parsing their output.
#[derive(Clone, Copy)]
pub struct Heading {
    /// That of the call. Its output has the next.
    pub seq: Seq,
    pub started: Time,
    pub failed: bool,
}

pub fn folder(home: &Home) -> PathBuf {
    crate::settings::folder(home).join("terminal")
}

pub fn headings(transcript: &Transcript, job: &Job) -> Vec<Heading> {
    let (mut found, mut damaged) = (Vec::new(), 0);
    let read = Lines::open(&transcript.path, job).and_then(|mut lines| {
        lines.sift(&|line| Verdict { keep: !line.bytes.trim_ascii().is_empty(), weight: 0 }, &mut |line, _| {
            match peek(line.bytes).filter(|_| line.terminated) {
                Some((started, failed)) => found.push(Heading { seq: line.offset, started, failed }),
                None => {
                    let seq = line.offset;
                    let is_sound = jsonl::each_record(line, &Ballast::NONE, |_, record| {
                        if record.get("v").count() != VERSION {
                            return job.warn(recorded::UNKNOWN_FORMAT, &transcript.path);
                        }
                        let failed = Command::of(record).failed();
                        found.extend(record.get("started").time().map(|started| Heading { seq, started, failed }));
                    });
                    damaged += u64::from(!is_sound);
                }
            }
            ControlFlow::Continue(())
        })
    });
    read.map(drop).unwrap_or_else(|error| job.warn_io(&error, &transcript.path));
    job.warn_times(jsonl::DAMAGED, &transcript.path, damaged);
    found
}

pub fn command_at<T>(transcript: &Transcript, seq: Seq, job: &Job, take: impl FnOnce(Command) -> T) -> Option<T> {
    let mut lines = Lines::open(&transcript.path, job).ok()?;
    lines.skip_to(seq).ok()?;
    let taken = json::parse(lines.next_line().ok()??.bytes, |record| take(Command::of(record)));
    job.warn_times(jsonl::DAMAGED, &transcript.path, taken.is_none().into());
    taken
}

/// When the last command in a recording ended. `None` if it cannot be read, or a whole record in it has no time.
pub fn last_end(path: &Path, job: &Job) -> Option<Time> {
    let (mut lines, mut last) = (Lines::open(path, job).ok()?, None);
    while let Some(line) = lines.next_line().ok()? {
        let end = |record: Json| Some(record.get("started").time()?.plus(Command::of(record).duration_ms));
        if let Some(end) = json::parse(line.bytes, end) {
            last = last.max(Some(end?));
        }
    }
    last
}

fn peek(line: &[u8]) -> Option<(Time, bool)> {
    let mut peek = Peek::object(line.ends_with(b"\"}").then_some(line)?)?;
    peek.find("v")?.rest().strip_prefix(format!("{VERSION},").as_bytes())?;
    peek.skip_scalar()?;
    let started = Time::parse(str::from_utf8(peek.find("started")?.string()?).ok()?)?;
    Some((started, !matches!(peek.find("exit_code")?.rest(), [b'0' | b'n', ..])))
}

fn may_have_failed(line: &[u8]) -> bool {
    peek(line).is_none_or(|(_, failed)| failed)
}

impl<'a> Command<'a> {
    fn of(record: Json<'a>) -> Command<'a> {
        Command {
            text: record.get("command").str(),
            output: record.get("output").str(),
            folder: record.get("folder").str(),
            git_branch: record.get("git_branch").text(),
            exit_code: record.get("exit_code").int(),
            duration_ms: record.get("duration_ms").int().unwrap_or(0),
        }
    }

    fn failed(&self) -> bool {
        self.exit_code.is_some_and(|code| code != 0)
    }
}

fn decode(record: Json, reading: &mut Reading) {
    let (command, id) = (Command::of(record), reading.seq.to_string());
    reading.facts.git_branch = command.git_branch.map(str::to_owned);
    // Nobody prompts here, so the first command names the session.
    reading.facts.first_prompt.get_or_insert_with(|| command.text.lines().next().unwrap_or_default().to_owned());
    let mut fields = vec![Field { name: "command", value: command.text.into() }];
    let failure = command.exit_code.filter(|_| command.failed());
    fields.extend(failure.map(|code| Field { name: "result", value: format!("(exit {code})").into() }));
    let (effect, folder) = (Effect::Shell, Some(command.folder));
    reading.emit(Body::Call(&Call {
        id: &id,
        name: "shell",
        effect,
        fields,
        paths: Vec::new(),
        folder,
        nested: false,
    }));
    reading.time = reading.time.map(|started| started.plus(command.duration_ms));
    reading.emit(Body::Output { call_id: &id, text: command.output, failed: command.failed() });
}
