//! The session that a file holds, whether or not it is where its agent keeps it.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::{Catalog, discover, roots};
use crate::context::Context;
use crate::sources::{self, SOURCES, Transcript};

impl<'a> Catalog<'a> {
    /// A catalog of that one session. The exclusions hold for a copy as they do for the original.
    pub fn of_file(context: &'a Context, path: &Path) -> Result<Catalog<'a>> {
        let real = path.canonicalize().with_context(|| format!("{} cannot be read", path.display()))?;
        let mut transcripts = discover(context, &SOURCES);
        let is_file = |it: &&Transcript| {
            it.path.file_name() == real.file_name() && it.path.canonicalize().is_ok_and(|path| path == real)
        };
        let stored: Vec<_> = transcripts.iter().filter(is_file).collect();
        ensure!(stored.len() < 2, "{} holds several sessions. Give the id of one", path.display());
        let wanted = match stored.first() {
            Some(stored) => stored.path.clone(),
            None => {
                let loose = sources::transcript_in(path)?;
                // A session may go on in a later file, which alone knows what was undone in this one.
                let is_whole = |it: &&Transcript| it.source.name == loose.source.name && it.id == loose.id;
                let whole = transcripts.iter().find(is_whole).filter(|_| is_in_a_store(context, &real));
                let wanted = whole.unwrap_or(&loose).path.clone();
                transcripts.push(loose);
                wanted
            }
        };
        let mut catalog =
            Catalog { context, transcripts, project: None, all_ids: String::new(), hashed_projects: OnceCell::new() };
        catalog.drop_excluded()?;
        catalog.transcripts.retain(|transcript| transcript.path == wanted);
        catalog.transcripts.truncate(1);
        ensure!(!catalog.transcripts.is_empty(), "{} is from a project that the settings exclude", path.display());
        Ok(catalog)
    }
}

/// Whether a path with no link in it is inside a folder where an agent keeps its data.
pub fn is_in_a_store(context: &Context, real: &Path) -> bool {
    let mut roots = SOURCES.iter().flat_map(|source| roots(context, source));
    roots.any(|root| root.path.canonicalize().is_ok_and(|root| real.starts_with(root)))
}
