//! Counting prompts, tool calls and tokens, each once however often files and forks repeat it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::catalog::{Gathered, drop_repeats};
use crate::model::{Body, Effect, Identity, Kinds, Message, Origin, Period, Time, Usage};
use crate::scan::{Job, parallel};
use crate::sources::{Sink, Span, Transcript, Want};

pub struct Event {
    pub time: Option<Time>,
    pub what: What,
    pub model: Option<Arc<str>>,
    key: u64,
    origin: Origin,
}

pub enum What {
    Prompt,
    Call { tool: Arc<str> },
    Request(Usage),
}

#[derive(Default)]
struct Counter {
    events: Vec<Event>,
    names: HashSet<Arc<str>>,
    /// The place of each request's event.
    requests: HashMap<u64, usize>,
    /// The events from here on have not been given a model yet.
    unattributed: usize,
    /// The place of a script's call, until one of the calls that it made takes over.
    script: Option<usize>,
}

/// Sessions with nothing of their own in the period are left out.
pub fn count<'a>(transcripts: &'a [Transcript], period: Period, job: &Job) -> Vec<Gathered<'a, Event>> {
    let mut largest_first: Vec<&Transcript> = transcripts.iter().collect();
    largest_first.sort_by_key(|transcript| std::cmp::Reverse(transcript.bytes));
    let mut sessions = parallel::filter_map(&largest_first, job, |&transcript| {
        let mut counter = Counter::default();
        let facts =
            transcript.read(Want::new(Kinds::USER | Kinds::TOOL_INPUT | Kinds::USAGE, Span::Whole), &mut counter, job);
        counter.attribute_to(facts.model.as_deref().unwrap_or_default());
        let mut events = counter.events;
        // A subagent's task was not typed by anyone.
        events.retain(|event| {
            period.contains(event.time) && !(matches!(event.what, What::Prompt) && facts.parent_id.is_some())
        });
        events.shrink_to_fit();
        facts.is_session().then_some(Gathered { transcript, facts, items: events })
    });
    drop_repeats(&mut sessions, |event| (event.key, event.origin));
    sessions.retain(|session| !session.items.is_empty());
    sessions
}

impl Sink for Counter {
    fn message(&mut self, message: &Message) {
        let what = match message.body {
            Body::Prompt(_) => What::Prompt,
            Body::Call(call) => What::Call { tool: self.name(call.name) },
            _ => return,
        };
        let event =
            Event { time: message.time, what, model: None, key: message.key(), origin: message.identity.origin };
        match (&message.body, self.script.take()) {
            (Body::Call(call), Some(script)) if call.nested => {
                self.events[script] = Event { model: self.events[script].model.take(), ..event }
            }
            (body, _) => {
                self.script =
                    matches!(body, Body::Call(call) if call.effect == Effect::Script).then_some(self.events.len());
                self.events.push(event);
            }
        }
    }

    fn usage(&mut self, usage: Usage, model: &str, time: Option<Time>, identity: Identity) {
        let key = identity.key.unwrap_or_default();
        let place = *self.requests.entry(key).or_insert(self.events.len());
        match self.events.get_mut(place) {
            // An earlier report of a request may have been made while it was still streaming.
            Some(Event { what: What::Request(known), .. }) if usage.output > known.output => *known = usage,
            Some(_) => {}
            None => {
                self.events.push(Event { time, what: What::Request(usage), model: None, key, origin: identity.origin })
            }
        }
        self.attribute_to(model);
    }
}

impl Counter {
    /// A prompt belongs to the model that answered it.
    fn attribute_to(&mut self, model: &str) {
        let model = (!model.is_empty()).then(|| self.name(model));
        self.events[self.unattributed..].iter_mut().for_each(|event| event.model.clone_from(&model));
        self.unattributed = self.events.len();
    }

    fn name(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            self.names.insert(name.clone());
            name
        })
    }
}
