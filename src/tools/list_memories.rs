//! What have agents been told to remember?

use std::cmp::Reverse;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::{Paging, Parameter, Scope, Tool, Type, room, typed};
use crate::catalog::{self, Catalog, Memory, Projects};
use crate::context::Context;
use crate::model::{Period, Reference, Time};
use crate::search::Query;
use crate::sources;

const OPENING_BYTES: usize = 300;

pub static TOOL: Tool = Tool {
    name: "list_memories",
    description: "List or search agents' memory and instruction files (CLAUDE.md, AGENTS.md, rules), global and per \
                  project. Read one by passing its ref to get_session.",
    parameters: &[&[Parameter("query", Type::Text, "As in search_sessions")], Scope::PARAMETERS, Paging::PARAMETERS],
    main_list: "memories",
    holds_recorded_text: true,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub query: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize)]
pub struct Reply {
    pub memories: Vec<Listed>,
    pub count: usize,
    pub next: Option<Arguments>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(rename = "ref")]
    pub reference: String,
    pub source: &'static str,
    pub project_path: Option<String>,
    pub file_path: String,
    pub snippet: String,
    /// When the file was last changed.
    pub timestamp: Time,
    pub host: Option<String>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let query = arguments.query.as_deref().map(Query::parse).transpose()?;
    arguments.scope.source.as_deref().map(sources::by_name).transpose()?;
    // A project is known by any agent's session, of any age.
    let mut catalog = Catalog::open(context, None)?;
    catalog.narrow(arguments.scope.project_path.as_deref(), Period::default())?;
    let projects = catalog.projects();
    let found = matching(&catalog, &projects, &arguments.scope, query.as_ref())?;
    let (memories, next) =
        arguments.paging.page(&found, room(arguments, context), |batch| describe(batch, query.as_ref(), context));
    Ok(Reply { count: memories.len(), memories, next: next.map(|paging| Arguments { paging, ..arguments.clone() }) })
}

/// The memory that a ref names, from among those that the list gives and no others.
pub fn find(reference: Reference, context: &Context) -> Result<Memory> {
    let mut catalog = Catalog::open(context, None)?;
    let (projects, wanted) = (catalog.projects(), Reference { seq: None, ..reference }.to_string());
    let found = catalog::memories(&catalog, &projects, None)?.into_iter().find(|memory| memory.reference() == wanted);
    found.with_context(|| format!("memory not found: {wanted:?}. Take a ref from list_memories"))
}

/// Best first, or with no query latest first.
pub(super) fn matching(
    catalog: &Catalog,
    projects: &Projects,
    scope: &Scope,
    query: Option<&Query>,
) -> Result<Vec<Memory>> {
    let (context, period) = (catalog.context, scope.period(catalog.context)?);
    let mut memories = catalog::memories(catalog, projects, scope.source.as_deref())?;
    memories.retain(|memory| period.contains(Some(memory.modified)));
    let Some(query) = query else { return Ok(memories) };
    let rate = |memory: Memory| Some((query.strength(&text_of(&memory, context), context.scrub)?, memory));
    let mut rated: Vec<_> = memories.into_iter().filter_map(rate).collect();
    rated.sort_by_key(|(strength, _)| Reverse(*strength));
    Ok(rated.into_iter().map(|(_, memory)| memory).collect())
}

pub(super) fn describe(memories: &[Memory], query: Option<&Query>, context: &Context) -> Vec<Listed> {
    let scrub = context.scrub;
    let describe = |memory: &Memory| {
        let text = text_of(memory, context);
        Listed {
            reference: memory.reference(),
            source: memory.source,
            project_path: memory.project.as_deref().map(|project| scrub.clean(project).into_owned()),
            file_path: scrub.clean(&memory.path.to_string_lossy()).into_owned(),
            snippet: query.map_or_else(|| scrub.line(&text, OPENING_BYTES), |query| query.snippet(&text, scrub).text),
            timestamp: memory.modified,
            host: memory.host.clone(),
        }
    };
    memories.iter().map(describe).collect()
}

fn text_of(memory: &Memory, context: &Context) -> String {
    memory.read().inspect_err(|error| context.job.warn_io(error, &memory.path)).unwrap_or_default()
}
