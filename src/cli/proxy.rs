//! `aisessions proxy`

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

use super::console::note;
use crate::record::ledger::Event;
use crate::record::proxy::http::{self, Headers};
use crate::record::proxy::{Labels, Tap, ToolClass, counterparty, stdio};
use crate::settings::Settings;
use crate::sources::Home;

#[derive(Args)]
pub struct Command {
    /// The server's name in the ledger. Default: the counterparty
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    label: Option<String>,
    /// Who is calling. Default: the name that the host gives
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Who is behind the server. Default: its package, or its URL's host
    #[arg(long, value_name = "NAME")]
    counterparty: Option<String>,
    /// The classes of data that every tool handles, such as pii,financial
    #[arg(long, value_name = "CLASS", value_delimiter = ',')]
    classes: Vec<String>,
    /// Further classes for some tools, such as 'customer_*=pii'
    #[arg(long, value_name = "PATTERN=CLASS")]
    tool_classes: Vec<ToolClass>,
    /// The person or team that the agent works for
    #[arg(long, value_name = "NAME")]
    acting_for: Option<String>,
    /// What the calls are for, such as a ticket
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// Block the calls that a [[deny]] rule in the settings matches. Without this they are flagged
    #[arg(long)]
    enforce: bool,
    /// Reach the server by streamable HTTP
    #[arg(long, conflicts_with = "command", required_unless_present = "command")]
    url: Option<String>,
    /// Send a header
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// Send a header whose value is in an environment variable, if that is set
    #[arg(long, value_name = "NAME=VARIABLE", conflicts_with = "command")]
    header_env: Vec<String>,
    /// Send the bearer token that is in an environment variable
    #[arg(long, value_name = "VARIABLE", conflicts_with = "command")]
    bearer_env: Option<String>,
    /// Written by `wrap`, for `unwrap`.
    #[arg(long = "was", hide = true)]
    _was: Vec<String>,
    /// The server's program and arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Command {
    pub fn run(self, home: &Home) -> Result<ExitCode> {
        // Rules that cannot be read must not let through what they would block. Mere recording stops no server.
        let rules = match Settings::load(home) {
            Ok(settings) => settings.deny,
            Err(error) if self.enforce => return Err(error),
            Err(error) => {
                note(&format!("aisessions: no call will be flagged: {error:#}"));
                Vec::new()
            }
        };
        let (url, headers) = (self.url.as_deref().map(counterparty::of_url).transpose()?, self.headers()?);
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let host = url.as_ref().and_then(|url| url.host()).map(str::to_owned);
        let counterparty = self.counterparty.or(host).unwrap_or_else(|| counterparty::of_command(&words));
        let shared = Event {
            folder: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
            agent: self.agent,
            server: self.label.unwrap_or_else(|| counterparty.clone()),
            counterparty,
            classes: self.classes,
            acting_for: self.acting_for,
            task: self.task,
            ..Event::default()
        };
        let tap = Tap::new(home, Labels { shared, tool_classes: self.tool_classes }, rules, self.enforce);
        match url {
            Some(url) => http::run(url, headers, tap),
            None => stdio::run(&self.command, tap),
        }
    }

    fn headers(&self) -> Result<Headers> {
        let mut headers = Headers::default();
        for header in &self.header {
            let (name, value) = header.split_once(':').context("write --header as 'Name: value'")?;
            headers.add(name, value)?;
        }
        for header in &self.header_env {
            let (name, variable) = header.split_once('=').context("write --header-env as Name=VARIABLE")?;
            match std::env::var(variable) {
                Ok(value) => headers.add(name, &value)?,
                Err(_) => note(&format!("aisessions: the header {name} is left out: its variable is not set")),
            }
        }
        if let Some(variable) = &self.bearer_env {
            let token = std::env::var(variable).ok().context("the variable that --bearer-env names is not set")?;
            headers.add("authorization", &format!("Bearer {token}"))?;
        }
        Ok(headers)
    }
}
