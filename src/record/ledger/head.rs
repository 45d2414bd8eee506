//! The tip of every chain as one word, to keep where the key's owner cannot change it.

use std::collections::BTreeMap;
use std::fmt;

use super::Tip;

const PREFIX: &str = "aisessions-head-v1";

/// By run. It lists the tips and is no digest of them, so that it still verifies once the ledger has grown.
#[derive(Default)]
pub struct Head(pub BTreeMap<String, Tip>);

impl Head {
    pub fn parse(text: &str) -> Option<Head> {
        // Mail and chat programs break long lines.
        let text: String = text.split_whitespace().collect();
        let (count, runs) = text.strip_prefix(PREFIX)?.strip_prefix(':')?.split_once(':')?;
        let tip = |part: &str| match part.split('.').collect::<Vec<_>>()[..] {
            [run, events, hash] if hash.len() == 64 && run.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                Some((run.to_owned(), Tip { events: events.parse().ok()?, hash: hash.to_owned() }))
            }
            _ => None,
        };
        let tips: BTreeMap<_, _> = runs.split_terminator(',').map(tip).collect::<Option<_>>()?;
        (count.parse() == Ok(tips.len())).then_some(Head(tips))
    }
}

impl fmt::Display for Head {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let tips: Vec<_> = self.0.iter().map(|(run, tip)| format!("{run}.{}.{}", tip.events, tip.hash)).collect();
        write!(out, "{PREFIX}:{}:{}", tips.len(), tips.join(","))
    }
}
