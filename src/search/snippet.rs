//! The stretch of a message that best shows why it matched.

use std::ops::Range;

use super::collect::searchable;
use super::query::{Found, composed};
use super::{Query, Ranked};
use crate::model::{Kind, Kinds, Message};
use crate::scan::Job;
use crate::scrub::Scrub;
use crate::sources::{Span, Want};

const CHARACTERS: usize = 300;
/// A cut moves by up to this many bytes to fall between words.
const SLACK: usize = 20;

/// One clean line.
#[derive(Clone, Debug, Default)]
pub struct Snippet {
    pub text: String,
    /// Where the terms are in `text`, in order.
    pub highlights: Vec<Range<usize>>,
}

impl Ranked<'_> {
    /// One for each of `hits`.
    pub fn snippets(&self, query: &Query, scrub: Scrub, job: &Job) -> Vec<Snippet> {
        let of_title =
            |kind| self.facts.title.as_deref().filter(|_| kind == Kind::Title).map(|it| query.snippet(it, scrub));
        let mut snippets: Vec<_> = self.hits.iter().map(|hit| of_title(hit.kind).unwrap_or_default()).collect();
        let mut seqs: Vec<_> = self.hits.iter().map(|hit| hit.seq).collect();
        seqs.sort_unstable();
        let mut fill = |message: &Message| {
            if let Some(place) =
                self.hits.iter().position(|hit| (hit.seq, hit.kind) == (message.seq, message.body.kind()))
            {
                snippets[place] = query.snippet(&searchable(&message.body, scrub), scrub);
            }
        };
        let kinds: Kinds = self.hits.iter().map(|hit| hit.kind).collect();
        self.transcript.read(Want::new(kinds, Span::At(&seqs)), &mut fill, job);
        snippets
    }
}

impl Query {
    pub fn snippet(&self, recorded: &str, scrub: Scrub) -> Snippet {
        let text = composed(scrub.clean(recorded));
        let window = window_around(&text, densest(&self.occurrences(&text)));
        let words: Vec<&str> = text[window.clone()].split_whitespace().collect();
        let dots = |rest: &str| if rest.trim().is_empty() { "" } else { "..." };
        let text = format!("{}{}{}", dots(&text[..window.start]), words.join(" "), dots(&text[window.end..]));
        Snippet { highlights: self.highlights(&text), text }
    }

    /// Where the terms are in text that has been cleaned, in order and never overlapping.
    pub fn highlights(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> = self.occurrences(text).into_iter().map(|found| found.range).collect();
        ranges.dedup_by(|next, kept| next.start < kept.end);
        ranges
    }

    fn occurrences(&self, text: &str) -> Vec<Found> {
        let mut found = Vec::new();
        self.find_in_clean(text, |_| true, &mut found);
        found
    }
}

/// The first stretch that has the most different terms, and then the most occurrences.
fn densest(found: &[Found]) -> Range<usize> {
    let stretch = |first: usize| {
        let start = found[first].range.start;
        let near = found[first..]
            .iter()
            .take_while(|it| it.range.start == start || it.range.end <= start + CHARACTERS - 2 * SLACK);
        let (terms, count, end) =
            near.fold((0_u128, 0, start), |(terms, count, _), it| (terms | 1 << it.term, count + 1, it.range.end));
        ((terms.count_ones(), count), start..end)
    };
    (0..found.len()).rev().map(stretch).max_by_key(|(density, _)| *density).map_or(0..0, |(_, range)| range)
}

fn window_around(text: &str, core: Range<usize>) -> Range<usize> {
    let forward =
        |from: usize, count: usize| text[from..].char_indices().nth(count).map_or(text.len(), |(at, _)| from + at);
    let back =
        |from: usize, count: usize| text[..from].char_indices().rev().take(count).last().map_or(from, |(at, _)| at);
    let spare = CHARACTERS.saturating_sub(text[core.clone()].chars().take(CHARACTERS).count());
    let end = forward(back(core.start, spare / 3), CHARACTERS);
    let start = back(end, CHARACTERS);

    let near_start = &text[start..text.floor_char_boundary(start + SLACK).min(core.start)];
    let start = near_start.find(char::is_whitespace).filter(|_| start > 0).map_or(start, |at| start + at);
    let from = text.ceil_char_boundary(end.saturating_sub(SLACK)).max(core.end).min(end);
    start..text[from..end].rfind(char::is_whitespace).filter(|_| end < text.len()).map_or(end, |at| from + at)
}
