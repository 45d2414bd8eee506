//! Folding events that say the same thing.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use foldhash::HashMap;

use super::gist::telling_words;
use super::{Direction, Place, Query};
use crate::logs::Record;
use crate::model::Time;
use crate::scan::parallel::lock;

/// Keeps memory bounded when no two errors are alike.
const MOST_KINDS: usize = 200_000;
/// The fields that say what went wrong, where the message says only what was being done.
const CAUSES: [&str; 9] =
    ["err", "err.type", "err.message", "error", "error.message", "exception", "exc_info", "Exception", "@x"];
/// The fields whose numbers name a kind of error.
const CODES: [&str; 7] = ["code", "errno", "status_code", "status", "statusCode", "res.statusCode", "err.code"];

#[derive(Clone, Copy)]
pub struct Repeats {
    pub latest: Place,
    pub first_seen: Time,
    pub count: u64,
}

impl Query<'_> {
    /// The latest first.
    pub fn repeats(&self) -> Vec<Repeats> {
        let kinds = Mutex::new(HashMap::<u64, Repeats>::default());
        self.sweep(Direction::Older, &|| None, &|file, chunk| {
            let app = chunk.file.app;
            let found = self.candidates(chunk).filter(|event| self.confirms(event)).map(|event| {
                let mut kind = DefaultHasher::new();
                (&app.name, &app.environment, event.level).hash(&mut kind);
                hash_gist(&event.record(self.scrub), &mut kind);
                (kind.finish(), Place::of(&event, file))
            });
            let found: Vec<_> = found.collect();
            let mut kinds = lock(&kinds);
            for (kind, place) in found {
                if kinds.len() == MOST_KINDS && !kinds.contains_key(&kind) {
                    self.job.warn(format_args!("errors left out: over {MOST_KINDS} kinds"), &chunk.file.path);
                    continue;
                }
                let repeats = kinds.entry(kind).or_insert(Repeats { latest: place, first_seen: place.time, count: 0 });
                repeats.latest = repeats.latest.max(place);
                repeats.first_seen = repeats.first_seen.min(place.time);
                repeats.count += 1;
            }
        });
        let mut all: Vec<_> = lock(&kinds).values().copied().collect();
        all.sort_unstable_by_key(|repeats| Reverse(repeats.latest));
        all
    }
}

fn hash_gist(record: &Record, hasher: &mut DefaultHasher) {
    hash_words(&record.message, hasher);
    record.leaves(&mut |name, value| {
        if CODES.contains(&name) {
            value.hash(hasher);
        } else if record.message.is_empty() || CAUSES.contains(&name) {
            hash_words(value, hasher);
        }
    });
}

fn hash_words(text: &str, hasher: &mut DefaultHasher) {
    telling_words(text, &mut |word| word.hash(hasher));
}
