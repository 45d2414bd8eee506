//! Deciding which messages are entries, and which calls fold onto each.

use std::ops::Range;

use super::Role;
use crate::model::{Body, Facts, Kind, Kinds, Message, Seq};
use crate::scan::Job;
use crate::sources::{Sink, Span, Transcript, Want};

/// A longer run of calls goes on in a further entry, so that any one entry fits a reply.
const FOLD_LIMIT: usize = 30;

pub struct Layout<'a> {
    pub transcript: &'a Transcript,
    pub facts: Facts,
    pub prompts: u64,
    pub(super) slots: Vec<Slot>,
    pub(super) undone: Vec<Range<Seq>>,
}

/// A message that must start an entry.
#[derive(Clone, Copy)]
pub enum Anchor {
    /// Shown whole, whatever its kind.
    Shown(Seq),
    /// Shown as it would be anyway, but not folded onto the entry before.
    Unfolded(Seq),
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub seq: Seq,
    /// The `seq` of the last call folded onto it, or its own.
    pub last: Seq,
    pub role: Role,
    /// Set for the kinds that are only shown on request.
    pub kind: Option<Kind>,
}

#[derive(Default)]
struct Survey {
    slots: Vec<Slot>,
    prompts: u64,
    undone: Vec<Range<Seq>>,
}

impl<'a> Layout<'a> {
    /// `include` adds kinds to the prompts, replies and summaries.
    pub fn read(transcript: &'a Transcript, include: Kinds, anchor: Option<Anchor>, job: &Job) -> Layout<'a> {
        let mut survey = Survey::default();
        let kinds = Kinds::USER | Kinds::ASSISTANT | Kinds::TOOL_INPUT | include;
        let facts = transcript.read(Want { arguments: false, ..Want::new(kinds, Span::Whole) }, &mut survey, job);
        if let Some(Anchor::Shown(seq)) = anchor {
            let mut add = |message: &Message| survey.slots.extend((message.seq == seq).then(|| Slot::of(message)));
            transcript.read(Want::new(Kinds::MESSAGES, Span::At(&[seq])), &mut add, job);
        }
        survey.slots.sort_by_key(|slot| slot.seq);
        survey.slots.dedup_by_key(|slot| slot.seq);
        Layout {
            transcript,
            facts,
            prompts: survey.prompts,
            slots: fold(survey.slots, include, anchor),
            undone: survey.undone,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The place of the first entry at or after `seq`.
    pub fn place_of(&self, seq: Seq) -> usize {
        self.slots.partition_point(|slot| slot.seq < seq)
    }
}

fn fold(messages: Vec<Slot>, include: Kinds, anchor: Option<Anchor>) -> Vec<Slot> {
    let (mut slots, mut folded) = (Vec::<Slot>::new(), 0);
    for message in messages {
        let is_shown = matches!(anchor, Some(Anchor::Shown(seq)) if seq == message.seq);
        if is_shown || message.kind.is_none_or(|kind| include.has(kind)) {
            slots.push(message);
            folded = 0;
        } else if message.kind == Some(Kind::ToolInput) {
            let may_fold = folded < FOLD_LIMIT && !matches!(anchor, Some(Anchor::Unfolded(seq)) if seq == message.seq);
            match slots.last_mut().filter(|last| may_fold && last.role == Role::Assistant && last.kind.is_none()) {
                Some(last) => (last.last, folded) = (message.seq, folded + 1),
                None => {
                    slots.push(Slot { kind: None, ..message });
                    folded = 1;
                }
            }
        }
    }
    slots
}

impl Slot {
    fn of(message: &Message) -> Slot {
        let (role, kind) = match message.body {
            Body::Prompt(_) | Body::Command(_) => (Role::User, None),
            Body::Reply(_) => (Role::Assistant, None),
            Body::Summary(_) => (Role::System, None),
            Body::Thinking(_) | Body::Call(_) => (Role::Assistant, Some(message.body.kind())),
            Body::Output { .. } => (Role::Tool, Some(Kind::ToolOutput)),
        };
        Slot { seq: message.seq, last: message.seq, role, kind }
    }
}

impl Sink for Survey {
    fn message(&mut self, message: &Message) {
        self.prompts += u64::from(matches!(message.body, Body::Prompt(_)));
        self.slots.push(Slot::of(message));
    }

    fn undo(&mut self, seqs: Range<Seq>) {
        self.undone.push(seqs);
    }
}
