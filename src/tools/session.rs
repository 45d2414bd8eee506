//! A session as every reply shows it.

use serde::Serialize;

use crate::catalog::{Catalog, Outline};
use crate::model::Time;
use crate::scrub;
use crate::sources::Transcript;

const FIRST_MESSAGE_BYTES: usize = 200;
const LABEL_BYTES: usize = 200;
const PATH_BYTES: usize = 1024;

#[derive(Clone, Debug, Serialize)]
pub struct Session {
    pub id: String,
    pub source: &'static str,
    pub project_path: Option<String>,
    pub first_message: Option<String>,
    /// Of its last message.
    pub timestamp: Time,
    pub started: Option<Time>,
    pub user_message_count: Option<u64>,
    pub file_path: String,
    pub summary: Option<String>,
    pub model: Option<String>,
    pub git_branch: Option<String>,
    pub parent_id: Option<String>,
    pub forked_from: Option<String>,
    pub archived: bool,
    pub automated: bool,
    pub host: Option<String>,
    /// A shell command.
    pub resume: Option<String>,
    /// A ref that is unique and short enough to type.
    #[serde(skip)]
    pub short_ref: String,
}

impl Session {
    pub fn new(outline: &Outline, catalog: &Catalog) -> Session {
        let (Outline { transcript, facts, .. }, scrub) = (outline, catalog.context.scrub);
        let cleaned = |text: &str, bytes| scrub::cut(&scrub.clean(text).replace('\n', " "), bytes).into_owned();
        let label = |text: &Option<String>| text.as_deref().map(|text| cleaned(text, LABEL_BYTES));
        Session {
            id: cleaned(&transcript.id, PATH_BYTES),
            source: transcript.source.name,
            project_path: catalog.project_of(facts).map(|project| cleaned(&project, PATH_BYTES)),
            first_message: facts.first_prompt.as_deref().map(|prompt| cleaned(prompt, FIRST_MESSAGE_BYTES)),
            timestamp: outline.time(),
            started: facts.started,
            user_message_count: outline.prompts,
            file_path: cleaned(&transcript.path.to_string_lossy(), PATH_BYTES),
            summary: label(&facts.title),
            model: label(&facts.model),
            git_branch: label(&facts.git_branch),
            parent_id: label(&facts.parent_id),
            forked_from: label(&facts.forked_from),
            archived: facts.archived,
            automated: facts.automated,
            host: transcript.host.clone(),
            resume: None,
            short_ref: cleaned(&catalog.short_reference(transcript).to_string(), PATH_BYTES),
        }
    }

    /// Adds the command that continues the session in its project.
    pub fn resumable(mut self, outline: &Outline) -> Session {
        let command = resume_command(outline.transcript).filter(|_| self.parent_id.is_none() && self.host.is_none());
        self.resume = command.and_then(|command| {
            let command = shlex::try_join(command).ok()?;
            let Some(project) = &self.project_path else { return Some(command) };
            crate::model::path::is_absolute(project)
                .then_some(format!("cd {} && {command}", shlex::try_quote(project).ok()?))
        });
        self
    }

    /// What to call the session: its title, or else how it began.
    pub fn name(&self) -> &str {
        self.summary.as_deref().or(self.first_message.as_deref()).unwrap_or("(no prompt)")
    }
}

/// The program and its arguments. An id comes from a file, so one that could pass for an option gives nothing.
pub fn resume_command(transcript: &Transcript) -> Option<Vec<&str>> {
    let is_plain = transcript.id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && transcript.id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_plain && !transcript.source.resume.is_empty()).then(|| [transcript.source.resume, &[&transcript.id]].concat())
}
