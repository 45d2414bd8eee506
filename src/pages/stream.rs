//! Going through a session's messages one by one, with nothing folded and no text kept.

use std::ops::ControlFlow;

use super::Layout;
use crate::model::{Kinds, Message};
use crate::scan::Job;
use crate::sources::{Sink, Span, Want};

struct Stream<'a, F> {
    layout: &'a Layout<'a>,
    each: F,
    is_done: bool,
}

impl Layout<'_> {
    /// `each` gets the prompts, replies and calls, the kinds in `include`, and whether each was undone. Their text
    /// is as it was recorded, so it has yet to be cleaned.
    pub fn stream(&self, include: Kinds, job: &Job, each: impl FnMut(&Message, bool) -> ControlFlow<()>) {
        let kinds = Kinds::USER | Kinds::ASSISTANT | Kinds::TOOL_INPUT | include;
        self.transcript.read(Want::new(kinds, Span::Whole), &mut Stream { layout: self, each, is_done: false }, job);
    }
}

impl<F: FnMut(&Message, bool) -> ControlFlow<()>> Sink for Stream<'_, F> {
    fn message(&mut self, message: &Message) {
        let is_undone = self.layout.undone.iter().any(|seqs| seqs.contains(&message.seq));
        self.is_done = self.is_done || (self.each)(message, is_undone).is_break();
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}
