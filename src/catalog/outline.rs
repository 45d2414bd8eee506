//! Learning about sessions from as few of their bytes as will do.

use std::cmp::Reverse;

use super::Catalog;
use crate::model::{Body, Facts, Kinds, Message, Period, Time};
use crate::scan::{Job, parallel};
use crate::sources::{Span, Transcript, Want};

const ENDING_BYTES: u64 = 8 << 10;

/// A session, as its start and its end show it.
#[derive(Clone)]
pub struct Outline<'a> {
    pub transcript: &'a Transcript,
    pub facts: Facts,
    /// Known only after a read of the whole session.
    pub prompts: Option<u64>,
}

pub fn opening(transcript: &Transcript, job: &Job) -> Facts {
    transcript.read(Want::new(Kinds::NONE, Span::Opening), &mut |_: &Message| {}, job)
}

/// What is known of a transcript, with its project, and its parents as far as `span` tells them.
pub(super) fn placed(transcript: &Transcript, span: Span, job: &Job) -> Facts {
    if transcript.known.project.is_some() {
        return transcript.known.clone();
    }
    let read = transcript.read(Want::new(Kinds::NONE, span), &mut |_: &Message| {}, job);
    Facts {
        project: read.project,
        parent_id: read.parent_id,
        forked_from: read.forked_from,
        ..transcript.known.clone()
    }
}

impl<'a> Outline<'a> {
    pub fn read(transcript: &'a Transcript, job: &Job) -> Outline<'a> {
        let mut bytes = ENDING_BYTES;
        loop {
            let want = Want::new(Kinds::MESSAGES | Kinds::USAGE, Span::Ending(bytes));
            let facts = transcript.read(want, &mut |_: &Message| {}, job);
            if !facts.ends_in_gap || !facts.is_session() || job.is_cancelled() || bytes == u64::MAX {
                return Outline { transcript, facts, prompts: None };
            }
            bytes = bytes.saturating_mul(8);
        }
    }

    /// Reads the whole session for its title and the number of its prompts.
    pub fn completed(&self, job: &Job) -> Outline<'a> {
        let mut prompts = 0;
        let mut count = |message: &Message| prompts += u64::from(matches!(message.body, Body::Prompt(_)));
        let whole = self.transcript.read(Want::new(Kinds::USER, Span::Whole), &mut count, job);
        Outline { prompts: Some(prompts), ..self.clone().with(&whole) }
    }

    /// Adds what only a read of the whole session finds.
    pub fn with(mut self, whole: &Facts) -> Outline<'a> {
        let facts = &mut self.facts;
        facts.title.clone_from(&whole.title);
        facts.project = whole.project.clone().or(facts.project.take());
        facts.forked_from = facts.forked_from.take().or_else(|| whole.forked_from.clone());
        facts.model = facts.model.take().or_else(|| whole.model.clone());
        self
    }

    /// Whether any of the session's span is in the period.
    pub fn overlaps(&self, period: Period) -> bool {
        period.overlaps(self.facts.started.or(Some(self.time())), Some(self.time()))
    }

    /// The time of the last message.
    pub fn time(&self) -> Time {
        self.facts.ended.or(self.facts.created).unwrap_or(self.transcript.modified)
    }
}

/// The `count` latest sessions that are `wanted`, latest first.
pub fn latest<'a>(
    transcripts: impl IntoIterator<Item = &'a Transcript>,
    count: usize,
    job: &Job,
    wanted: impl Fn(&Outline) -> bool + Sync,
) -> Vec<Outline<'a>> {
    latest_of_batches(transcripts, count, |batch| {
        parallel::filter_map(batch, job, |&it| {
            Some(Outline::read(it, job)).filter(|it| it.facts.is_session() && wanted(it))
        })
    })
}

/// `read` gives the wanted sessions among a few transcripts.
pub(super) fn latest_of_batches<'a>(
    transcripts: impl IntoIterator<Item = &'a Transcript>,
    count: usize,
    mut read: impl FnMut(&[&'a Transcript]) -> Vec<Outline<'a>>,
) -> Vec<Outline<'a>> {
    let mut waiting: Vec<&Transcript> = transcripts.into_iter().collect();
    waiting.sort_by_key(|transcript| Reverse(transcript.modified));
    let (mut found, mut rest, mut batch) = (Vec::<Outline>::new(), &waiting[..], count.max(1));
    // No message is later than its file, so the rest cannot matter once enough sessions end after the next file.
    while let Some(next) = rest.first()
        && found.get(count.saturating_sub(1)).is_none_or(|last| last.time() <= next.modified)
    {
        let (now, later) = rest.split_at(batch.min(rest.len()));
        found.extend(read(now));
        found.sort_by_key(|outline| (Reverse(outline.time()), &outline.transcript.id));
        found.truncate(count);
        (rest, batch) = (later, batch.saturating_mul(2));
    }
    found
}

impl Catalog<'_> {
    /// Earliest first.
    pub fn subagents_of(&self, parent: &Outline) -> Vec<Outline<'_>> {
        let (own, job) = (parent.transcript, &self.context.job);
        let may_be_child = |other: &&Transcript| {
            let may_hide =
                other.may_hide_parent && parent.facts.started.is_none_or(|started| other.modified >= started);
            other.source.name == own.source.name
                && other.host == own.host
                && other.known.parent_id.as_ref().map_or(may_hide, |id| *id == own.id)
        };
        let candidates: Vec<&Transcript> = self.transcripts.iter().filter(may_be_child).collect();
        let mut children = parallel::filter_map(&candidates, job, |&transcript| {
            let facts = opening(transcript, job);
            (facts.is_session() && facts.parent_id.as_ref() == Some(&own.id)).then_some(Outline {
                transcript,
                facts,
                prompts: None,
            })
        });
        children.sort_by_key(|child| child.facts.started);
        children
    }
}
