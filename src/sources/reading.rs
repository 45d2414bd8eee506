//! One read of one transcript: what the caller wants, and where the decoder puts what it finds.

use std::ops::Range;

use crate::model::{Body, Facts, Identity, Kind, Kinds, Message, Seq, Time, Usage, fingerprint};
use crate::scan::{Ballast, Job, Verdict};

/// A session that has this many messages and no prompt yet is taken to have none.
const OPENING_MESSAGES: u32 = 16;
/// More than enough of a first line to mask a secret in it and then cut it for display.
const FIRST_LINE_BYTES: usize = 8 << 10;
/// A longer record is mostly an image, a file or a signature, and adds no more to the conversation's length.
const WEIGHT_LIMIT: usize = 4000;
const LEAST_WEIGHT: usize = 100;
const TYPICAL_MESSAGE_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
pub struct Want<'a> {
    pub kinds: Kinds,
    pub span: Span<'a>,
    pub prefilter: Option<&'a dyn Prefilter>,
    /// Without this, a call may come with only its id and name.
    pub arguments: bool,
    /// Go no further than the opening of a file in which the prefilter passes nothing, and set `Facts::skimmed`.
    pub may_skim: bool,
    /// Parse every record, wanted or not. Slow, and the measure that the fast path is held to.
    pub thorough: bool,
}

/// A span starts with the session's opening, which is where its facts are. A source may read more than asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Span<'a> {
    Whole,
    /// Up to the first prompt.
    Opening,
    /// No more of the opening than tells the project.
    Project,
    From(Seq),
    /// These messages, in increasing order.
    At(&'a [Seq]),
    /// About this many bytes at the end.
    Ending(u64),
}

pub trait Prefilter: Sync {
    /// False only if the undecoded record, which can hold only `kinds`, certainly has nothing of interest.
    fn passes(&self, kinds: Kinds, raw: &[u8]) -> bool;

    /// False only if a session needs no reading for the sake of any of these records.
    fn passes_block(&self, lines: &[u8]) -> bool {
        self.passes(Kinds::MESSAGES, lines)
    }

    /// The same, where one message may be spread over these lines and others.
    fn passes_fragment(&self, _lines: &[u8]) -> bool {
        true
    }
}

pub trait Sink {
    fn message(&mut self, message: &Message);

    /// One model request. Reports with the same key are the same request.
    fn usage(&mut self, _usage: Usage, _model: &str, _time: Option<Time>, _identity: Identity) {}

    /// These messages were taken back. Complete only in a read of every prompt.
    fn undo(&mut self, _seqs: Range<Seq>) {}

    /// A record of a type that the decoder has never heard of. Complete only in a thorough read.
    fn unknown(&mut self, _record_type: &str) {}

    fn is_done(&self) -> bool {
        false
    }
}

/// What a record's first bytes tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// Certainly holds nothing that the decoder uses.
    Noise,
    /// Changes how other records are read, or is a fact about the session.
    Structure,
    /// Certainly holds nothing but these.
    Holds(Kinds),
    /// Tool output whose full text is in another file, where no prefilter sees it.
    Elsewhere,
    Unknown,
}

pub(super) struct Reading<'a> {
    pub want: Want<'a>,
    pub job: &'a Job,
    pub facts: Facts,
    pub sink: &'a mut dyn Sink,
    /// The place, time and identity of the record being decoded. Its messages take them in turn.
    pub seq: Seq,
    pub position: u64,
    pub time: Option<Time>,
    pub identity: Identity,
    record_seq: Seq,
    messages: u32,
}

impl Span<'_> {
    /// For a store that counts messages: whether the one that owns `seqs`, with `later` more after it, is wanted.
    pub(super) fn covers(self, seqs: Range<Seq>, later: u64) -> bool {
        match self {
            Span::Whole | Span::Opening | Span::Project => true,
            Span::From(seq) => seq < seqs.end,
            Span::At(wanted) => wanted.iter().any(|seq| seqs.contains(seq)),
            Span::Ending(bytes) => later <= Span::messages_in(bytes),
        }
    }

    pub(super) fn is_at_start(self) -> bool {
        matches!(self, Span::Opening | Span::Project)
    }

    pub(super) fn messages_in(bytes: u64) -> u64 {
        bytes / TYPICAL_MESSAGE_BYTES
    }
}

impl<'a> Want<'a> {
    pub fn new(kinds: Kinds, span: Span<'a>) -> Want<'a> {
        Want { kinds, span, prefilter: None, arguments: true, may_skim: false, thorough: false }
    }

    /// `envelope` is about how many bytes of such a record are not conversation.
    pub(super) fn judge(&self, class: Class, raw: &[u8], envelope: usize) -> Verdict {
        let weight = raw.len().min(WEIGHT_LIMIT).saturating_sub(envelope).max(LEAST_WEIGHT) as u64;
        let (keep, weight) = match class {
            Class::Noise => (false, 0),
            Class::Structure => (true, 0),
            Class::Elsewhere => (self.kinds.has(Kind::ToolOutput), 0),
            Class::Unknown => (true, weight),
            Class::Holds(kinds) => (self.admits(kinds, raw), if kinds.meets(Kinds::CONVERSATION) { weight } else { 0 }),
        };
        Verdict { keep: keep || self.thorough, weight }
    }

    pub(super) fn leaving_out(&self, ballast: &'static Ballast) -> &'static Ballast {
        if self.thorough { &Ballast::NONE } else { ballast }
    }

    fn admits(&self, kinds: Kinds, raw: &[u8]) -> bool {
        self.kinds.meets(kinds) && self.prefilter.is_none_or(|prefilter| prefilter.passes(kinds, raw))
    }
}

impl<F: FnMut(&Message)> Sink for F {
    fn message(&mut self, message: &Message) {
        self(message);
    }
}

impl<'a> Reading<'a> {
    pub fn new(want: Want<'a>, sink: &'a mut dyn Sink, job: &'a Job, facts: Facts) -> Reading<'a> {
        Reading {
            want,
            job,
            facts,
            sink,
            seq: 0,
            position: 0,
            time: None,
            identity: Identity::ORIGINAL,
            record_seq: 0,
            messages: 0,
        }
    }

    /// Until the first prompt every record that may matter is parsed, whatever the caller wants.
    pub fn in_opening(&self) -> bool {
        self.facts.first_prompt.is_none() && self.messages < OPENING_MESSAGES
    }

    pub fn is_done(&self) -> bool {
        self.facts.background
            || self.job.is_cancelled()
            || (!self.in_opening() && (self.want.span.is_at_start() || self.sink.is_done()))
            || (self.want.span == Span::Project && self.facts.project.is_some())
    }

    /// What to look through the session with before decoding it, if that is wanted.
    pub fn skimmer(&self) -> Option<&'a dyn Prefilter> {
        self.want.prefilter.filter(|_| self.want.may_skim)
    }

    /// The skimmer has passed nothing.
    pub fn stop_after_opening(&mut self) {
        (self.want.span, self.facts.skimmed) = (Span::Opening, true);
    }

    /// Weighs a record, and says whether to parse it.
    pub fn admits(&mut self, class: Class, raw: &[u8], envelope: usize) -> bool {
        let verdict = self.want.judge(class, raw, envelope);
        self.pass(verdict.weight);
        verdict.keep || (self.in_opening() && class != Class::Noise)
    }

    /// Moves on to a record of this weight.
    pub fn pass(&mut self, weight: u64) {
        self.position = self.facts.length;
        self.facts.length += weight;
    }

    pub fn start_record(&mut self, seq: Seq) {
        (self.seq, self.record_seq) = (seq, seq);
    }

    /// Passes on a message and moves to the next `seq`. A decoder calls this or `skip` for every message in a record,
    /// whatever is wanted, so that a message has the same `seq` in every read.
    pub fn emit(&mut self, body: Body) {
        let seq = self.seq;
        self.skip();
        let is_blank = !matches!(body, Body::Call(_) | Body::Output { .. }) && body.text().trim_start().is_empty();
        if is_blank || self.facts.background {
            return;
        }
        self.observe(&body);
        if self.wants(body.kind()) {
            let key = self.identity.key.map(|key| fingerprint((key, seq - self.record_seq)));
            self.sink.message(&Message {
                seq,
                position: self.position,
                time: self.time,
                identity: Identity { key, ..self.identity },
                body,
            });
        }
    }

    pub fn skip(&mut self) {
        self.seq += 1;
    }

    pub fn wants(&self, kind: Kind) -> bool {
        self.want.kinds.has(kind)
    }

    pub fn wants_arguments(&self) -> bool {
        self.want.arguments && self.wants(Kind::ToolInput)
    }

    /// `request` tells this model request from the session's others, and is the same in a fork's copy.
    pub fn usage(&mut self, usage: Usage, request: u64) {
        if self.want.kinds.meets(Kinds::USAGE) && usage != Usage::default() {
            let identity = Identity { key: Some(request), ..self.identity };
            self.sink.usage(usage, self.facts.model.as_deref().unwrap_or_default(), self.time, identity);
        }
    }

    pub fn set_model(&mut self, model: &str) {
        if !model.is_empty() && self.facts.model.as_deref() != Some(model) {
            self.facts.model = Some(model.to_owned());
        }
    }

    fn observe(&mut self, body: &Body) {
        let facts = &mut self.facts;
        facts.started = facts.started.into_iter().chain(self.time).min();
        facts.ended = facts.ended.max(self.time);
        facts.ends_in_gap = false;
        if !matches!(body, Body::Command(_) | Body::Output { .. }) {
            facts.has_conversation = true;
            self.messages = self.messages.saturating_add(1);
        }
        if let (Body::Prompt(text), None) = (body, &facts.first_prompt) {
            // A prompt that opens with a picture is named by its words.
            let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            let line = lines.find(|line| *line != super::content::IMAGE).unwrap_or(super::content::IMAGE);
            facts.first_prompt = Some(line[..line.floor_char_boundary(FIRST_LINE_BYTES)].to_owned());
        }
    }
}
