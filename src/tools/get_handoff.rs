//! What does it take to carry on this session?

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::{Parameter, Scope, Session, Tool, Type, typed};
use crate::catalog::{Catalog, Outline};
use crate::context::Context;
use crate::digest::{Digest, Failure, Said};
use crate::model::{Kinds, Period, Reference, path};
use crate::output::{self, json};
use crate::pages::Role;
use crate::scan::parallel;
use crate::scrub::{Scrub, cut};
use crate::sources::Transcript;

/// With the notice, a reply stays under 6,000 bytes.
const BUDGET: usize = 5800;
const RECENT_SHOWN: usize = 6;
const FAILURES_SHOWN: usize = 3;

pub static TOOL: Tool = Tool {
    name: "get_handoff",
    description: "What you need to carry on a session from any agent, in under 6 KB: its goal, last messages, open plan, \
                  changed files and failed commands. Use it for \"continue where I left off\".",
    parameters: &[
        &[
            Parameter("session_id", Type::Text, "Default: the latest other session in the project"),
            Scope::SOURCE,
            Parameter("project_path", Type::Text, "Default: this project"),
        ],
        Scope::PERIOD,
        &[Scope::INCLUDE_CURRENT],
    ],
    main_list: "recent",
    holds_recorded_text: true,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Default, Deserialize)]
pub struct Arguments {
    pub session_id: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    pub include_current: Option<bool>,
}

#[derive(Serialize)]
pub struct Reply {
    pub session: Session,
    pub goal: Option<String>,
    pub goal_ref: Option<String>,
    /// Of the latest compaction.
    pub summary: Option<String>,
    pub summary_ref: Option<String>,
    pub recent: Vec<Recent>,
    pub plan: Vec<Step>,
    /// Latest first, and relative to the project where they are in it.
    pub files_changed: Vec<String>,
    /// How many of each were left out for want of room.
    pub more_plan: Option<usize>,
    pub more_files_changed: Option<usize>,
    pub failed_commands: Vec<FailedCommand>,
    pub excluded_current: Option<String>,
}

#[derive(Serialize)]
pub struct Recent {
    pub role: Role,
    pub content: String,
    #[serde(rename = "ref")]
    pub reference: String,
}

#[derive(Serialize)]
pub struct Step {
    pub step: String,
    pub status: String,
}

#[derive(Serialize)]
pub struct FailedCommand {
    pub command: String,
    /// Its end.
    pub output: String,
    pub passed_later: bool,
    #[serde(rename = "ref")]
    pub reference: String,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let (scope, job) = (&arguments.scope, &context.job);
    let (mut catalog, mut excluded_current);
    let outline = if let Some(reference) = arguments.session_id.as_deref().map(Reference::parse) {
        (catalog, excluded_current) = (Catalog::open_for(context, reference, scope.source.as_deref())?, None);
        Outline::read(catalog.find(reference)?, job)
    } else {
        let period = scope.period(context)?;
        catalog = Catalog::open(context, scope.source.as_deref())?;
        catalog.aim(scope.project_path.as_deref().or(Some(".")), period)?;
        excluded_current = (arguments.include_current != Some(true)).then(|| catalog.drop_caller()).flatten();
        latest_to_continue(&catalog, period, 1).pop().with_context(|| {
            let project = catalog.project.as_deref().unwrap_or_default();
            format!("no other session ran in {project}. Give a `project_path` or a `session_id`")
        })?
    };

    let digest = Digest::read(outline.transcript, Kinds::MESSAGES, job);
    let outline = Outline { prompts: Some(digest.prompts), ..outline.with(&digest.facts) };
    let children: Vec<&Transcript> = catalog.subagents_of(&outline).iter().map(|child| child.transcript).collect();
    let changed_by =
        |child: &&Transcript| Some(Digest::read(child, Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT, job).changed);
    let changed = [parallel::filter_map(&children, job, changed_by).concat(), digest.changed.clone()].concat();

    let session = Session::new(&outline, &catalog).resumable(&outline);
    let files = files_in_project(&changed, session.project_path.as_deref().unwrap_or_default());
    let room = BUDGET.saturating_sub(json::size(&output::warnings(job)) + json::size(&excluded_current));
    // Every part shrinks in step until the whole fits.
    let mut unit = 200;
    loop {
        let reply = compose(&session, &digest, &files, outline.transcript.reference(), unit, context.scrub);
        if json::size(&reply) + RECENT_SHOWN + files.len().min(100) <= room || unit == 0 {
            return Ok(Reply { excluded_current: excluded_current.take(), ..reply });
        }
        unit = unit * 4 / 5;
    }
}

/// The latest sessions that a person ran, or if there are none the latest that a script did.
pub fn latest_to_continue<'a>(catalog: &'a Catalog, period: Period, count: usize) -> Vec<Outline<'a>> {
    let mut has_any = false;
    let by_people = catalog.latest_in_project(count, |outline| {
        has_any = true;
        !outline.facts.automated && outline.overlaps(period)
    });
    if by_people.is_empty() && has_any { catalog.latest_in_project(count, |it| it.overlaps(period)) } else { by_people }
}

/// Each part gets a fixed number of `unit`s of bytes.
fn compose(
    session: &Session,
    digest: &Digest,
    files: &[&str],
    reference: Reference,
    unit: usize,
    scrub: Scrub,
) -> Reply {
    let text = |said: &Said, units: usize| cut(scrub.clean(&said.text).trim(), units * unit).into_owned();
    let reference_to = |said: &Said| reference.at(said.seq).to_string();
    let recent = recent(digest);
    let describe = |(place, said): (usize, &&Said)| {
        let units = if place + 1 == recent.len() {
            12
        } else if said.role == Role::User {
            6
        } else {
            3
        };
        Recent { role: said.role, content: text(said, units), reference: reference_to(said) }
    };
    let failed = |failure: &Failure| {
        let output = scrub.clean(&failure.output);
        let start = output.ceil_char_boundary(output.trim_end().len().saturating_sub(3 * unit));
        FailedCommand {
            command: scrub.line(&failure.command, 2 * unit),
            output: format!("{}{}", if start > 0 { "..." } else { "" }, output[start..].trim()),
            passed_later: failure.passed_later,
            reference: reference.at(failure.seq).to_string(),
        }
    };
    let steps = digest.plan.open_steps().take(unit / 6);
    let plan: Vec<_> =
        steps.map(|it| Step { step: scrub.line(&it.text, 2 * unit), status: scrub.line(&it.status, 20) }).collect();
    let files_changed: Vec<_> =
        files.iter().take(unit / 4).map(|file| cut(&scrub.clean(file), 300).into_owned()).collect();
    let left_out = |all: usize, shown: usize| (all > shown).then(|| all - shown);
    Reply {
        session: session.clone(),
        goal: digest.goal.as_ref().map(|goal| text(goal, 8)),
        goal_ref: digest.goal.as_ref().map(reference_to),
        summary: digest.summary.as_ref().map(|summary| text(summary, 14)),
        summary_ref: digest.summary.as_ref().map(reference_to),
        recent: recent.iter().enumerate().map(describe).collect(),
        more_plan: left_out(digest.plan.open_steps().count(), plan.len()),
        more_files_changed: left_out(files.len(), files_changed.len()),
        plan,
        files_changed,
        failed_commands: digest.failures[digest.failures.len().saturating_sub(FAILURES_SHOWN)..]
            .iter()
            .map(failed)
            .collect(),
        excluded_current: None,
    }
}

/// The last prompts, each with the reply that ended its turn. What an agent says between tool calls is left out,
/// except in the last turn, which may have been cut short.
fn recent(digest: &Digest) -> Vec<&Said> {
    let all = &digest.recent;
    let is_kept = |(place, said): &(usize, &Said)| {
        said.role == Role::User || place + 2 >= all.len() || all[place + 1].role == Role::User
    };
    let kept: Vec<&Said> = all.iter().enumerate().filter(is_kept).map(|(_, said)| said).collect();
    kept[kept.len().saturating_sub(RECENT_SHOWN)..].to_vec()
}

fn files_in_project<'a>(changed: &'a [String], project: &str) -> Vec<&'a str> {
    let (project, mut seen) = (path::normalize(project), foldhash::HashSet::default());
    let distinct = changed.iter().rev().filter(|file| seen.insert(*file));
    distinct.map(|file| path::below(file, &project).filter(|_| !project.is_empty()).unwrap_or(file)).collect()
}
