//! One query, and the few ways of running it: the nearest events, counts, repeats, and what is new.

mod count;
mod cursor;
mod fetch;
mod follow;
mod gist;
mod nearest;
mod pattern;
mod repeats;
mod sweep;

pub use count::Census;
pub use cursor::Cursor;
pub use fetch::Found;
pub use pattern::Pattern;
pub use repeats::Repeats;
pub use sweep::Direction;

use super::files::{Chunk, Event, LogFile};
use super::{App, Level};
use crate::model::{Period, Time};
use crate::scan::Job;
use crate::scrub::Scrub;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub files: &'a [LogFile<'a>],
    /// Only the files of this app, in its environment.
    pub stream: Option<&'a App>,
    pub period: Period,
    /// The lowest level that is wanted.
    pub level: Level,
    pub pattern: Option<&'a Pattern>,
    /// Leaves out a last record that is still being written.
    pub is_tail: bool,
    pub scrub: Scrub,
    pub job: &'a Job,
}

/// Where an event is. Places sort as events are shown: by time, and then as they were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub time: Time,
    /// An index into the query's files.
    pub file: usize,
    offset: u64,
}

impl Query<'_> {
    /// The events of a chunk that may be wanted, which is told without decoding any.
    fn candidates<'c>(&'c self, chunk: &'c Chunk) -> impl Iterator<Item = Event<'c>> {
        let pattern = self.pattern.filter(|_| chunk.file.is_literal());
        let may_match = move |raw| pattern.is_none_or(|pattern| pattern.may_be_in(raw));
        // Most chunks of a search are ruled out whole, before they are split into lines.
        let events = may_match(chunk.bytes).then(|| chunk.events()).into_iter().flatten();
        events.filter(move |it| it.level >= self.level && self.period.contains(Some(it.time)) && may_match(it.bytes))
    }

    fn confirms(&self, event: &Event) -> bool {
        !(self.is_tail && event.is_unfinished())
            && self.pattern.is_none_or(|pattern| pattern.matches(event, self.scrub))
    }
}

impl Place {
    fn of(event: &Event, file: usize) -> Place {
        Place { time: event.time, file, offset: event.offset }
    }
}
