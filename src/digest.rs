//! Where a session stands: what was asked, what was said last, what was changed and what failed.
//!
//! Its texts are as recorded. Whoever shows one cleans it first.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use crate::model::{Body, Call, Effect, Facts, Kinds, Message, Seq, Touch, path};
use crate::pages::Role;
use crate::scan::Job;
use crate::sources::{Plan, Sink, Span, TellingOutput, Transcript, Want};

/// More than are ever shown, since some may turn out to have been undone.
const SAID_KEPT: usize = 64;
const FAILURES_KEPT: usize = 8;
/// Far more calls than are ever made at once.
const OPEN_KEPT: usize = 500;

pub struct Digest {
    pub facts: Facts,
    pub prompts: u64,
    pub goal: Option<Said>,
    pub summary: Option<Said>,
    /// The last prompt that stands, however many replies followed it.
    pub last_prompt: Option<Said>,
    /// Prompts and replies, oldest first.
    pub recent: Vec<Said>,
    pub plan: Plan,
    /// Normalized, in the order of the changes, with repeats.
    pub changed: Vec<String>,
    /// Oldest first, each command once.
    pub failures: Vec<Failure>,
}

#[derive(Clone)]
pub struct Said {
    pub seq: Seq,
    pub role: Role,
    pub text: String,
}

pub struct Failure {
    pub seq: Seq,
    pub command: String,
    pub output: String,
    pub passed_later: bool,
    is_retried: bool,
}

/// A call that matters if it turns out to have worked, or not to have.
struct Deed {
    seq: Seq,
    failed: bool,
    changed: Vec<String>,
    plan_edit: Option<(String, Vec<(String, String)>)>,
}

/// A call that awaits its result.
struct Open {
    deed: Option<usize>,
    command: Option<(Seq, String)>,
}

#[derive(Default)]
struct Reader {
    prompts: Vec<Said>,
    summaries: Vec<Said>,
    replies: VecDeque<Said>,
    deeds: Vec<Deed>,
    /// By the id of the call.
    open: HashMap<String, Open>,
    /// The one that a wait is taken to be for.
    last_command: String,
    failures: Vec<Failure>,
    undone: Vec<Range<Seq>>,
}

impl Digest {
    /// Only the parts that `kinds` can tell are filled in.
    pub fn read(transcript: &Transcript, kinds: Kinds, job: &Job) -> Digest {
        let mut reader = Reader::default();
        let facts = transcript.read(
            Want { prefilter: Some(&TellingOutput), ..Want::new(kinds, Span::Whole) },
            &mut reader,
            job,
        );
        let Reader { prompts, summaries, replies, deeds, failures, undone, .. } = reader;
        let stands = |seq: Seq| !undone.iter().any(|seqs| seqs.contains(&seq));
        let (mut plan, mut changed) = (Plan::default(), Vec::new());
        // Undoing a turn does not always restore its files, so its changes still count.
        for deed in deeds.into_iter().filter(|deed| !deed.failed) {
            changed
                .extend(deed.changed.iter().map(|it| path::resolve(facts.project.as_deref().unwrap_or_default(), it)));
            deed.plan_edit.iter().filter(|_| stands(deed.seq)).for_each(|(tool, fields)| plan.apply(tool, fields));
        }
        let count = prompts.len() as u64;
        let prompts: Vec<Said> = prompts.into_iter().filter(|said| stands(said.seq)).collect();
        let last_prompts = prompts.iter().rev().take(SAID_KEPT).cloned();
        let mut recent: Vec<Said> = last_prompts.chain(replies.into_iter().filter(|said| stands(said.seq))).collect();
        recent.sort_by_key(|said| said.seq);
        Digest {
            prompts: count,
            goal: prompts.first().cloned(),
            summary: summaries.into_iter().rfind(|said| stands(said.seq)),
            last_prompt: prompts.last().cloned(),
            recent,
            plan,
            changed,
            failures,
            facts,
        }
    }

    /// What the last prompt finally got, if anything yet.
    pub fn last_reply(&self) -> Option<&Said> {
        self.recent.last().filter(|said| said.role == Role::Assistant)
    }
}

impl Sink for Reader {
    fn message(&mut self, message: &Message) {
        let said = |role| Said { seq: message.seq, role, text: message.body.text().to_owned() };
        match message.body {
            Body::Prompt(_) => self.prompts.push(said(Role::User)),
            Body::Summary(_) => self.summaries.push(said(Role::System)),
            Body::Reply(_) => {
                // Only failed results are sure to be read. A command that the model has spoken after did not fail.
                for failure in &mut self.failures {
                    failure.passed_later |= std::mem::take(&mut failure.is_retried);
                }
                if self.open.len() > OPEN_KEPT {
                    self.open.clear();
                }
                self.replies.push_back(said(Role::Assistant));
                self.replies.drain(..self.replies.len().saturating_sub(SAID_KEPT));
            }
            Body::Command(typed) => {
                let command = typed.strip_prefix('!').map(|command| (message.seq, command.to_owned()));
                self.open.insert(String::new(), Open { deed: None, command });
            }
            Body::Call(call) => self.call(call, message.seq),
            Body::Output { call_id, text, failed } => self.output(call_id, text, failed),
            Body::Thinking(_) => {}
        }
    }

    fn undo(&mut self, seqs: Range<Seq>) {
        self.undone.push(seqs);
    }
}

impl Reader {
    fn call(&mut self, call: &Call, seq: Seq) {
        let changes = call.paths.iter().filter(|_| call.touch() == Some(Touch::Changed));
        let changed: Vec<_> =
            changes.map(|spelling| path::resolve(call.folder.unwrap_or_default(), spelling)).collect();
        let fields = || call.fields.iter().map(|field| (field.name.to_owned(), field.value.to_string())).collect();
        let plan_edit = Plan::heeds(call).then(|| (call.name.to_owned(), fields()));
        if call.effect == Effect::Shell && changed.is_empty() {
            self.last_command = call.gist().into_owned();
            self.failures.iter_mut().for_each(|failure| failure.is_retried |= failure.command == self.last_command);
        }
        let runs = matches!(call.effect, Effect::Shell | Effect::Wait) && changed.is_empty();
        let command = runs.then(|| (seq, self.last_command.clone()));
        let deed = (!changed.is_empty() || plan_edit.is_some()).then(|| {
            self.deeds.push(Deed { seq, failed: false, changed, plan_edit });
            self.deeds.len() - 1
        });
        if deed.is_some() || command.is_some() {
            self.open.insert(call.id.to_owned(), Open { deed, command });
        }
    }

    fn output(&mut self, call_id: &str, text: &str, failed: bool) {
        let Some(Open { deed, command }) = self.open.remove(call_id) else { return };
        if let Some(deed) = deed.map(|deed| &mut self.deeds[deed]) {
            deed.failed = failed;
            deed.plan_edit.iter_mut().for_each(|(_, fields)| fields.push((Plan::RESULT.to_owned(), text.to_owned())));
        }
        if let Some((seq, command)) = command.filter(|_| failed) {
            self.failures.retain(|failure| failure.command != command);
            self.failures.push(Failure {
                seq,
                command,
                output: text.to_owned(),
                passed_later: false,
                is_retried: false,
            });
            self.failures.drain(..self.failures.len().saturating_sub(FAILURES_KEPT));
        }
    }
}
