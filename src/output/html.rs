//! A session as one page that has no script and fetches nothing.

use std::io::{self, Write};

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{entry, markdown, text};
use crate::model::Kind;
use crate::pages::{CallLine, Entry, Role};
use crate::tools::Session;

/// The policy is a second line of defence: nothing in the page asks for what it forbids.
const HEAD: &str = r#"<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">"#;
const STYLE: &str = include_str!("page.css");

pub fn write(out: &mut dyn Write, session: &Session, entries: &[Entry]) -> io::Result<()> {
    let title = escaped(session.name());
    writeln!(out, "{HEAD}\n<title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n<dl>")?;
    for (label, value) in entry::details(session) {
        writeln!(out, "<div><dt>{label}</dt><dd>{}</dd></div>", escaped(&value))?;
    }
    writeln!(out, "</dl>\n<main>")?;
    entries.iter().try_for_each(|entry| write_entry(out, entry))?;
    writeln!(out, "</main>\n</body>\n</html>")
}

fn write_entry(out: &mut dyn Write, entry: &Entry) -> io::Result<()> {
    let (seq, speaker, time) = (entry.seq, escaped(&entry::speaker(entry)), entry::time(entry));
    let heading = format!(r##"<b>{speaker}</b>{} <a href="#m{seq}">{time} #{seq}</a>"##, flag(entry::flag(entry)));
    let body = match entry.kind {
        Some(Kind::ToolInput | Kind::ToolOutput) => format!("<pre><code>{}</code></pre>", escaped(&entry.content)),
        // People paste paths and tracebacks, whose `_` and `*` are no emphasis.
        _ if entry.role == Role::User => format!(r#"<p class="typed">{}</p>"#, escaped(&entry.content)),
        _ => rendered(&entry.content),
    };
    let class = if entry.role == Role::User { "user" } else { "agent" };
    writeln!(out, r#"<article id="m{seq}" class="{class}{}">"#, if entry.undone { " undone" } else { "" })?;
    if entry.kind.is_some() || entry.role == Role::System {
        writeln!(out, "<details><summary>{heading}</summary>\n{body}</details>")?;
    } else {
        writeln!(out, "<header>{heading}</header>\n{body}")?;
    }
    if !entry.tool_calls.is_empty() {
        write_calls(out, &entry.tool_calls)?;
    }
    writeln!(out, "</article>")
}

fn write_calls(out: &mut dyn Write, calls: &[CallLine]) -> io::Result<()> {
    let mut names = Vec::new();
    for call in calls {
        if !names.contains(&call.name.as_str()) {
            names.push(&call.name);
        }
    }
    let (count, names) = (text::count(calls.len() as u64, "tool call"), escaped(&names.join(", ")));
    let failed = calls.iter().filter(|call| call.failed).count();
    let failed = if failed > 0 { flag(&format!(" {failed} failed")) } else { String::new() };
    writeln!(out, r#"<details class="calls"><summary>{count}: {names}{failed}</summary><ul>"#)?;
    for call in calls {
        let (name, input) = (escaped(&call.name), escaped(&call.input));
        writeln!(out, "<li><b>{name}</b> <code>{input}</code>{}</li>", flag(entry::failure(call.failed)))?;
    }
    writeln!(out, "</ul></details>")
}

fn flag(words: &str) -> String {
    if words.is_empty() { String::new() } else { format!(r#"<span class="flag">{words}</span>"#) }
}

/// Markup is shown as text, an image becomes a link, and only a link to the web stays one.
fn rendered(text: &str) -> String {
    // What ends each link or image that is open.
    let mut endings = Vec::new();
    // A table would drop the cells of a row that has too many, as one with `|` in its code does.
    let parser = if letters(markdown::parse(text)) < letters(Parser::new_ext(text, Options::ENABLE_TASKLISTS)) {
        Parser::new(text)
    } else {
        markdown::parse(text)
    };
    let events = parser.map(|event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::SoftBreak => Event::HardBreak,
        Event::Start(Tag::Link { dest_url, title, id, .. } | Tag::Image { dest_url, title, id, .. }) => {
            if markdown::is_web_address(&dest_url) {
                endings.push(Event::End(TagEnd::Link));
                Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, id })
            } else {
                endings.push(Event::Text(format!(" ({dest_url})").into()));
                Event::Text("".into())
            }
        }
        Event::End(TagEnd::Link | TagEnd::Image) => endings.pop().unwrap_or(Event::Text("".into())),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn letters(parser: Parser) -> usize {
    let count = |event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text.matches(char::is_alphanumeric).count(),
        _ => 0,
    };
    parser.map(count).sum()
}

/// For an element's content. Recorded text never goes in an attribute.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
