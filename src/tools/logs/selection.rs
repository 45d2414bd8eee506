//! The arguments that the log tools share.

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::logs::files::{self, LogFile};
use crate::logs::query::{Pattern, Query};
use crate::logs::{App, Level};
use crate::model::Period;
use crate::tools::{Parameter, Type};

/// Which logs a question is about.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Selection {
    pub app: Option<String>,
    pub all_apps: Option<bool>,
    pub environment: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
}

/// Which of their events.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Filter {
    pub text: Option<String>,
    pub regex: Option<String>,
    pub level: Option<String>,
}

/// What a query borrows.
pub(super) struct Opened<'a> {
    pub apps: Vec<&'a App>,
    files: Vec<LogFile<'a>>,
    period: Period,
    level: Level,
    pattern: Option<Pattern>,
    context: &'a Context,
}

impl Selection {
    pub const PARAMETERS: &[Parameter] = &[
        Parameter("app", Type::Text, "A name from list_apps. Not needed if there is only one"),
        Parameter("all_apps", Type::Flag, ""),
        Parameter("environment", Type::Text, ""),
        Parameter("since", Type::Text, "15m, 3h, yesterday, a date or time"),
        Parameter("until", Type::Text, ""),
    ];

    /// For a question that is about every app unless it names one.
    pub(super) fn or_all(&self) -> Selection {
        Selection { all_apps: self.all_apps.filter(|all| *all).or(Some(self.app.is_none())), ..self.clone() }
    }

    pub(super) fn open<'a>(&self, filter: &Filter, context: &'a Context) -> Result<Opened<'a>> {
        let period = Period::parse(self.since.as_deref(), self.until.as_deref(), context.now)?;
        let (apps, level, pattern) = (self.apps(context)?, filter.level()?, filter.pattern()?);
        let files = files::open(&apps, &context.home, &context.job);
        Ok(Opened { apps, files, period, level, pattern, context })
    }

    fn apps<'a>(&self, context: &'a Context) -> Result<Vec<&'a App>> {
        let mut apps: Vec<_> = context.settings.apps.iter().collect();
        ensure!(!apps.is_empty(), "no app has been named. Add one with `aisessions logs add NAME PATH`");
        let names = distinct(apps.iter().map(|app| app.name.as_str()));
        let known = names.join(", ");
        match (&self.app, self.all_apps == Some(true)) {
            (Some(_), true) => bail!("give `app` or `all_apps`, not both"),
            (Some(name), false) => apps.retain(|app| is_named(&app.name, name, &names)),
            (None, all) => ensure!(all || names.len() == 1, "give `app` (one of {known}) or `all_apps`"),
        }
        ensure!(!apps.is_empty(), "unknown `app`: {:?}. The apps are {known}", self.app.as_deref().unwrap_or_default());
        if let Some(wanted) = &self.environment {
            let known = distinct(apps.iter().filter_map(|app| app.environment.as_deref()));
            apps.retain(|app| app.environment.as_ref().is_some_and(|it| is_named(it, wanted, &known)));
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            ensure!(!apps.is_empty(), "unknown `environment`: {wanted:?}. The settings name {known}");
        }
        Ok(apps)
    }
}

impl Filter {
    pub const PARAMETERS: &[Parameter] = &[
        Parameter("text", Type::Text, "Found as it is in the message or a field, in any case. Or name=value"),
        Parameter("regex", Type::Text, "Instead of text"),
        Parameter("level", Type::Text, "At least trace, debug, info, warn, error or fatal"),
    ];

    fn level(&self) -> Result<Level> {
        let Some(name) = &self.level else { return Ok(Level::Unknown) };
        Level::named(name.trim().as_bytes())
            .with_context(|| format!("`level` must be one of trace, debug, info, warn, error, fatal, not {name:?}"))
    }

    fn pattern(&self) -> Result<Option<Pattern>> {
        match (&self.text, &self.regex) {
            (Some(_), Some(_)) => bail!("give `text` or `regex`, not both"),
            (Some(text), None) => Pattern::text(text).map(Some),
            (None, regex) => regex.as_deref().map(Pattern::regex).transpose(),
        }
    }
}

impl Opened<'_> {
    pub fn query(&self) -> Query<'_> {
        Query {
            files: &self.files,
            stream: None,
            period: self.period,
            level: self.level,
            pattern: self.pattern.as_ref(),
            is_tail: false,
            scrub: self.context.scrub,
            job: &self.context.job,
        }
    }

    /// Each app's name, once.
    pub fn names(&self) -> Vec<&str> {
        distinct(self.apps.iter().map(|app| app.name.as_str()))
    }
}

/// In the order that they first come.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = foldhash::HashSet::default();
    names.filter(|name| seen.insert(*name)).collect()
}

/// Letter case only counts where it tells two names apart.
fn is_named(name: &str, wanted: &str, all: &[&str]) -> bool {
    if all.contains(&wanted) { name == wanted } else { name.eq_ignore_ascii_case(wanted.trim()) }
}
