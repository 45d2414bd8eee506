//! Counting events.

use std::sync::Mutex;

use foldhash::HashMap;

use super::Query;
use crate::logs::Level;
use crate::model::Time;
use crate::scan::parallel::lock;

const HOUR: i64 = 60 * Time::MINUTE;

/// How well one file was understood.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub events: u64,
    pub lines_not_understood: u64,
    pub last_event: Option<Time>,
}

impl Query<'_> {
    /// By the index of the file, the start of the hour and the level.
    pub fn count(&self) -> HashMap<(usize, Time, Level), u64> {
        let total = Mutex::new(HashMap::default());
        self.sweep_all(&|file, chunk| {
            let mut counts = HashMap::<_, u64>::default();
            for event in self.candidates(chunk).filter(|event| self.confirms(event)) {
                *counts.entry((file, Time(event.time.0.div_euclid(HOUR) * HOUR), event.level)).or_default() += 1;
            }
            let mut total = lock(&total);
            counts.into_iter().for_each(|(group, count)| *total.entry(group).or_default() += count);
        });
        std::mem::take(&mut lock(&total))
    }

    /// One for each file. It decodes every event.
    pub fn census(&self) -> Vec<Census> {
        let files = Mutex::new(vec![Census::default(); self.files.len()]);
        self.sweep_all(&|file, chunk| {
            let mut census = Census::default();
            for event in self.candidates(chunk) {
                let lines = if event.is_understood() { 0 } else { event.bytes.split(|byte| *byte == b'\n').count() };
                census.add(Census { events: 1, lines_not_understood: lines as u64, last_event: Some(event.time) });
            }
            lock(&files)[file].add(census);
        });
        std::mem::take(&mut lock(&files))
    }
}

impl Census {
    pub fn add(&mut self, other: Census) {
        self.events += other.events;
        self.lines_not_understood += other.lines_not_understood;
        self.last_event = self.last_event.max(other.last_event);
    }
}
