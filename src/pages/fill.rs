//! Reading the text of some of a layout's entries.

use std::ops::Range;

use foldhash::HashMap;

use super::layout::Slot;
use super::{CallLine, Entry, Layout};
use crate::model::{Body, Call, Kind, Kinds, Message};
use crate::scan::Job;
use crate::scrub::Scrub;
use crate::sources::{Sink, Span, Want};

pub const CALL_LINE_BYTES: usize = 160;
pub const NAME_BYTES: usize = 100;

struct Filler<'a> {
    slots: &'a [Slot],
    entries: Vec<Entry>,
    scrub: Scrub,
    /// The calls whose result has not come yet: the entry, and the line in it if the call is folded.
    open: HashMap<String, (usize, Option<usize>)>,
    is_past: bool,
}

impl Layout<'_> {
    /// Places past the end are left out.
    pub fn entries(&self, places: Range<usize>, scrub: Scrub, job: &Job) -> Vec<Entry> {
        let slots = &self.slots[places.start.min(self.len())..places.end.min(self.len())];
        let Some(first) = slots.first() else { return Vec::new() };
        let blank = |slot: &Slot| Entry {
            kind: slot.kind,
            undone: self.undone.iter().any(|seqs| seqs.contains(&slot.seq)),
            ..Entry::blank(slot.seq, slot.role)
        };
        let mut filler = Filler {
            slots,
            entries: slots.iter().map(blank).collect(),
            scrub,
            open: HashMap::default(),
            is_past: false,
        };
        self.transcript.read(Want::new(Kinds::MESSAGES, Span::From(first.seq)), &mut filler, job);
        filler.entries
    }
}

impl Sink for Filler<'_> {
    fn message(&mut self, message: &Message) {
        let before = self.slots.partition_point(|slot| slot.seq <= message.seq).checked_sub(1);
        let place = before.filter(|&place| message.seq <= self.slots[place].last);
        let own = place.filter(|&place| self.slots[place].seq == message.seq);
        self.is_past = self.slots.last().is_none_or(|last| message.seq > last.last);
        if let Some(own) = own {
            self.entries[own].timestamp = message.time;
        }
        match (&message.body, place, own) {
            (Body::Call(call), Some(place), _) => self.call(call, place),
            (Body::Output { call_id, text, failed }, _, _) => self.output(call_id, text, *failed, own),
            (body, _, Some(own)) => self.entries[own].content = self.scrub.clean(body.text()).into_owned(),
            // A call that is still open when the user speaks again was interrupted.
            (Body::Prompt(_), _, _) if self.is_past => self.open.clear(),
            _ => {}
        }
    }

    fn is_done(&self) -> bool {
        self.is_past && self.open.is_empty()
    }
}

impl Filler<'_> {
    fn call(&mut self, call: &Call, place: usize) {
        let (entry, call) = (&mut self.entries[place], self.scrub.arguments(call));
        let name = self.scrub.line(call.name, NAME_BYTES);
        let line = if entry.kind == Some(Kind::ToolInput) {
            (entry.name, entry.content) = (Some(name), self.scrub.clean(&call.whole()).into_owned());
            None
        } else {
            entry.tool_calls.push(CallLine {
                name,
                input: self.scrub.line(&call.gist(), CALL_LINE_BYTES),
                failed: false,
            });
            Some(entry.tool_calls.len() - 1)
        };
        self.open.insert(call.id.to_owned(), (place, line));
    }

    fn output(&mut self, call_id: &str, text: &str, failed: bool, own: Option<usize>) {
        let name = self.open.remove(call_id).and_then(|(place, line)| {
            let entry = &mut self.entries[place];
            let Some(line) = line.map(|line| &mut entry.tool_calls[line]) else {
                entry.failed = failed;
                return entry.name.clone();
            };
            line.failed = failed;
            Some(line.name.clone())
        });
        if let Some(entry) = own.map(|own| &mut self.entries[own]) {
            (entry.content, entry.name, entry.failed) = (self.scrub.clean(text).into_owned(), name, failed);
        }
    }
}
