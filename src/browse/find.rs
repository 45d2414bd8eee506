//! The sessions to list: the latest, or the best for a query.

use anyhow::Result;

use crate::context::Context;
use crate::model::Reference;
use crate::output::{self, text};
use crate::tools::search_sessions::{self, Place};
use crate::tools::{Paging, Scope, Session, list_sessions};

#[derive(Clone, PartialEq)]
pub struct Question {
    pub query: String,
    pub scope: Scope,
    pub limit: usize,
}

#[derive(Default)]
pub struct Found {
    pub rows: Vec<Row>,
    /// The search that found them, for marking its hits.
    pub terms: Option<Terms>,
    pub has_more: bool,
    pub summary: String,
    /// What to try, when there are no rows.
    pub advice: String,
}

#[derive(Clone, PartialEq)]
pub struct Terms {
    pub text: String,
    pub is_regex: bool,
}

pub struct Row {
    pub session: Session,
    pub hit: Option<Place>,
}

pub fn run(question: &Question, context: &Context) -> Result<Found> {
    let paging = Paging { limit: question.limit.try_into().ok(), offset: None };
    let (query, scope) = (question.query.as_str(), &question.scope);
    let mut found =
        if query.is_empty() { latest(scope, paging, context)? } else { best(query, scope, paging, context)? };
    if !output::warnings(&context.job).is_empty() {
        found.summary += " · some records are unreadable";
    }
    Ok(found)
}

fn latest(scope: &Scope, paging: Paging, context: &Context) -> Result<Found> {
    let reply =
        list_sessions::run(&list_sessions::Arguments { scope: scope.clone(), paging, ..Default::default() }, context)?;
    let has_more = reply.next.is_some();
    Ok(Found {
        summary: if has_more { "latest sessions".to_owned() } else { text::count(reply.count as u64, "session") },
        rows: reply.sessions.into_iter().map(|session| Row { session, hit: None }).collect(),
        terms: None,
        has_more,
        advice: "No sessions. Try fewer filters; `aisessions doctor` shows where it looked.".to_owned(),
    })
}

fn best(query: &str, scope: &Scope, paging: Paging, context: &Context) -> Result<Found> {
    let search = |terms: &Terms| {
        let (query, regex, scope) = (Some(terms.text.clone()), Some(terms.is_regex), scope.clone());
        search_sessions::run(&search_sessions::Arguments { query, regex, scope, paging, ..Default::default() }, context)
    };
    let mut terms = Terms { text: query.to_owned(), is_regex: false };
    let mut reply = search(&terms)?;
    // A word that is still being typed matches no whole word.
    if reply.total_sessions == 0 && query.chars().all(char::is_alphanumeric) && !context.job.is_cancelled() {
        terms = Terms { text: format!("(?i){query}"), is_regex: true };
        reply = search(&terms)?;
    }
    let searched = text::count(reply.searched.sessions as u64, "session");
    let back_to = reply.searched.back_to.map(|time| format!(" back to {}", text::date(time))).unwrap_or_default();
    Ok(Found {
        summary: format!("{} of {searched}", text::grouped(reply.total_sessions as u64)),
        has_more: reply.next.is_some(),
        rows: reply.matches.into_iter().map(|found| Row { session: found.session, hit: Some(found.best) }).collect(),
        terms: Some(terms),
        advice: format!("No match in {searched}{back_to}. Try other words, or fewer filters."),
    })
}

impl Row {
    pub fn reference(&self) -> String {
        let Session { source, host, id, .. } = &self.session;
        Reference { source: Some(source), host: host.as_deref(), id, seq: None }.to_string()
    }
}
