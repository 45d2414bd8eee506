//! Which agents have sessions here?

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Tool, typed};
use crate::catalog::{Catalog, opening};
use crate::context::Context;
use crate::scan::parallel;
use crate::sources::{Reach, SOURCES};

pub static TOOL: Tool = Tool {
    name: "list_available_sources",
    description: "Which coding agents have sessions on this machine, and how many.",
    parameters: &[],
    main_list: "available_sources",
    holds_recorded_text: false,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Default, Deserialize)]
pub struct Arguments {}

#[derive(Serialize)]
pub struct Reply {
    pub available_sources: Vec<Available>,
    pub count: usize,
}

#[derive(Serialize)]
pub struct Available {
    pub source: &'static str,
    pub full_name: &'static str,
    /// Subagents are not counted.
    pub sessions: u64,
    pub bytes: u64,
}

pub fn run(_: &Arguments, context: &Context) -> Result<Reply> {
    let catalog = Catalog::open_as_far_as(Reach::Named, context, None)?;
    let sessions = parallel::filter_map(&catalog.transcripts, &context.job, |transcript| {
        let facts = transcript.known.parent_id.is_none().then(|| opening(transcript, &context.job))?;
        (facts.is_session() && facts.parent_id.is_none()).then_some(transcript.source.name)
    });
    let describe = |source: &&'static crate::sources::Source| Available {
        source: source.name,
        full_name: source.full_name,
        sessions: sessions.iter().filter(|name| **name == source.name).count() as u64,
        bytes: catalog.transcripts.iter().filter(|it| it.source.name == source.name).map(|it| it.bytes).sum(),
    };
    let available_sources: Vec<_> = SOURCES.iter().map(describe).filter(|source| source.sessions > 0).collect();
    Ok(Reply { count: available_sources.len(), available_sources })
}
