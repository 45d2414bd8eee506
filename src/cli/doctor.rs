//! `aisessions doctor`

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use super::console::Console;
use crate::catalog::{Catalog, Health, roots};
use crate::output::text::{self, BAD, BOLD, DIM, GOOD};
use crate::scrub::without_controls;
use crate::settings;
use crate::sources::{Reach, SOURCES, Source, retention};

const PATHS_SHOWN: usize = 20;

pub fn run(console: Console) -> Result<()> {
    ensure!(!console.json, "doctor has no --json. `aisessions sources --json` has the counts");
    let context = &console.context;
    let check = |source: &&'static Source| Ok((*source, Catalog::open(context, Some(source.name))?.health()));
    let mut sources: Vec<(&Source, Health)> = SOURCES.iter().map(check).collect::<Result<_>>()?;
    sources.retain(|(source, health)| source.reach == Reach::Everywhere || health.bytes > 0);
    let problems = context.job.take_problems();
    let short = |path: &Path| without_controls(&console.short_path(&path.to_string_lossy())).into_owned();
    console.print(|out| {
        let (file, excluded) =
            (settings::path(&context.home), text::count(context.settings.exclude.len() as u64, "exclusion"));
        writeln!(
            out,
            "{BOLD}Settings{BOLD:#}\n  {}: {}",
            short(&file),
            if file.exists() { &excluded } else { "none, which is fine" }
        )?;
        for (source, health) in &sources {
            writeln!(out, "\n{BOLD}{}{BOLD:#}", source.full_name)?;
            for root in roots(context, source) {
                let (style, state) = if root.path.is_dir() { (GOOD, "found") } else { (DIM, "not there") };
                let host = root.host.map(|host| format!(" (host {host})")).unwrap_or_default();
                writeln!(out, "  {}{host}: {style}{state}{style:#}", short(&root.path))?;
            }
            print_health(out, health)?;
        }
        writeln!(out, "\n{BOLD}Could not be read{BOLD:#}{}", if problems.is_empty() { "\n  nothing" } else { "" })?;
        for problem in &problems {
            writeln!(out, "  {BAD}{}{BAD:#}", without_controls(&problem.cause))?;
            for (path, times) in problem.places.iter().take(PATHS_SHOWN) {
                writeln!(out, "    {} {DIM}({times}){DIM:#}", short(path))?;
            }
            if problem.places.len() > PATHS_SHOWN {
                writeln!(out, "    and {} more", problem.places.len() - PATHS_SHOWN)?;
            }
        }
        writeln!(out)?;
        print_deletions(out, &console)
    })
}

/// Says which of this home's agents delete old sessions, and how to stop them.
pub fn print_deletions(out: &mut dyn Write, console: &Console) -> Result<()> {
    let home = &console.context.home;
    for source in SOURCES {
        let rule = (source.roots)(home).iter().find(|root| root.is_dir()).and_then(|root| retention(source.name, root));
        if let Some(rule) = rule {
            let (age, file) = (without_controls(&rule.age), console.short_path(&rule.settings_file.to_string_lossy()));
            writeln!(
                out,
                "{BAD}{} deletes sessions after {age}.{BAD:#} To keep them, put this in {file}:",
                source.full_name
            )?;
            writeln!(out, "  {}", rule.remedy)?;
        }
    }
    Ok(())
}

fn print_health(out: &mut dyn Write, health: &Health) -> Result<()> {
    let span = health
        .earliest
        .zip(health.latest)
        .map(|(first, last)| format!(", from {} to {}", text::date(first), text::date(last)));
    let (sessions, subagents) = (text::count(health.sessions, "session"), text::count(health.subagents, "subagent"));
    writeln!(out, "  {sessions} and {subagents} in {}{}", text::bytes(health.bytes), span.unwrap_or_default())?;
    if health.others > 0 {
        writeln!(
            out,
            "  {} with no conversation, or run by the agent for itself",
            text::count(health.others, "more transcript")
        )?;
    }
    if !health.unknown_records.is_empty() {
        let types: Vec<_> =
            health.unknown_records.iter().take(PATHS_SHOWN).map(|(name, count)| format!("{name} ({count})")).collect();
        writeln!(out, "  {BAD}unknown record types{BAD:#}, so the format may have changed: {}", types.join(", "))?;
    }
    Ok(())
}
