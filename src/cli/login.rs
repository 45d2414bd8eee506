//! `aisessions login`

use std::io::{IsTerminal, Write, stderr};
use std::process::{self, Stdio};

use anyhow::{Result, ensure};
use clap::Args;

use super::console::{Console, note};
use crate::share::{SERVICE_URL, Service, Token};
use crate::terminal::ask;

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

#[derive(Args, Default)]
#[group(id = "login")]
pub struct Command {
    /// A copy of the service on this machine, such as http://localhost:3000
    #[arg(long, value_name = "URL", value_parser = Service::at)]
    url: Option<Service>,
}

impl Command {
    pub fn service(&self) -> Result<Service> {
        self.url.clone().map_or_else(|| Service::at(SERVICE_URL), Ok)
    }

    /// Makes no request: the first upload tells whether the token is good.
    pub fn run(&self, console: &Console) -> Result<Token> {
        let (page, is_typed) = (self.service()?.account_page(), std::io::stdin().is_terminal());
        if is_typed {
            writeln!(stderr(), "Sign in at {page} and make a CLI token.")?;
        }
        let mut pasted = ask::secret("Paste it here (it is not shown), or press Enter to open that page: ")?;
        if is_typed && pasted.trim().is_empty() {
            let mut opener = process::Command::new(OPENER);
            if opener.arg(&page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_err() {
                note("No browser could be started. Open the page yourself.");
            }
        }
        if pasted.trim().is_empty() {
            pasted = ask::secret("Token: ")?;
        }
        ensure!(!pasted.trim().is_empty(), "no token was given. Make one at {page}");
        let token = Token::parse(&pasted)?;
        let path = token.save(&console.context.home)?;
        note(&format!("Saved the token in {}.", console.short_path(&path.to_string_lossy())));
        Ok(token)
    }
}
