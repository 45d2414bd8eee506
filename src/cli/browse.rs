//! `aisessions browse`, and what `resume` and `upload` open when they are given no session.

use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags::ScopeFlags;
use super::{export, resume, upload};
use crate::browse::{Action, Browser, Choice};
use crate::tools::Scope;

#[derive(Args)]
pub struct Command {
    /// What to search for at first
    query: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlags,
}

/// How to do what is chosen.
#[derive(Default)]
pub struct Options {
    pub resume: resume::Options,
    pub upload: upload::Options,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        open(&console, &self.query.join(" "), self.scope.into(), Action::Read, &Options::default())
    }
}

/// `main` is what Enter does.
pub fn open(console: &Console, query: &str, scope: Scope, main: Action, options: &Options) -> Result<()> {
    let mut browser = Browser::new(&console.context, query, scope, main)?;
    while let Some(Choice { action, session }) = browser.choose()? {
        let remark = match action {
            Action::Upload => return options.upload.run(&session, console),
            Action::Resume => match options.resume.run(&session, console) {
                Ok(()) => break,
                Err(error) => Err(error),
            },
            Action::Export | Action::Read => export::save_page(&session, console).map(|name| format!("Saved {name}")),
        };
        browser.tell(remark.unwrap_or_else(|error| format!("{error:#}")));
    }
    Ok(())
}
