//! A session's text, and the place in it that is on screen. Only the lines in view are wrapped.

use std::ops::Range;

use anyhow::Result;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::find::Terms;
use super::view::{self, ASSISTANT, FAINT, USER};
use crate::catalog::Catalog;
use crate::context::Context;
use crate::model::{Kinds, Reference, Seq};
use crate::output::{entry, wrap};
use crate::pages::{Entry, Role};
use crate::search::Query;
use crate::tools::Document;

/// A preview has this many entries on each side of its place.
const NEARBY: usize = 25;
/// A wider line is split, so that wrapping one is always quick.
const LINE_COLUMNS: usize = 4096;
/// Rows kept in view above a hit.
const LEAD: isize = 4;

#[derive(Clone, PartialEq)]
pub struct Subject {
    pub session: String,
    pub hit: Option<Seq>,
    pub terms: Option<Terms>,
    pub is_whole: bool,
}

#[derive(Default)]
pub struct Page {
    pub title: String,
    lines: Vec<Text>,
    /// The line at the top of the screen, and a byte in its first row there. It holds at any width.
    top: (usize, usize),
    /// The line and byte of the hit last gone to, until the reader moves on.
    hit: Option<(usize, usize)>,
    /// Rows to move by at the next draw, when the width is known.
    pending: isize,
}

struct Text {
    text: String,
    style: Style,
    hits: Vec<Range<usize>>,
}

impl Page {
    /// It opens at the hit. With none, a preview shows how the session ended, and a whole page how it began.
    pub fn read(subject: &Subject, context: &Context) -> Result<Page> {
        let reference = Reference::parse(&subject.session);
        let catalog = Catalog::open_for(context, reference, None)?;
        let document = Document::read(catalog.find(reference)?, &catalog, Kinds::NONE, subject.hit);
        let place = subject.hit.map_or(document.layout.len(), |seq| document.layout.place_of(seq));
        let places = if subject.is_whole { 0..usize::MAX } else { place.saturating_sub(NEARBY)..place + NEARBY };
        let parse = |terms: &Terms| if terms.is_regex { Query::regex(&terms.text) } else { Query::parse(&terms.text) };
        let query = subject.terms.as_ref().map(parse).transpose()?;

        let mut page = Page { title: document.session.short_ref.clone(), ..Page::default() };
        for entry in document.entries(places) {
            let first = page.lines.len();
            page.add_entry(&entry, query.as_ref());
            if Some(entry.seq) == subject.hit {
                // The line with the most hits, and of those the first.
                let line =
                    (first..page.lines.len()).rev().max_by_key(|&line| page.lines[line].hits.len()).unwrap_or(first);
                page.show_hit((line, page.lines[line].hits.first().map_or(0, |hit| hit.start)));
            }
        }
        page.lines.pop();
        if subject.hit.is_none() && !subject.is_whole {
            page.go_to_end();
        }
        Ok(page)
    }

    pub fn of_error(error: &anyhow::Error) -> Page {
        let mut page = Page::default();
        page.add(&crate::scrub::without_controls(&format!("{error:#}")), view::BAD, None);
        page
    }

    pub fn scroll(&mut self, rows: isize) {
        (self.pending, self.hit) = (self.pending + rows, None);
    }

    pub fn go_to_start(&mut self) {
        (self.top, self.pending, self.hit) = ((0, 0), 0, None);
    }

    pub fn go_to_end(&mut self) {
        (self.top, self.pending) = ((self.lines.len(), 0), 0);
    }

    /// Goes to the first hit after the one that the page opened or stopped at.
    pub fn go_to_next_hit(&mut self) {
        let mut hits = (self.top.0..self.lines.len())
            .flat_map(|line| self.lines[line].hits.iter().map(move |hit| (line, hit.start)));
        if let Some(hit) = hits.find(|hit| self.hit.is_none_or(|shown| *hit > shown)) {
            self.show_hit(hit);
        }
    }

    fn show_hit(&mut self, hit: (usize, usize)) {
        (self.hit, self.top, self.pending) = (Some(hit), hit, -LEAD);
    }

    /// How far down the bottom of the screen is, in percent.
    pub fn progress(&self, columns: usize, height: usize) -> usize {
        self.rows_from(self.top, columns).nth(height).map_or(100, |(line, _)| line * 100 / self.lines.len())
    }

    pub fn rows(&mut self, columns: usize, height: usize) -> Vec<Line<'_>> {
        let pending = std::mem::take(&mut self.pending);
        self.top = self.moved(pending, columns);
        let spare = height - self.rows_from(self.top, columns).take(height).count();
        self.top = self.moved(-(spare as isize), columns);
        let draw = |(line, row): (usize, Range<usize>)| {
            let Text { text, style, hits } = &self.lines[line];
            Line::from(marked(text, row, hits)).style(*style)
        };
        self.rows_from(self.top, columns).take(height).map(draw).collect()
    }

    fn moved(&self, by: isize, columns: usize) -> (usize, usize) {
        let start = |(line, row): (usize, Range<usize>)| (line, row.start);
        if by >= 0 {
            return self.rows_from(self.top, columns).nth(by as usize).map_or((self.lines.len(), 0), start);
        }
        let lines = (0..self.lines.len().min(self.top.0 + 1)).rev();
        let above = lines.flat_map(|line| self.rows_of(line, columns).rev());
        let mut above = above.filter(|(line, row)| *line < self.top.0 || (row.end <= self.top.1 && !row.is_empty()));
        above.nth(by.unsigned_abs() - 1).map_or((0, 0), start)
    }

    fn rows_from(&self, top: (usize, usize), columns: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let rows = (top.0..self.lines.len()).flat_map(move |line| self.rows_of(line, columns));
        rows.filter(move |(line, row)| *line > top.0 || row.end > top.1 || row.is_empty())
    }

    fn rows_of(&self, line: usize, columns: usize) -> impl DoubleEndedIterator<Item = (usize, Range<usize>)> + use<> {
        wrap::rows(&self.lines[line].text, columns).into_iter().map(move |row| (line, row))
    }

    fn add_entry(&mut self, entry: &Entry, query: Option<&Query>) {
        let style = match (entry.kind, entry.role) {
            (None, Role::User) => USER,
            (None, Role::Assistant) => ASSISTANT,
            _ => FAINT,
        };
        self.add(&format!("{}{}  {}", entry::speaker(entry), entry::flag(entry), entry::time(entry)), style, None);
        self.add(&entry.content, Style::new(), query);
        for call in &entry.tool_calls {
            self.add(&entry::call_line(call), FAINT, query);
        }
        self.add("\n", Style::new(), None);
    }

    fn add(&mut self, text: &str, style: Style, query: Option<&Query>) {
        for line in text.lines().map(wrap::without_tabs) {
            for piece in wrap::rows(&line, LINE_COLUMNS) {
                let text = &line[piece];
                let hits = query.map(|query| query.highlights(text)).unwrap_or_default();
                self.lines.push(Text { text: text.to_owned(), style, hits });
            }
        }
    }
}

/// A part of a text, with the hits in it standing out.
pub fn marked<'a>(text: &'a str, part: Range<usize>, hits: &[Range<usize>]) -> Vec<Span<'a>> {
    let (mut spans, mut end) = (Vec::new(), part.start);
    for hit in hits.iter().map(|hit| hit.start.max(part.start)..hit.end.min(part.end)).filter(|hit| !hit.is_empty()) {
        spans.extend([Span::raw(&text[end..hit.start]), Span::styled(&text[hit.clone()], view::HIT)]);
        end = hit.end;
    }
    spans.push(Span::raw(&text[end..part.end]));
    spans
}
