//! Giving each message that forks repeat to one session: the earliest of those scanned.

use foldhash::HashMap;

use crate::model::{Facts, Origin, Time};
use crate::sources::Transcript;

/// A session's hold on a message. The least is the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub origin: Origin,
    /// The session's place when all are sorted by `seniority`.
    pub session: u32,
}

pub struct Owners(HashMap<u64, Claim>);

/// A fork may carry its parent's time of creation, so more than that decides. A mirror comes after the original.
pub fn seniority<'a>(transcript: &'a Transcript, facts: &Facts) -> impl Ord + use<'a> {
    let created = facts.created.or(facts.started).unwrap_or(Time(i64::MAX));
    (created, facts.forked_from.is_some(), transcript.host.is_some(), transcript.modified, &transcript.id)
}

impl Owners {
    /// `claims` has each message's key. It is gone through twice, so that only keys in doubt take memory.
    pub fn settle(claims: impl Iterator<Item = (u64, Claim)> + Clone) -> Owners {
        let mut owners: HashMap<u64, Claim> = HashMap::default();
        for (key, claim) in claims.clone().filter(|(_, claim)| claim.origin != Origin::Here) {
            owners.entry(key).and_modify(|owner| *owner = claim.min(*owner)).or_insert(claim);
        }
        for (key, claim) in claims.filter(|(_, claim)| claim.origin == Origin::Here) {
            owners.entry(key).and_modify(|owner| *owner = claim.min(*owner));
        }
        Owners(owners)
    }

    pub fn upholds(&self, key: u64, claim: Claim) -> bool {
        claim.origin == Origin::Here || self.0.get(&key) == Some(&claim)
    }
}
