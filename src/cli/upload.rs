//! `aisessions upload`

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::console::{Console, note};
use super::flags::IncludeFlag;
use super::{browse, export, login};
use crate::browse::Action;
use crate::catalog::Catalog;
use crate::model::{Kind, Reference, Seq};
use crate::output::text::{self, BOLD, DIM};
use crate::share::{Selection, Service, Token, Upload};
use crate::terminal::{self, ask};
use crate::tools::Scope;

const DEFAULT_TIMEOUT_SECONDS: u32 = 120;

#[derive(Args)]
pub struct Command {
    /// A session's id or file. Without it, choose in the browser
    #[arg(value_name = "FILE|ID")]
    target: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args, Default)]
pub struct Options {
    /// Default: the session's title, or how it begins
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    include: IncludeFlag,
    /// Leave out the messages before this one, numbered as `show` numbers them. A ref does the same
    #[arg(long, value_name = "SEQ")]
    from: Option<Seq>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Print exactly what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// How long to wait for the service. Default: 120
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    #[command(flatten)]
    login: login::Command,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        match self.target {
            Some(target) => self.options.run(&target, &console),
            None => {
                let options = browse::Options { upload: self.options, ..Default::default() };
                browse::open(&console, "", Scope::default(), Action::Upload, &options)
            }
        }
    }
}

impl Options {
    pub fn run(&self, target: &str, console: &Console) -> Result<()> {
        let (service, upload) = (self.login.service()?, self.prepare(target, console)?);
        console.warn();
        describe(&upload, &service)?;
        if self.dry_run {
            let mut out = std::io::stdout().lock();
            out.write_all(upload.body.as_bytes())?;
            out.flush()?;
            note("\nNothing was sent.");
            return Ok(());
        }
        if !self.yes {
            ensure!(terminal::is_attended(), "nothing was sent: there is no terminal to ask on, so pass --yes");
            ensure!(ask::yes_or_no("Publish it?")?, "nothing was sent");
        }
        let token = match Token::load(&console.context.home)? {
            Some(token) => token,
            None if terminal::is_attended() => self.login.run(console)?,
            None => bail!("nothing was sent: there is no token. Run `aisessions login` first"),
        };
        let timeout = Duration::from_secs(self.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into());
        let link = service.upload(&upload.body, &token, timeout)?;
        let line = if console.json { serde_json::json!({"url": link}).to_string() } else { link };
        Ok(writeln!(std::io::stdout(), "{line}")?)
    }

    fn prepare(&self, target: &str, console: &Console) -> Result<Upload> {
        let context = &console.context;
        let path = context.home.expand(target.into());
        let is_file = path.is_file()
            || target.contains(['/', '\\'])
            || Path::new(target).extension().is_some_and(|it| it == "json" || it == "jsonl");
        let (catalog, seq) = match is_file {
            true => (Catalog::of_file(context, &path)?, None),
            false => (export::catalog_of(target, context)?, Reference::parse(target).seq),
        };
        let title = self.title.as_deref().filter(|title| !title.trim().is_empty());
        let selection = Selection { include: self.include.kinds(), from: self.from.or(seq).unwrap_or(0), title };
        Upload::prepare(&catalog.transcripts[0], &catalog, &selection)
    }
}

/// What the user is agreeing to.
fn describe(upload: &Upload, service: &Service) -> Result<()> {
    let noun = |kind: Kind| match kind {
        Kind::Title | Kind::User => "prompt",
        Kind::Assistant => "answer",
        Kind::Thinking => "thought",
        Kind::ToolInput => "tool call",
        Kind::ToolOutput => "tool output",
    };
    let parts: Vec<_> = upload.messages.iter().map(|(kind, count)| text::count(*count, noun(*kind))).collect();
    let masked: Vec<_> = upload.masked.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
    let masked = if masked.is_empty() { "nothing was recognised".to_owned() } else { masked.join(", ") };
    let lines = [
        ("Title", format!("{BOLD}{}{BOLD:#}", upload.title)),
        ("Size", format!("{}: {}", text::bytes(upload.body.len() as u64), parts.join(", "))),
        ("Masked", format!("{masked}. Masking can miss things: --dry-run shows it all")),
        ("Readers", format!("anyone with the link, at {}, beside your GitHub name", service.origin())),
        ("Expires", format!("never. Delete it at {}", service.account_page())),
    ];
    for (label, value) in lines {
        writeln!(anstream::stderr(), "{DIM}{label:<8}{DIM:#} {value}")?;
    }
    Ok(())
}
