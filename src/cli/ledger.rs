//! `aisessions ledger`

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};

use super::console::{Console, note};
use super::flags::ScopeFlags;
use crate::context::Context;
use crate::model::Time;
use crate::output::text::{self, BAD, DIM, ID};
use crate::record::ledger::{self, Action, Event, Head, Outcome, Report};
use crate::scan::{self, Lines};
use crate::scrub::without_controls;
use crate::sources::mcp;
use crate::tools::Scope;

const TAMPERED: u8 = 1;
const FOLLOW_INTERVAL: Duration = Duration::from_millis(300);
const LINE_BYTES: usize = 400;

#[derive(Subcommand)]
pub enum Command {
    /// List the calls, oldest first, and count the destructive ones
    Show(Show),
    /// Check that no event was edited, removed or reordered
    Verify {
        /// Also check against what `ledger head` printed, given as it is or in a file
        #[arg(long, value_name = "VALUE|FILE")]
        head: Option<String>,
    },
    /// Print a value that covers every event so far, to keep on another machine
    Head,
}

#[derive(Args)]
#[command(mut_arg("source", |source| source.hide(true).value_parser(["mcp"])))]
pub struct Show {
    /// Go on printing calls as they end
    #[arg(short, long)]
    follow: bool,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<ExitCode> {
        let (home, mut out) = (&console.context.home, std::io::stdout());
        let (kept, wants_head) = match self {
            Command::Show(show) => return show.run(&console).map(|()| ExitCode::SUCCESS),
            Command::Verify { head } => (head.as_deref().map(read_head).transpose()?, false),
            Command::Head => (None, true),
        };
        let report = ledger::verify(home, kept.as_ref().unwrap_or(&Head::default()))?;
        if !report.faults.is_empty() {
            // Where a head is expected on stdout, nothing else may be taken for one.
            let out: &mut dyn Write = if wants_head { &mut std::io::stderr() } else { &mut out };
            report.faults.iter().for_each(|fault| drop(writeln!(out, "{}", without_controls(fault))));
            return Ok(ExitCode::from(TAMPERED));
        }
        if wants_head {
            writeln!(out, "{}", report.head)?;
        } else {
            describe(&report, kept.is_some(), &mut out)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn read_head(given: &str) -> Result<Head> {
    let head = Head::parse(given).or_else(|| Head::parse(&scan::read_text(Path::new(given)).ok()?));
    head.context("--head is neither the whole of what `aisessions ledger head` printed nor a file that holds it")
}

fn describe(report: &Report, has_head: bool, out: &mut dyn Write) -> Result<()> {
    let Some(key) = &report.public_key else { return Ok(writeln!(out, "The ledger is empty.")?) };
    let events = text::count(report.head.0.values().map(|tip| tip.events).sum(), "event");
    writeln!(out, "Intact: {events} in {}, signed by {key}.", text::count(report.head.0.len() as u64, "run"))?;
    if report.lost > 0 {
        writeln!(out, "{} could not be written down at the time.", text::count(report.lost, "further call"))?;
    }
    note(match has_head {
        true => "Every event that the head covers is as it was then.",
        false => {
            "Whoever can read the key here can rewrite the ledger, and whoever can delete files can remove a whole \
             run.\nTo catch both, keep `aisessions ledger head` elsewhere and verify with --head."
        }
    });
    Ok(())
}

impl Show {
    fn run(self, console: &Console) -> Result<()> {
        let scope = Scope { source: Some(mcp::SOURCE.name.to_owned()), ..self.scope.into() };
        let mut offsets = HashMap::new();
        let events = read_on(&scope, &mut offsets, &console.context)?;
        console.print(|out| events.iter().try_for_each(|(time, event)| print(out, *time, event, console)))?;
        let count = |is_counted: fn(&Event) -> bool| events.iter().filter(|(_, event)| is_counted(event)).count();
        let summary = format!(
            "{}: {} destructive, {} failed, {} blocked, {} flagged.",
            text::count(events.len() as u64, "call"),
            count(|event| event.action == Action::Destructive),
            count(|event| event.outcome == Outcome::Failed),
            count(|event| event.outcome == Outcome::Blocked),
            count(|event| event.flagged),
        );
        if console.json {
            note(&summary)
        } else {
            writeln!(std::io::stdout(), "{summary}")?
        }
        if !self.follow {
            return Ok(());
        }
        loop {
            std::thread::sleep(FOLLOW_INTERVAL);
            for (time, event) in read_on(&scope, &mut offsets, &console.context)? {
                print(&mut anstream::stdout(), time, &event, console)?;
            }
        }
    }
}

/// The events in scope that lie past `offsets`, oldest first.
fn read_on(scope: &Scope, offsets: &mut HashMap<PathBuf, u64>, context: &Context) -> Result<Vec<(Time, Event)>> {
    let ((catalog, period), job) = (scope.open(context)?, &context.job);
    let mut events = Vec::new();
    for transcript in &catalog.transcripts {
        let (path, offset) = (&transcript.path, offsets.entry(transcript.path.clone()).or_default());
        if *offset >= transcript.bytes {
            continue;
        }
        let read = Lines::open(path, job).and_then(|mut lines| {
            lines.skip_to(*offset)?;
            while let Some(line) = lines.next_line()?.filter(|line| line.terminated) {
                let event = serde_json::from_slice::<Event>(line.bytes).ok();
                match event.and_then(|event| Some((Time::parse(&event.started)?, event))) {
                    Some(timed) => events.extend(period.contains(Some(timed.0)).then_some(timed)),
                    None => job.warn("a line is not an event. `aisessions ledger verify` says which", path),
                }
                *offset = lines.offset();
            }
            Ok(())
        });
        read.unwrap_or_else(|error| job.warn_io(&error, path));
    }
    events.sort_by_key(|(time, _)| *time);
    Ok(events)
}

fn print(out: &mut dyn Write, time: Time, event: &Event, console: &Console) -> Result<()> {
    if console.json {
        return Ok(writeln!(out, "{}", without_controls(&serde_json::to_string(event)?))?);
    }
    let plain = |text: &str| console.context.scrub.line(text, LINE_BYTES);
    let alarm = |is_alarming: bool| if is_alarming { BAD } else { anstyle::Style::new() };
    let (risk, ending) = (alarm(event.action == Action::Destructive), alarm(event.outcome != Outcome::Completed));
    let (time, action, outcome) = (time.local().format("%F %T"), event.action.name(), event.outcome.name());
    write!(
        out,
        "{DIM}{time}{DIM:#}  {risk}{action:<11}{risk:#}  {ending}{outcome:<9}{ending:#} {:>7.0} ms",
        event.duration_ms
    )?;
    let agent = plain(event.agent.as_deref().unwrap_or("(unnamed)"));
    write!(out, "  {agent} > {} {ID}{}{ID:#}", plain(&event.server), plain(&event.tool))?;
    if let Some(why) = event.rule.as_ref().or(event.reason.as_ref()) {
        write!(out, "  {DIM}({}{}){DIM:#}", if event.flagged { "flagged: " } else { "" }, plain(why))?;
    }
    Ok(writeln!(out)?)
}
