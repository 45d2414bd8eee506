//! The first few events in one direction: the latest matches, the next page, or an event's neighbours.

use std::cmp::Ordering;
use std::sync::Mutex;

use super::{Direction, Place, Query};
use crate::scan::parallel::lock;

impl Query<'_> {
    /// Up to `count` events beyond `from`, or from the very end, the nearest first.
    pub fn nearest(&self, direction: Direction, from: Option<Place>, count: usize) -> Vec<Place> {
        let Some(last) = count.checked_sub(1) else { return Vec::new() };
        let mut query = *self;
        let (period, start) = (&mut query.period, from.map(|place| place.time));
        match direction {
            Direction::Older => period.until = period.until.into_iter().chain(start).min(),
            Direction::Newer => period.since = period.since.max(start),
        }
        let order = |a: &Place, b: &Place| if direction == Direction::Older { b.cmp(a) } else { a.cmp(b) };
        let kept = Mutex::new(Vec::<Place>::new());
        let farthest = || lock(&kept).get(last).copied();
        query.sweep(direction, &|| farthest().map(|place| place.time), &|file, chunk| {
            let limit = farthest();
            let is_between = |place: &Place| {
                from.is_none_or(|from| order(&from, place) == Ordering::Less)
                    && limit.is_none_or(|limit| order(place, &limit) == Ordering::Less)
            };
            let placed = query.candidates(chunk).map(|event| (Place::of(&event, file), event));
            let mut candidates: Vec<_> = placed.filter(|(place, _)| is_between(place)).collect();
            // Confirming a match means decoding it, so only the nearest are confirmed.
            candidates.sort_by(|(a, _), (b, _)| order(a, b));
            let confirmed = candidates.iter().filter(|(_, event)| query.confirms(event));
            let found: Vec<_> = confirmed.map(|(place, _)| *place).take(count).collect();
            if !found.is_empty() {
                let mut kept = lock(&kept);
                kept.extend(found);
                kept.sort_by(order);
                kept.truncate(count);
            }
        });
        std::mem::take(&mut lock(&kept))
    }
}
