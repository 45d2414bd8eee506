//! What every command that answers a question shares: its context, and where the answer goes.

use std::io::{BufWriter, IsTerminal, Write};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Global;
use crate::context::{Caller, Context, REPLY_BUDGET};
use crate::output;
use crate::output::text::{self, DIM, ID, PLACE};
use crate::scrub::Scrub;
use crate::terminal::pager;
use crate::terminal::progress::{self, Progress};
use crate::tools::{Session, Tool};

/// Agents set these for each shell command that they run.
const SESSION_VARIABLES: [&str; 2] = ["CODEX_THREAD_ID", "OPENCODE_SESSION_ID"];

pub struct Console {
    pub context: Context,
    pub json: bool,
    _progress: Progress,
}

impl Console {
    pub fn new(global: &Global) -> Result<Console> {
        let context = Context::load(global.home()?, Arc::default())?;
        let variable = |name: &&str| Some(context.home.variable(name)?.to_string_lossy().into_owned());
        let is_person = std::io::stdout().is_terminal();
        let caller = Caller {
            session_id: SESSION_VARIABLES.iter().find_map(variable),
            call_id: None,
            traces: if is_person { Vec::new() } else { vec!["aisessions ".to_owned()] },
        };
        let budget = if global.json { REPLY_BUDGET } else { usize::MAX };
        Ok(Console {
            _progress: Progress::of(&context.job),
            context: Context { scrub: Scrub { reveal: global.reveal }, caller, budget, ..context },
            json: global.json,
        })
    }

    /// Prints a tool's reply: as JSON if that was asked for, or else as `describe` writes it.
    pub fn answer<R: Serialize>(
        &self,
        tool: &Tool,
        reply: &R,
        describe: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if self.json {
            progress::stop();
            return Ok(writeln!(std::io::stdout(), "{}", tool.render(reply, &self.context)?)?);
        }
        self.print(describe)
    }

    /// Colour only reaches a terminal that wants it. Warnings follow on stderr.
    pub fn print(&self, describe: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        write_styled(Box::new(std::io::stdout().lock()), describe)?;
        self.warn();
        Ok(())
    }

    /// Like `print`, through the user's pager when that is on a terminal.
    pub fn page(&self, describe: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        progress::stop();
        let Some(mut pager) = pager::start() else { return self.print(describe) };
        let written = pager.stdin.take().map_or(Ok(()), |pipe| write_styled(Box::new(pipe), describe));
        pager.wait()?;
        self.warn();
        written
    }

    /// Says what could not be read.
    pub fn warn(&self) {
        progress::stop();
        output::warnings(&self.context.job).iter().for_each(|warning| note(&format!("warning: {warning}")));
    }

    /// A session's ref, age and project.
    pub fn heading(&self, session: &Session) -> String {
        let age = text::age(session.timestamp, self.context.now);
        let project =
            session.project_path.as_deref().map_or("(project unknown)".to_owned(), |path| self.short_path(path));
        let marks = [
            (session.parent_id.is_some(), " · subagent"),
            (session.forked_from.is_some(), " · fork"),
            (session.archived, " · archived"),
            (session.automated, " · automated"),
        ];
        let marks: String = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark).collect();
        format!("{ID}{}{ID:#}  {PLACE}{project}{PLACE:#}  {DIM}{age}{marks}{DIM:#}", session.short_ref)
    }

    /// With `~` for the home folder.
    pub fn short_path(&self, path: &str) -> String {
        let inside = std::path::Path::new(path).strip_prefix(&self.context.home.folder);
        inside.map_or(path.to_owned(), |rest| format!("~/{}", rest.display()).trim_end_matches('/').to_owned())
    }
}

/// A remark that is no part of the answer, so it goes to stderr.
pub fn note(remark: &str) {
    progress::stop();
    let _ = writeln!(anstream::stderr(), "{DIM}{remark}{DIM:#}");
}

fn write_styled(target: Box<dyn Write>, describe: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    progress::stop();
    let buffered: Box<dyn Write> = Box::new(BufWriter::new(target));
    let mut out = anstream::AutoStream::new(buffered, anstream::AutoStream::choice(&std::io::stdout()));
    describe(&mut out)?;
    Ok(out.flush()?)
}
