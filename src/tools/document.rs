//! A whole session, for readers that have no budget: the terminal, an export.

use std::ops::Range;

use super::Session;
use crate::catalog::{Catalog, Outline};
use crate::context::Context;
use crate::model::{Kinds, Seq};
use crate::pages::{Anchor, Entry, Layout};
use crate::scan::Job;
use crate::sources::Transcript;

pub struct Document<'a> {
    pub session: Session,
    pub layout: Layout<'a>,
    context: &'a Context,
}

impl<'a> Document<'a> {
    /// The message at `shown` is an entry, whatever `include` says.
    pub fn read(transcript: &'a Transcript, catalog: &'a Catalog, include: Kinds, shown: Option<Seq>) -> Document<'a> {
        let context = catalog.context;
        let layout = Layout::read(transcript, include, shown.map(Anchor::Shown), &context.job);
        let session = Session::new(&outline_of(&layout, &context.job), catalog);
        Document { session, layout, context }
    }

    pub fn entries(&self, places: Range<usize>) -> Vec<Entry> {
        self.layout.entries(places, self.context.scrub, &self.context.job)
    }
}

/// A layout has read the whole session, but not for the time of its last message of any kind.
pub(super) fn outline_of<'a>(layout: &Layout<'a>, job: &Job) -> Outline<'a> {
    Outline { prompts: Some(layout.prompts), ..Outline::read(layout.transcript, job).with(&layout.facts) }
}
