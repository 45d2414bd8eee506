//! The projects that the settings hide.

use anyhow::{Context as _, Result};
use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Catalog, repository_of};
use crate::context::Context;
use crate::model::path;
use crate::sources::Span;

pub struct Exclusions(GlobSet);

impl Exclusions {
    /// `None` when nothing is excluded.
    pub fn of(context: &Context) -> Result<Option<Exclusions>> {
        let mut globs = GlobSetBuilder::new();
        for written in &context.settings.exclude {
            let expanded = context.home.expand(written.trim().into());
            // Agents record either side of a link.
            for spelling in
                expanded.canonicalize().into_iter().filter(|_| expanded.is_absolute()).chain([expanded.clone()])
            {
                let pattern = path::normalize(&spelling.to_string_lossy());
                let folder = pattern.trim_end_matches("/**");
                let anywhere = if path::is_absolute(folder) { "" } else { "**/" };
                // A folder's name may itself hold `[` or `{`.
                for glob in [folder.to_owned(), globset::escape(folder)] {
                    for glob in [format!("{anywhere}{glob}"), format!("{anywhere}{glob}/**")] {
                        let built = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
                        globs.add(
                            built.with_context(|| format!("`exclude` in the settings has a bad glob: {written:?}"))?,
                        );
                    }
                }
            }
        }
        Ok(Some(Exclusions(globs.build()?)).filter(|exclusions| !exclusions.0.is_empty()))
    }

    /// A project is hidden with everything below it, and with its git worktrees.
    pub fn hides(&self, project: &str) -> bool {
        [project, &repository_of(project)].iter().any(|folder| self.0.is_match(path::normalize(folder)))
    }
}

impl Catalog<'_> {
    pub(super) fn drop_excluded(&mut self) -> Result<()> {
        let Some(exclusions) = Exclusions::of(self.context)? else { return Ok(()) };
        self.locate(Span::Opening);
        let mut verdicts = HashMap::default();
        let mut hidden = HashSet::default();
        for transcript in &self.transcripts {
            let is_hidden = match (&transcript.known.project, &transcript.known.project_hash) {
                (Some(project), _) => *verdicts.entry(project).or_insert_with(|| exclusions.hides(project)),
                // A hash that nothing explains may be that of an excluded project.
                (None, hash) => hash.is_some(),
            };
            if is_hidden {
                hidden.insert(transcript.id.clone());
            }
        }
        // A subagent or a fork may run elsewhere, and still holds its parent's words.
        loop {
            let before = hidden.len();
            self.transcripts.retain(|transcript| {
                let known = &transcript.known;
                let mut family = known.parent_id.iter().chain(&known.forked_from).chain([&transcript.id]);
                let is_hidden = family.any(|id| hidden.contains(id));
                if is_hidden {
                    hidden.insert(transcript.id.clone());
                    self.context.job.forget(&transcript.path);
                }
                !is_hidden
            });
            if hidden.len() == before {
                return Ok(());
            }
        }
    }
}
