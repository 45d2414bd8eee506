//! Giving each message that forks repeat to one session: the earliest of those scanned.

use foldhash::{HashMap, HashSet};

use crate::model::{Facts, Origin, Time};
use crate::sources::Transcript;

/// What a scan gathered from one session: hits, touches or counts, each from one message.
pub struct Gathered<'a, T> {
    pub transcript: &'a Transcript,
    pub facts: Facts,
    pub items: Vec<T>,
}

/// Drops the items whose message another session has a better claim to, and sorts the sessions earliest first.
/// `identify` gives the key and origin of an item's message.
pub fn drop_repeats<T>(sessions: &mut [Gathered<T>], identify: impl Fn(&T) -> (u64, Origin)) {
    sessions.sort_by_cached_key(seniority);
    drop_mirrored(sessions, |item| identify(item).0);
    let claims = || {
        let identify = &identify;
        sessions
            .iter()
            .zip(0_u32..)
            .flat_map(move |(session, place)| session.items.iter().map(move |it| (identify(it), place)))
    };
    // Few keys come twice, and a sieve of bits finds those in far less memory than a map of them all would take.
    let count = sessions.iter().map(|session| session.items.len()).sum::<usize>();
    let (mut once, mut twice) = (vec![0_u64; count / 4 + 1], vec![0_u64; count / 4 + 1]);
    let bit = |key: u64| ((key >> 6) as usize % (count / 4 + 1), 1 << (key % 64));
    for (word, bit) in claims().map(|((key, _), _)| bit(key)) {
        twice[word] |= once[word] & bit;
        once[word] |= bit;
    }
    let may_repeat = |key: u64| twice[bit(key).0] & bit(key).1 != 0;

    // The least claim is the strongest.
    let mut owners: HashMap<u64, (Origin, u32)> = HashMap::default();
    for ((key, origin), place) in claims().filter(|((key, _), _)| may_repeat(*key)) {
        owners.entry(key).and_modify(|owner| *owner = (origin, place).min(*owner)).or_insert((origin, place));
    }
    for (session, place) in sessions.iter_mut().zip(0..) {
        session.items.retain(|item| {
            let (key, origin) = identify(item);
            origin == Origin::Here || !may_repeat(key) || owners.get(&key) == Some(&(origin, place))
        });
    }
}

/// A mirror may hold the very same session, in which every message is certainly its own.
fn drop_mirrored<T>(sessions: &mut [Gathered<T>], key: impl Fn(&T) -> u64) {
    let mirrored = sessions.iter().map(|it| it.transcript).filter(|it| it.host.is_some());
    let mut seen: HashMap<_, HashSet<u64>> =
        mirrored.map(|it| ((it.source.name, &it.id), HashSet::default())).collect();
    for Gathered { transcript, items, .. } in sessions {
        if let Some(seen) = seen.get_mut(&(transcript.source.name, &transcript.id)) {
            items.retain(|item| !seen.contains(&key(item)));
            seen.extend(items.iter().map(&key));
        }
    }
}

/// A fork may carry its parent's time of creation, so more than that decides. A mirror comes after the original.
fn seniority<'a, T>(Gathered { transcript, facts, .. }: &Gathered<'a, T>) -> (Time, bool, bool, Time, &'a str) {
    let created = facts.created.or(facts.started).unwrap_or(Time(i64::MAX));
    (created, facts.forked_from.is_some(), transcript.host.is_some(), transcript.modified, &transcript.id)
}
