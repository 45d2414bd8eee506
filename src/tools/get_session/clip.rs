//! Fitting a page to the budget without dropping a message: the longest ones give way, and say how to get the rest.

use anyhow::{Result, ensure};

use super::{Arguments, Message};
use crate::model::Reference;
use crate::output::json;
use crate::pages::Entry;

/// `,"next":` and the widest offset.
const NEXT_BYTES: usize = 20;

/// `offset` is how much of the first entry has been shown before.
pub fn fit(mut entries: Vec<Entry>, offset: usize, session: Reference, room: usize) -> Result<Vec<Message>> {
    if let Some(first) = entries.first_mut() {
        let bytes = offset.min(first.content.len());
        ensure!(
            first.content.is_char_boundary(bytes),
            "`offset` is inside a character. Take it from a message's `next`"
        );
        first.content.drain(..bytes);
        first.tool_calls.drain(..(offset - bytes).min(first.tool_calls.len()));
    }
    let sizes: Vec<usize> = entries.iter().map(json::size).collect();
    let share = fair_share(sizes.clone(), room);
    let fitted = |(entry, size): (Entry, usize)| {
        if size <= share { Message { entry, next: None } } else { clip(entry, offset, session, share) }
    };
    Ok(entries.into_iter().zip(sizes).map(fitted).collect())
}

/// The most that each may take, when those that need less leave the rest to the others.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (place, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - place);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

fn clip(mut entry: Entry, offset: usize, session: Reference, share: usize) -> Message {
    let (content, mut calls) = (std::mem::take(&mut entry.content), std::mem::take(&mut entry.tool_calls));
    let mut next = Arguments {
        session_id: session.at(entry.seq).to_string(),
        include: entry.kind.map(|kind| vec![kind]),
        offset: Some(offset),
        ..Arguments::default()
    };
    let fixed = json::size(&entry) + json::size(&next) + NEXT_BYTES + r#""content":"","tool_calls":[],"#.len();
    let room = share.saturating_sub(fixed);
    entry.content = json::clip(&content, room).to_owned();
    if entry.content.len() == content.len() {
        let mut left = room.saturating_sub(json::size(&content));
        calls.truncate(
            calls.iter().map_while(|call| left.checked_sub(json::size(call)).map(|rest| left = rest)).count(),
        );
        entry.tool_calls = calls;
    }
    next.offset = Some(offset + entry.content.len() + entry.tool_calls.len());
    Message { entry, next: Some(next) }
}
