//! What was said in this session?

mod clip;

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::document::outline_of;
use super::{Parameter, Scope, Session, Tool, Type, list_memories, room, typed};
use crate::catalog::{Catalog, MEMORY_SOURCE};
use crate::context::Context;
use crate::model::{Kind, Reference, Time};
use crate::output::json;
use crate::pages::{Anchor, Entry, Layout};

const DEFAULT_PAGE_SIZE: usize = 20;
const PAGE_SIZE_LIMIT: usize = 100;
const SUBAGENTS_BYTES: usize = 4000;

pub static TOOL: Tool = Tool {
    name: "get_session",
    description: "Read a past session a page at a time: prompts, replies and one line for each tool call. Call again with \
                  `next` to go on; a clipped message has its own `next`.",
    parameters: &[&[
        Parameter("session_id", Type::RequiredText, "An id, the start of one, or a ref, which opens at its message"),
        Scope::SOURCE,
        Parameter("page", Type::Count, "Default 0"),
        Parameter("page_size", Type::Count, "Default 20, at most 100"),
        Parameter("from_end", Type::Flag, "Page 0 is the last, or ends at the ref; next goes back"),
        Parameter("include", Type::AnyOf(&["thinking", "tool_input", "tool_output"]), "Show these too, whole"),
        Parameter("offset", Type::Count, "Only from a clipped message's next"),
    ]],
    main_list: "messages",
    holds_recorded_text: true,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub session_id: String,
    pub source: Option<String>,
    pub page: Option<usize>,
    pub page_size: Option<usize>,
    pub from_end: Option<bool>,
    pub include: Option<Vec<Kind>>,
    /// How much of the ref's message has been shown: bytes of its content, and then its folded calls.
    pub offset: Option<usize>,
}

#[derive(Default, Serialize)]
pub struct Reply {
    pub session_id: String,
    pub source: &'static str,
    pub session: Option<Session>,
    /// Of a memory, which has no `session`.
    pub file_path: Option<String>,
    pub page: usize,
    pub page_size: usize,
    pub messages: Vec<Message>,
    pub count: usize,
    pub next: Option<Arguments>,
    pub total_messages: usize,
    pub subagents: Vec<Subagent>,
    /// Set when `subagents` has only the first of them.
    pub total_subagents: Option<usize>,
}

#[derive(Serialize)]
pub struct Message {
    #[serde(flatten)]
    pub entry: Entry,
    pub next: Option<Arguments>,
}

#[derive(Serialize)]
pub struct Subagent {
    pub id: String,
    pub first_message: Option<String>,
    pub started: Option<Time>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let (reference, job) = (Reference::parse(&arguments.session_id), &context.job);
    ensure!(arguments.offset.is_none() || reference.seq.is_some(), "`offset` goes with a ref. Use `page` to move on");
    if reference.source == Some(MEMORY_SOURCE) {
        return read_memory(reference, arguments, context);
    }
    let catalog = Catalog::open_for(context, reference, arguments.source.as_deref())?;
    let transcript = catalog.find(reference)?;

    let anchor = reference.seq.map(if arguments.offset.is_some() { Anchor::Unfolded } else { Anchor::Shown });
    let layout = Layout::read(transcript, arguments.include.iter().flatten().copied().collect(), anchor, job);
    let outline = outline_of(&layout, job);
    let session = Session::new(&outline, &catalog).resumable(&outline);

    let page = arguments.page.unwrap_or(0);
    let page_size =
        arguments.page_size.filter(|size| *size > 0).map_or(DEFAULT_PAGE_SIZE, |size| size.min(PAGE_SIZE_LIMIT));
    let anchored = reference.seq.map(|seq| layout.place_of(seq));
    let (places, goes_on) = match (arguments.offset, anchored) {
        (Some(_), Some(place)) => (place..place + 1, false),
        _ if arguments.from_end == Some(true) => {
            back(anchored.map_or(layout.len(), |at| layout.len().min(at + 1)), page, page_size)
        }
        _ => forward(anchored.unwrap_or(0), layout.len(), page, page_size),
    };

    let children = if page == 0 && arguments.offset.is_none() { catalog.subagents_of(&outline) } else { Vec::new() };
    let brief = |child: Session| Subagent { id: child.id, first_message: child.first_message, started: child.started };
    let mut subagents: Vec<_> = children.iter().map(|child| brief(Session::new(child, &catalog))).collect();
    json::fit(&mut subagents, SUBAGENTS_BYTES);

    let room = room(arguments, context).saturating_sub(json::size(&session) + json::size(&subagents));
    let entries = layout.entries(places, context.scrub, job);
    let messages = clip::fit(entries, arguments.offset.unwrap_or(0), transcript.reference(), room)?;
    // A prefix that is unique today may not be tomorrow.
    let session_id = Reference { seq: reference.seq, ..transcript.reference() }.to_string();
    Ok(Reply {
        session_id: session.id.clone(),
        source: session.source,
        session: Some(session),
        file_path: None,
        page,
        page_size,
        count: messages.len(),
        messages,
        next: goes_on.then(|| Arguments { session_id, page: Some(page + 1), ..arguments.clone() }),
        total_messages: layout.len(),
        total_subagents: (subagents.len() < children.len()).then_some(children.len()),
        subagents,
    })
}

/// A memory reads as a session of one message.
fn read_memory(reference: Reference, arguments: &Arguments, context: &Context) -> Result<Reply> {
    let memory = list_memories::find(reference, context)?;
    let entry = Entry::of_text(context.scrub.clean(&memory.read()?).into_owned(), memory.modified);
    let page = arguments.page.unwrap_or(0);
    let entries = if page == 0 { vec![entry] } else { Vec::new() };
    let messages = clip::fit(entries, arguments.offset.unwrap_or(0), reference, room(arguments, context))?;
    Ok(Reply {
        session_id: memory.reference(),
        source: memory.source,
        file_path: Some(memory.path.to_string_lossy().into_owned()),
        page,
        page_size: 1,
        count: messages.len(),
        messages,
        total_messages: 1,
        ..Reply::default()
    })
}

/// The places on a page, and whether another follows.
fn forward(first: usize, total: usize, page: usize, size: usize) -> (Range<usize>, bool) {
    let start = first.saturating_add(page.saturating_mul(size)).min(total);
    (start..start + size, start + size < total)
}

fn back(last_end: usize, page: usize, size: usize) -> (Range<usize>, bool) {
    let end = last_end.saturating_sub(page.saturating_mul(size));
    (end.saturating_sub(size)..end, end > size)
}
