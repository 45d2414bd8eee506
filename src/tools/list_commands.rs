//! What was run in the terminal, and how did it end?

use std::cmp::Reverse;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Paging, Parameter, Scope, Tool, Type, room, typed};
use crate::catalog::{Catalog, roots};
use crate::context::Context;
use crate::model::{Period, Time};
use crate::scan::{self, Job, parallel};
use crate::scrub;
use crate::sources::Transcript;
use crate::sources::terminal::{self, Heading};

const COMMAND_BYTES: usize = 2000;
const LABEL_BYTES: usize = 1024;
const OUTPUT_BYTES: usize = 2000;
/// Recordings are read this many at a time, until the rest are too old to matter.
const BATCH: usize = 16;

pub static TOOL: Tool = Tool {
    name: "list_commands",
    description: "Commands that the user ran in their own terminal, latest first, each with its exit code and the end \
                  of its output. Use it for \"why did that fail?\". Pass a ref to get_session for the whole output.",
    parameters: &[
        Scope::PARAMETERS.split_at(1).1,
        Paging::PARAMETERS,
        &[Parameter("failed", Type::Flag, "true: only failures; false: only the rest. Default: both")],
    ],
    main_list: "commands",
    holds_recorded_text: true,
    is_offered: has_recordings,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    /// Its `source` is always the terminal.
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub paging: Paging,
    pub failed: Option<bool>,
}

#[derive(Serialize)]
pub struct Reply {
    pub commands: Vec<Command>,
    pub count: usize,
    pub next: Option<Arguments>,
}

#[derive(Serialize)]
pub struct Command {
    pub command: String,
    /// `None` if the terminal closed first.
    pub exit_code: Option<i64>,
    /// To the whole output.
    #[serde(rename = "ref")]
    pub reference: String,
    /// When it started.
    pub timestamp: Time,
    pub duration_ms: i64,
    pub folder: String,
    pub git_branch: Option<String>,
    /// Its end.
    pub output: String,
    pub output_clipped: bool,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let scope = Scope { source: Some(terminal::SOURCE.name.to_owned()), ..arguments.scope.clone() };
    let (catalog, period) = scope.open(context)?;
    let latest = latest(&catalog, period, arguments);
    let (commands, next) = arguments.paging.page(&latest, room(arguments, context), |batch| {
        parallel::filter_map(batch, &context.job, |(transcript, heading)| describe(transcript, *heading, context))
    });
    let next = next.map(|paging| Arguments { paging, ..arguments.clone() });
    Ok(Reply { count: commands.len(), commands, next })
}

fn has_recordings(context: &Context) -> bool {
    let has_any =
        |root: &std::path::Path| !scan::walk(root, 1, &Job::default(), |it| it.ends_with(".jsonl")).is_empty();
    roots(context, &terminal::SOURCE).iter().any(|root| has_any(&root.path))
}

/// One more than the page needs, which tells whether the list goes on.
fn latest<'a>(catalog: &'a Catalog, period: Period, arguments: &Arguments) -> Vec<(&'a Transcript, Heading)> {
    let (job, needed) = (&catalog.context.job, arguments.paging.offset().saturating_add(arguments.paging.limit()));
    let is_wanted =
        |it: &Heading| period.contains(Some(it.started)) && arguments.failed.is_none_or(|failed| failed == it.failed);
    let mut transcripts: Vec<&Transcript> = catalog.transcripts.iter().collect();
    transcripts.sort_by_key(|transcript| Reverse(transcript.modified));
    let mut found: Vec<(&Transcript, Heading)> = Vec::new();
    for batch in transcripts.chunks(BATCH) {
        if found.get(needed).is_some_and(|(_, last)| last.started > batch[0].modified) {
            break;
        }
        for (transcript, headings) in parallel::filter_map(batch, job, |&it| Some((it, terminal::headings(it, job)))) {
            found.extend(headings.into_iter().filter(is_wanted).map(|heading| (transcript, heading)));
        }
        found.sort_by_key(|&(transcript, heading)| Reverse((heading.started, &transcript.id, heading.seq)));
        found.truncate(needed.saturating_add(1));
    }
    found
}

fn describe(transcript: &Transcript, heading: Heading, context: &Context) -> Option<Command> {
    let cleaned = |text: &str, bytes| scrub::cut(&context.scrub.clean(text), bytes).into_owned();
    terminal::command_at(transcript, heading.seq, &context.job, |command| {
        let output = context.scrub.clean(command.output);
        let end = ending(&output);
        Command {
            command: cleaned(command.text, COMMAND_BYTES),
            exit_code: command.exit_code,
            reference: cleaned(&transcript.reference().at(heading.seq + 1).to_string(), LABEL_BYTES),
            timestamp: heading.started,
            duration_ms: command.duration_ms,
            folder: cleaned(command.folder, LABEL_BYTES),
            git_branch: command.git_branch.map(|branch| cleaned(branch, LABEL_BYTES)),
            output: end.to_owned(),
            output_clipped: end.len() < output.len(),
        }
    })
}

/// Whole lines, where that leaves enough.
fn ending(output: &str) -> &str {
    let end = &output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES))..];
    let whole_lines = end.split_once('\n').map(|(_, lines)| lines);
    whole_lines.filter(|lines| end.len() < output.len() && lines.len() > OUTPUT_BYTES / 2).unwrap_or(end)
}
