//! A session as Markdown. Emphasis, lists and code stay as they are; what a viewer would run or fetch is escaped.

use std::io::{self, Write};

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::entry;
use crate::model::Kind;
use crate::pages::Entry;
use crate::tools::Session;

/// Escaping changes how the rest is parsed, so it is repeated. Text that is still live after this is put in a fence.
const ESCAPE_ROUNDS: usize = 4;
const NEXT_HEADING: &str = "\n\n# next";

pub fn write(out: &mut dyn Write, session: &Session, entries: &[Entry]) -> io::Result<()> {
    writeln!(out, "# {}\n", literal(session.name()))?;
    for (label, value) in entry::details(session) {
        writeln!(out, "- {label}: {}", code(&value))?;
    }
    for entry in entries {
        let time = entry.timestamp.map(|_| format!(" · {}", entry::time(entry))).unwrap_or_default();
        writeln!(out, "\n## {}{}{time}", literal(&entry::speaker(entry)), entry::flag(entry))?;
        match entry.kind {
            _ if entry.content.is_empty() => {}
            Some(Kind::ToolInput | Kind::ToolOutput) => writeln!(out, "\n{}", fenced(&entry.content))?,
            _ => writeln!(out, "\n{}", inert(entry.content.trim_end()))?,
        }
        for (place, call) in entry.tool_calls.iter().enumerate() {
            // Another marker than a reply's usual one, so that the calls don't join a list that ends it.
            let gap = if place == 0 { "\n" } else { "" };
            writeln!(out, "{gap}+ {} {}{}", literal(&call.name), code(&call.input), entry::failure(call.failed))?;
        }
    }
    Ok(())
}

pub(super) fn parse(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

pub(super) fn is_web_address(destination: &str) -> bool {
    let scheme = destination.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
}

fn inert(recorded: &str) -> String {
    let mut text = recorded.to_owned();
    for _ in 0..ESCAPE_ROUNDS {
        let places = live_places(&text);
        if places.is_empty() {
            return if swallows_what_follows(&text) { fenced(recorded) } else { text };
        }
        let starts = [0].into_iter().chain(places.iter().copied());
        let ends = places.iter().copied().chain([text.len()]);
        text = starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().join("\\");
    }
    fenced(recorded)
}

/// Where each `<` or `[` is that opens markup, an image, or a link that is not to the web. In order.
fn live_places(text: &str) -> Vec<usize> {
    let opener = |from: usize| text[from..].find(['<', '[']).map(|at| from + at);
    // A table drops surplus cells, which a viewer that knows no tables would show.
    let parsers = [parse(text), Parser::new(text)];
    // A definition reaches into every other message.
    let mut places: Vec<_> =
        parsers[1].reference_definitions().iter().filter_map(|(_, it)| opener(it.span.start)).collect();
    for (event, range) in parsers.into_iter().flat_map(Parser::into_offset_iter) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => {
                places.extend(text[range.clone()].match_indices('<').map(|(at, _)| range.start + at));
            }
            Event::Start(Tag::Image { .. }) => places.extend(opener(range.start)),
            Event::Start(Tag::Link { dest_url, .. }) if !is_web_address(&dest_url) => {
                places.extend(opener(range.start))
            }
            _ => {}
        }
    }
    places.sort_unstable();
    places.dedup();
    places
}

/// As a fence does that is never closed.
fn swallows_what_follows(text: &str) -> bool {
    !matches!(parse(&format!("{text}{NEXT_HEADING}")).last(), Some(Event::End(pulldown_cmark::TagEnd::Heading(_))))
}

fn fenced(text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}text\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn code(line: &str) -> String {
    let (ticks, pad) = (backticks(line, 1), if line.contains('`') || line.is_empty() { " " } else { "" });
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

/// More of them than the text has in a row.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn literal(line: &str) -> String {
    line.chars().flat_map(|c| r"\`*[]<>&#~".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
