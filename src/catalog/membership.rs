//! Which sessions are in the project that was asked for: those that ran in its folder, below it, or in a git worktree.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Catalog, Outline, outline, repository_of};
use crate::model::{Facts, path};
use crate::scan::parallel;
use crate::sources::{Span, Transcript, project_hash};

struct Folder {
    /// Agents record either side of a link.
    spellings: Vec<String>,
    /// By project, and whether it is on this machine.
    verdicts: HashMap<(String, bool), bool>,
}

impl Catalog<'_> {
    /// The project's `count` latest main sessions that are `wanted`. Once it has those, older ones are not opened.
    pub fn latest_in_project(&self, count: usize, mut wanted: impl FnMut(&Outline) -> bool) -> Vec<Outline<'_>> {
        let job = &self.context.job;
        let main = self.transcripts.iter().filter(|transcript| transcript.known.parent_id.is_none());
        outline::latest_of_batches(main, count, |batch| {
            let mut outlines = parallel::filter_map(&self.members_among(batch), job, |(place, known)| {
                let mut outline = Outline::read(batch[*place], job);
                outline.facts.project = known.project.clone().or(outline.facts.project);
                Some(outline)
            });
            outlines.retain(|it| it.facts.is_session() && it.facts.parent_id.is_none() && wanted(it));
            outlines
        })
    }

    pub(super) fn drop_other_projects(&mut self) {
        let all: Vec<&Transcript> = self.transcripts.iter().collect();
        let (mut members, mut places) = (self.members_among(&all).into_iter().peekable(), 0..);
        self.transcripts.retain_mut(|transcript| {
            let place = places.next();
            members.next_if(|member| Some(member.0) == place).map(|(_, known)| transcript.known = known).is_some()
        });
    }

    /// The places of those in the project, each with what is then known of it. With no project, that is all of them.
    pub(super) fn members_among(&self, transcripts: &[&Transcript]) -> Vec<(usize, Facts)> {
        let Some(mut folder) = self.project.as_deref().map(Folder::new) else {
            return transcripts.iter().map(|it| it.known.clone()).enumerate().collect();
        };
        let (job, is_local) = (&self.context.job, |place: usize| transcripts[place].host.is_none());
        let mut glanced: Vec<_> = transcripts.par_iter().map(|it| it.project_at_a_glance()).enumerate().collect();
        glanced.retain_mut(|(place, project)| project.take().is_none_or(|it| folder.holds(it, is_local(*place))));
        let mut members = parallel::filter_map(&glanced, job, |&(place, _)| {
            Some((place, outline::placed(transcripts[place], Span::Project, job)))
        });
        members.retain_mut(|(place, known)| {
            known.project = self.project_of(known).or_else(|| folder.spelling_with(known.project_hash.as_ref()?));
            known.project.clone().is_some_and(|project| folder.holds(project, is_local(*place)))
        });
        members
    }
}

impl Folder {
    fn new(folder: &str) -> Folder {
        let real = Path::new(folder).canonicalize().map(|real| real.to_string_lossy().into_owned());
        let spellings = real.iter().map(String::as_str).chain([folder]).map(path::normalize).collect();
        Folder { spellings, verdicts: HashMap::default() }
    }

    fn spelling_with(&self, hash: &str) -> Option<String> {
        self.spellings.iter().find(|spelling| project_hash(spelling) == hash).cloned()
    }

    fn holds(&mut self, project: String, is_local: bool) -> bool {
        let is_inside =
            |project: &str| self.spellings.iter().any(|it| path::below(&path::normalize(project), it).is_some());
        let verdict =
            |(project, _): &(String, _)| is_inside(project) || (is_local && is_inside(&repository_of(project)));
        *self.verdicts.entry((project, is_local)).or_insert_with_key(verdict)
    }
}
