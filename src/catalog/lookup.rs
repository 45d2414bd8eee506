//! Finding the one session that an id, a prefix or a ref names.

use anyhow::{Result, bail, ensure};

use super::{Catalog, opening};
use crate::context::Context;
use crate::model::Reference;
use crate::sources::{Reach, Transcript};

const SHORTEST_ID: usize = 8;
const CANDIDATES_SHOWN: usize = 8;

impl<'a> Catalog<'a> {
    /// Opens only the source that the reference or the argument names.
    pub fn open_for(context: &'a Context, reference: Reference, source: Option<&str>) -> Result<Catalog<'a>> {
        if let (Some(named), Some(asked)) = (reference.source, source) {
            ensure!(named.eq_ignore_ascii_case(asked.trim()), "`source` is {asked:?}, but the ref is to {named:?}");
        }
        Catalog::open_as_far_as(Reach::Searches, context, reference.source.or(source))
    }

    pub fn find(&self, reference: Reference) -> Result<&Transcript> {
        let id = reference.id;
        ensure!(!id.is_empty(), "`session_id` is required: an id, the start of one, or a ref");
        let is_in_place = |it: &&Transcript| {
            reference.source.is_none_or(|source| it.source.name.eq_ignore_ascii_case(source))
                && reference.host.is_none_or(|host| it.host.as_deref() == Some(host))
        };
        let mut found: Vec<_> =
            self.transcripts.iter().filter(is_in_place).filter(|it| it.id.starts_with(id)).collect();
        let mut prefer = |is_better: &dyn Fn(&Transcript) -> bool| {
            if found.len() > 1 && found.iter().any(|it| is_better(it)) {
                found.retain(|it| is_better(it));
            }
        };
        prefer(&|it| it.id == id);
        // A mirror may hold a copy of a local session. A ref with no host means the local one.
        prefer(&|it| {
            it.host.is_none() || !self.transcripts.iter().any(|local| local.host.is_none() && local.id == it.id)
        });
        if (2..=CANDIDATES_SHOWN).contains(&found.len()) {
            found.retain(|it| opening(it, &self.context.job).is_session());
        }
        match found[..] {
            [transcript] => Ok(transcript),
            [] => bail!("session not found: {id:?}. Take an id or a ref from a list or a search"),
            _ => {
                let names: Vec<_> = found.iter().take(CANDIDATES_SHOWN).map(|it| it.reference().to_string()).collect();
                bail!("{} sessions start with {id:?}. Give more of one: {}", found.len(), names.join(", "))
            }
        }
    }

    pub fn keep_only(&mut self, reference: Reference) -> Result<()> {
        let found = self.find(reference)?;
        let place = self.transcripts.iter().position(|transcript| std::ptr::eq(transcript, found));
        self.transcripts = place.map(|place| self.transcripts.swap_remove(place)).into_iter().collect();
        Ok(())
    }

    /// A ref with the shortest start of the id that no other transcript has, in scope or not.
    pub fn short_reference<'t>(&self, transcript: &'t Transcript) -> Reference<'t> {
        let id = &transcript.id;
        let shared = |other: &str| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let longest = self.all_ids.lines().filter(|other| other != id).map(shared).max().unwrap_or(0);
        Reference { id: &id[..id.ceil_char_boundary((longest + 1).max(SHORTEST_ID))], ..transcript.reference() }
    }
}
