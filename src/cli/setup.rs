//! `aisessions setup`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;

use super::console::Console;
use super::doctor::print_deletions;
use crate::config_file::Outcome;
use crate::output::text::{BAD, BOLD, DIM};
use crate::scrub::without_controls;
use crate::setup::{CLIENTS, Client, HABIT, Launch};

#[derive(Args)]
pub struct Command {
    /// Only this client. Default: all, or with --write all that are installed
    #[arg(value_parser = PossibleValuesParser::new(CLIENTS.iter().map(|client| client.name)), ignore_case = true)]
    client: Option<String>,
    /// Change the client's user configuration, and keep a backup beside it
    #[arg(long)]
    write: bool,
    /// Take the server and the hook out again
    #[arg(long, conflicts_with = "hook")]
    remove: bool,
    /// Also give each new session a digest of the project's recent ones
    #[arg(long)]
    hook: bool,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let launch = Launch::of_this_binary(console.context.home.clone())?;
        let changes_files = self.write || self.remove;
        let is_meant = |client: &&Client| match &self.client {
            Some(name) => client.name.eq_ignore_ascii_case(name),
            None => !changes_files || client.is_installed(&launch.home),
        };
        let clients: Vec<&Client> = CLIENTS.iter().filter(is_meant).collect();
        ensure!(!clients.is_empty(), "no client was found. Name one, as in `aisessions setup codex --write`");
        let mut failures = 0;
        console.print(|out| {
            for client in &clients {
                writeln!(out, "{BOLD}{}{BOLD:#}", client.full_name)?;
                // One client's broken file must not stop the others.
                let done = if changes_files {
                    self.apply(client, &launch, out, &console)
                } else {
                    self.show(client, &launch, out, &console)
                };
                if let Err(error) = done {
                    failures += 1;
                    writeln!(out, "  {BAD}not done:{BAD:#} {}", without_controls(&format!("{error:#}")))?;
                }
            }
            if self.remove {
                return Ok(());
            }
            writeln!(
                out,
                "\nTo make looking things up a habit, add this line to CLAUDE.md or AGENTS.md:\n  {HABIT}\n"
            )?;
            print_deletions(out, &console)?;
            let next = if self.write {
                "Restart the clients to load it."
            } else {
                "`aisessions setup --write` applies this for you."
            };
            Ok(writeln!(out, "{next}")?)
        })?;
        ensure!(failures == 0, "{failures} of {} clients could not be changed", clients.len());
        Ok(())
    }

    fn show(&self, client: &Client, launch: &Launch, out: &mut dyn Write, console: &Console) -> Result<()> {
        let hook = if self.hook { client.hook_snippet(launch)? } else { None };
        for snippet in [client.server_snippet(launch)?].into_iter().chain(hook) {
            let place = snippet
                .file
                .map_or("run:".to_owned(), |file| format!("in {}:", console.short_path(&file.to_string_lossy())));
            writeln!(out, "  {DIM}{place}{DIM:#}\n    {}", snippet.text.replace('\n', "\n    "))?;
        }
        Ok(())
    }

    fn apply(&self, client: &Client, launch: &Launch, out: &mut dyn Write, console: &Console) -> Result<()> {
        let mut report = |what: &str, change: Option<(PathBuf, Outcome)>| {
            let Some((file, outcome)) = change else { return Ok(()) };
            let short = |path: &PathBuf| console.short_path(&path.to_string_lossy());
            match (outcome, if self.remove { "removed from" } else { "added to" }) {
                (Outcome::Unchanged, _) if self.remove => writeln!(out, "  no {what} in {}", short(&file)),
                (Outcome::Unchanged, _) => writeln!(out, "  {what} already in {}", short(&file)),
                (Outcome::Created, verb) => writeln!(out, "  {what} {verb} {}", short(&file)),
                (Outcome::Changed { backup }, verb) => {
                    writeln!(out, "  {what} {verb} {} {DIM}(backup: {}){DIM:#}", short(&file), short(&backup))
                }
            }
        };
        if self.remove {
            report("hook", client.remove_hook(launch)?)?;
            return Ok(report("server", Some(client.remove_server(launch)?))?);
        }
        // The hook is of use even if the server cannot be added.
        if self.hook {
            report("hook", client.add_hook(launch)?)?;
        }
        report("server", Some(client.add_server(launch)?))?;
        if self.hook {
            client.hook_advice.iter().try_for_each(|advice| writeln!(out, "  {advice}"))?;
        }
        Ok(())
    }
}
