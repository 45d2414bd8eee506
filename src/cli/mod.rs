//! The command line: one module for each command, over the same functions that MCP serves.

mod browse;
mod call;
mod commands;
mod console;
mod context;
mod doctor;
mod export;
mod flags;
mod handoff;
mod ledger;
mod list;
mod login;
mod logs;
mod manual;
mod memories;
mod projects;
mod proxy;
mod prune;
mod resume;
mod search;
mod setup;
#[cfg(unix)]
mod shell;
mod show;
mod sources;
mod stats;
mod upload;
mod wrap;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, CommandFactory, Parser, Subcommand};
use console::Console;

use crate::output::text::BAD;
use crate::scrub::without_controls;
use crate::sources::Home;

/// As with grep, 1 means that nothing was found.
const NOTHING_FOUND: u8 = 1;
const FAILED: u8 = 2;

/// List, search and read your Claude Code, Codex, Gemini CLI and opencode sessions.
///
/// With no command it is an MCP server on stdin and stdout.
#[derive(Parser)]
#[command(name = "aisessions", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Read only this home folder, and ignore the agents' variables
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Print the tool's reply, as an agent gets it
    #[arg(long, global = true)]
    json: bool,
    /// Do not mask secrets
    #[arg(long, global = true)]
    reveal: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Search what was said and done, best session first
    Search(search::Command),
    /// List sessions, latest first
    List(list::Command),
    /// Read a session
    Show(show::Command),
    /// What it takes to carry on a session, by default this project's latest
    Handoff(handoff::Command),
    /// A short digest of this project's recent sessions, for a start-of-session hook
    Context(context::Command),
    /// List projects, latest first
    Projects(projects::Command),
    /// List or search the memory and instruction files that agents keep
    Memories(memories::Command),
    /// Count sessions, prompts, tool calls and tokens
    Stats(stats::Command),
    /// Search, follow and count your applications' logs
    Logs(logs::Command),
    /// Add aisessions to your agents, or show how to
    Setup(setup::Command),
    /// Show where sessions were looked for, what could not be read, and what will be deleted
    Doctor,
    /// Find a session as you type, then read, resume, export or upload it
    Browse(browse::Command),
    /// Continue a session, with its agent and in its folder
    Resume(resume::Command),
    /// Save a session as Markdown, HTML or JSON lines
    Export(export::Command),
    /// Publish a session at aisessions.dev, with secrets masked
    Upload(upload::Command),
    /// Save the token that upload needs
    #[command(alias = "config")]
    Login(login::Command),
    /// Show which agents have sessions here
    Sources,
    /// Run your shell, and record its commands and their output
    #[cfg(unix)]
    Shell(shell::Command),
    /// Print a line for your shell's rc file that records every new terminal
    #[cfg(unix)]
    Init(shell::Init),
    /// List recorded terminal commands, latest first
    Commands(commands::Command),
    /// Delete old terminal recordings
    Prune(prune::Command),
    /// Stand between an MCP host and a server, and record each tool call in the ledger
    Proxy(Box<proxy::Command>),
    /// Show and verify the ledger of MCP calls
    #[command(subcommand)]
    Ledger(ledger::Command),
    /// Put the proxy in front of the servers in a host's config
    Wrap(wrap::Wrap),
    /// Take the proxy out of a host's config
    Unwrap(wrap::Unwrap),
    /// Call an MCP tool, and print exactly what an agent sees
    Call(call::Command),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Pages),
    /// Print the version
    Version,
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(code) => code,
        Err(error) if error.downcast_ref::<std::io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", without_controls(&format!("{error:#}")));
            ExitCode::from(FAILED)
        }
    }
}

fn run(Cli { command, global }: Cli) -> Result<ExitCode> {
    let console = || Console::new(&global);
    match command {
        None if std::io::stdin().is_terminal() => Cli::command().print_help()?,
        None => crate::mcp::serve(global.home()?)?,
        Some(Command::Search(command)) => return command.run(console()?),
        Some(Command::List(command)) => command.run(console()?)?,
        Some(Command::Show(command)) => command.run(console()?)?,
        Some(Command::Handoff(command)) => command.run(console()?)?,
        Some(Command::Context(command)) => command.run(console()?)?,
        Some(Command::Projects(command)) => command.run(console()?)?,
        Some(Command::Memories(command)) => command.run(console()?)?,
        Some(Command::Stats(command)) => command.run(console()?)?,
        Some(Command::Logs(command)) => return command.run(console()?),
        Some(Command::Setup(command)) => command.run(console()?)?,
        Some(Command::Doctor) => doctor::run(console()?)?,
        Some(Command::Browse(command)) => command.run(console()?)?,
        Some(Command::Resume(command)) => command.run(console()?)?,
        Some(Command::Export(command)) => command.run(console()?)?,
        Some(Command::Upload(command)) => command.run(console()?)?,
        Some(Command::Login(command)) => drop(command.run(&console()?)?),
        Some(Command::Sources) => sources::run(console()?)?,
        #[cfg(unix)]
        Some(Command::Shell(command)) => return command.run(&global.home()?),
        #[cfg(unix)]
        Some(Command::Init(command)) => command.run()?,
        Some(Command::Commands(command)) => command.run(console()?)?,
        Some(Command::Prune(command)) => command.run(&global.home()?)?,
        Some(Command::Proxy(command)) => return command.run(&global.home()?),
        Some(Command::Ledger(command)) => return command.run(console()?),
        Some(Command::Wrap(command)) => command.run(&global.home()?)?,
        Some(Command::Unwrap(command)) => command.run()?,
        Some(Command::Call(command)) => command.run(console()?)?,
        Some(Command::Completions(command)) => command.run()?,
        Some(Command::Man(command)) => command.run()?,
        Some(Command::Version) => write!(std::io::stdout(), "{}", Cli::command().render_version())?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Global {
    fn home(&self) -> Result<Home> {
        let Some(folder) = &self.home else { return Home::of_user() };
        ensure!(folder.is_dir(), "--home {} is not a folder", folder.display());
        Ok(Home::at(std::path::absolute(folder)?))
    }
}
