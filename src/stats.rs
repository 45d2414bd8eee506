//! Counting prompts, tool calls and tokens, each once however often files and forks repeat it.

use std::num::NonZeroU32;
use std::sync::Arc;

use foldhash::HashMap;

use crate::catalog::{Gathered, drop_repeats};
use crate::model::{Body, Effect, Identity, Kinds, Message, Origin, Period, Time, Usage};
use crate::scan::{Job, parallel};
use crate::sources::{Sink, Span, Transcript, Want};

/// A large history has millions of these, so the fields are narrow.
pub struct Event {
    pub what: What,
    pub model: Option<Name>,
    key: u64,
    /// Since the epoch.
    seconds: Option<NonZeroU32>,
    origin: Origin,
    is_in_period: bool,
}

pub enum What {
    Prompt,
    Call { tool: Name },
    Request(Tokens),
}

/// One request's [`Usage`].
#[derive(Clone, Copy)]
pub struct Tokens {
    pub input: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub output: u32,
}

/// Half the size of an `Arc<str>`.
type Name = Arc<String>;

#[derive(Default)]
struct Counter {
    period: Period,
    events: Vec<Event>,
    names: HashMap<String, Name>,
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
        let mut counter = Counter { period, ..Counter::default() };
        let want = Want::new(Kinds::USER | Kinds::TOOL_INPUT | Kinds::USAGE, Span::Whole);
        let facts = transcript.read(Want { arguments: false, ..want }, &mut counter, job);
        counter.attribute_to(facts.model.as_deref().unwrap_or_default());
        let mut events = counter.events;
        // A subagent's task was not typed by anyone.
        events.retain(|event| event.is_in_period && !(matches!(event.what, What::Prompt) && facts.parent_id.is_some()));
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
        let event = self.event(what, message.time, message.key(), message.identity.origin);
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
        let (key, usage) = (identity.key.unwrap_or_default(), Tokens::from(usage));
        let place = *self.requests.entry(key).or_insert(self.events.len());
        match self.events.get_mut(place) {
            // An earlier report of a request may have been made while it was still streaming.
            Some(Event { what: What::Request(known), .. }) if usage.output > known.output => *known = usage,
            Some(_) => {}
            None => self.events.push(self.event(What::Request(usage), time, key, identity.origin)),
        }
        self.attribute_to(model);
    }
}

impl Event {
    pub fn time(&self) -> Option<Time> {
        self.seconds.map(|seconds| Time(i64::from(seconds.get()) * 1000))
    }
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Tokens {
        let [input, cache_read, cache_write, output] = [usage.input, usage.cache_read, usage.cache_write, usage.output]
            .map(|count| count.try_into().unwrap_or(u32::MAX));
        Tokens { input, cache_read, cache_write, output }
    }
}

impl Counter {
    fn event(&self, what: What, time: Option<Time>, key: u64, origin: Origin) -> Event {
        let seconds = time.and_then(|time| NonZeroU32::new((time.0 / 1000).try_into().ok()?));
        Event { what, model: None, key, seconds, origin, is_in_period: self.period.contains(time) }
    }

    /// A prompt belongs to the model that answered it.
    fn attribute_to(&mut self, model: &str) {
        if self.unattributed == self.events.len() {
            return;
        }
        let model = (!model.is_empty()).then(|| self.name(model));
        self.events[self.unattributed..].iter_mut().for_each(|event| event.model.clone_from(&model));
        self.unattributed = self.events.len();
    }

    fn name(&mut self, name: &str) -> Name {
        let known = self.names.get(name).cloned();
        known.unwrap_or_else(|| self.names.entry(name.to_owned()).or_insert(Arc::new(name.to_owned())).clone())
    }
}
