//! Every message as a flat row, for databases. docs/cli.md describes the columns.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Document, Session};
use crate::catalog::{Catalog, Gathered, drop_repeats};
use crate::model::{Body, Kind, Kinds, Message, Origin, Period, Reference, Seq, Time};
use crate::pages::{CALL_LINE_BYTES, NAME_BYTES};
use crate::scan::parallel;
use crate::scrub::Scrub;
use crate::sources::{Span, Transcript, Want};

/// Goes up when a column is removed or changes its meaning.
const VERSION: u32 = 1;

/// Every row has every column, so that a reader that samples the first rows sees them all.
#[derive(Serialize)]
struct Row<'a> {
    version: u32,
    #[serde(rename = "ref")]
    reference: String,
    source: &'a str,
    host: Option<&'a str>,
    session_id: &'a str,
    parent_id: Option<&'a str>,
    project_path: Option<&'a str>,
    seq: Seq,
    timestamp: Option<Time>,
    kind: &'static str,
    tool: Option<String>,
    call_id: Option<String>,
    content: Cow<'a, str>,
    failed: Option<bool>,
    undone: bool,
    repeated: bool,
}

/// Writes the catalog's sessions as JSON lines, earliest first, and gives the number of rows.
pub fn write(out: &mut dyn Write, catalog: &Catalog, include: Kinds, period: Period) -> io::Result<u64> {
    let (job, scrub) = (&catalog.context.job, catalog.context.scrub);
    let mut rows = 0;
    for (transcript, repeats) in with_repeats(catalog, include) {
        let Document { session, layout, .. } = Document::read(transcript, catalog, Kinds::NONE, None);
        let (mut tools, mut written) = (HashMap::default(), Ok(()));
        layout.stream(include, job, |message, undone| {
            let repeated = repeats.contains(&message.seq);
            let row = Row { undone, repeated, ..Row::new(message, &session, include, scrub, &mut tools) };
            if period.contains(message.time) {
                rows += 1;
                written = serde_json::to_writer(&mut *out, &row).map_err(io::Error::from).and_then(|()| writeln!(out));
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written?;
    }
    Ok(rows)
}

/// Each session, with those of its messages that searches and counts give to another.
fn with_repeats<'a>(catalog: &'a Catalog, include: Kinds) -> Vec<(&'a Transcript, HashSet<Seq>)> {
    let (job, kinds) = (&catalog.context.job, Kinds::USER | Kinds::ASSISTANT | Kinds::TOOL_INPUT | include);
    let mut sessions = parallel::filter_map(&catalog.transcripts, job, |transcript| {
        let mut items = Vec::new();
        let mut note = |message: &Message| items.push((message.seq, message.key(), message.identity.origin));
        let facts = transcript.read(Want::new(kinds, Span::Whole), &mut note, job);
        facts.is_session().then_some(Gathered { transcript, facts, items })
    });
    let seqs = |session: &Gathered<(Seq, u64, Origin)>| session.items.iter().map(|item| item.0).collect::<Vec<_>>();
    let all: HashMap<_, _> = sessions.iter().map(|it| (std::ptr::from_ref(it.transcript), seqs(it))).collect();
    drop_repeats(&mut sessions, |&(_, key, origin)| (key, origin));
    let repeats = |session: Gathered<'a, _>| {
        let own: HashSet<Seq> = seqs(&session).into_iter().collect();
        let all = all[&std::ptr::from_ref(session.transcript)].iter().copied();
        (session.transcript, all.filter(|seq| !own.contains(seq)).collect())
    };
    sessions.into_iter().map(repeats).collect()
}

impl<'a> Row<'a> {
    /// `tools` has the name of each call that awaits its output.
    fn new(
        message: &Message<'a>,
        session: &'a Session,
        include: Kinds,
        scrub: Scrub,
        tools: &mut HashMap<String, String>,
    ) -> Row<'a> {
        let (source, host) = (session.source, session.host.as_deref());
        let row = Row {
            version: VERSION,
            reference: Reference { source: Some(source), host, id: &session.id, seq: Some(message.seq) }.to_string(),
            source,
            host,
            session_id: &session.id,
            parent_id: session.parent_id.as_deref(),
            project_path: session.project_path.as_deref(),
            seq: message.seq,
            timestamp: message.time,
            kind: message.body.kind().name(),
            tool: None,
            call_id: None,
            content: scrub.clean(message.body.text()),
            failed: None,
            undone: false,
            repeated: false,
        };
        let id = |id: &str| (!id.is_empty()).then(|| scrub.line(id, NAME_BYTES));
        match message.body {
            Body::Command(_) => Row { kind: "command", ..row },
            Body::Summary(_) => Row { kind: "summary", ..row },
            Body::Call(call) => {
                let (call, tool) = (scrub.arguments(call), scrub.line(call.name, NAME_BYTES));
                let content = if include.has(Kind::ToolInput) {
                    scrub.clean(&call.whole()).into_owned()
                } else {
                    scrub.line(&call.gist(), CALL_LINE_BYTES)
                };
                tools.insert(call.id.to_owned(), tool.clone());
                Row { tool: Some(tool), call_id: id(call.id), content: content.into(), ..row }
            }
            Body::Output { call_id, failed, .. } => {
                Row { tool: tools.remove(call_id), call_id: id(call_id), failed: Some(failed), ..row }
            }
            _ => row,
        }
    }
}
