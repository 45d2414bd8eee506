//! `aisessions resume`

use std::io::Write;
use std::path::Path;
use std::process;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::browse;
use super::console::{Console, note};
use super::flags::ScopeFlags;
use crate::browse::Action;
use crate::catalog::{Catalog, Outline};
use crate::model::Reference;
use crate::programs;
use crate::terminal::progress;
use crate::tools::{Session, resume_command};

/// Subagents of subagents go no deeper than this, which also ends a loop of files that name each other.
const SUBAGENT_DEPTH: usize = 16;

#[derive(Args)]
pub struct Command {
    /// A session's id, the start of one, or a ref. Without it, choose in the browser
    #[arg(conflicts_with = "ScopeFlags")]
    id: Option<String>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    scope: ScopeFlags,
}

#[derive(Args, Default)]
pub struct Options {
    /// Print the shell command instead of running it
    #[arg(long)]
    print: bool,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        match self.id {
            Some(id) => self.options.run(&id, &console),
            None => {
                let options = browse::Options { resume: self.options, ..Default::default() };
                browse::open(&console, "", self.scope.into(), Action::Resume, &options)
            }
        }
    }
}

impl Options {
    /// Unless it prints, it only returns with an error.
    pub fn run(&self, id: &str, console: &Console) -> Result<()> {
        let reference = Reference::parse(id);
        let catalog = Catalog::open_for(&console.context, reference, None)?;
        let outline = top_session(&catalog, reference)?;
        let (transcript, project) = (outline.transcript, catalog.project_of(&outline.facts));
        let (name, agent) = (transcript.reference(), transcript.source.full_name);
        if let Some(host) = &transcript.host {
            bail!("{name} is a copy of a session on {host}. Resume it there");
        }
        let words =
            resume_command(transcript).with_context(|| format!("{agent} has no command that resumes {name}"))?;
        progress::stop();
        if outline.facts.archived {
            note(&format!("The session is archived, so {agent} may ask you to restore it first."));
        }
        if project.is_none() {
            note("The session's folder is not known, so the current one is used.");
        }
        if self.print {
            let session = Session::new(&outline, &catalog).resumable(&outline);
            let line = session.resume.filter(|_| session.project_path == project);
            let line = line.context("the session's folder has a name that cannot be shown as it is")?;
            return Ok(writeln!(std::io::stdout(), "{line}")?);
        }

        let program = programs::on_path(words[0])
            .with_context(|| format!("{agent} is not installed: `{}` is not on PATH", words[0]))?;
        let mut command = process::Command::new(&program);
        if let Some(project) = project {
            ensure!(
                Path::new(&project).is_absolute() && Path::new(&project).is_dir(),
                "the session's folder, {project}, no longer exists. Restore it, or try `{}` where the project is now",
                words.join(" ")
            );
            command.current_dir(&project).env("PWD", &project);
        }
        Err(hand_over(command.args(&words[1..]))).with_context(|| format!("{} did not start", program.display()))
    }
}

/// A subagent is continued through the session that it worked for.
fn top_session<'a>(catalog: &'a Catalog, reference: Reference) -> Result<Outline<'a>> {
    let mut transcript = catalog.find(reference)?;
    for _ in 0..SUBAGENT_DEPTH {
        let outline = Outline::read(transcript, &catalog.context.job);
        let Some(id) = &outline.facts.parent_id else { return Ok(outline) };
        let parent = catalog.find(Reference { id, ..transcript.reference() });
        transcript = parent.context("this is a subagent, and the session that it worked for is gone")?;
    }
    bail!("this is a subagent, and no session that it worked for can be found")
}

#[cfg(unix)]
fn hand_over(command: &mut process::Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn hand_over(command: &mut process::Command) -> std::io::Error {
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
