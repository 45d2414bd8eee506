//! Pieces of message content that several agents write in the same way.

use std::borrow::Cow;
use std::path::Path;

use super::reading::Reading;
pub use crate::model::IMAGE;
use crate::model::Kind;
use crate::scan::{self, Json};

/// Joins the pieces that are not empty with line breaks. One piece is not copied.
pub fn join<'a, T: Into<Cow<'a, str>>>(pieces: impl IntoIterator<Item = T>) -> Cow<'a, str> {
    let mut pieces = pieces.into_iter().map(Into::into).filter(|piece| !piece.is_empty());
    let mut joined = pieces.next().unwrap_or_default();
    for piece in pieces {
        joined.to_mut().extend(["\n", &piece]);
    }
    joined
}

/// The text of a string, or of a list of typed blocks.
pub fn text(content: Json<'_>) -> Cow<'_, str> {
    join(content.one_or_many().map(block_text))
}

pub fn block_text(block: Json<'_>) -> &str {
    match block.get("type").str() {
        "image" | "input_image" | "local_image" => IMAGE,
        _ => block.get("text").or(block).str(),
    }
}

/// What stands between `<tag>` and `</tag>`.
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside))
}

/// Takes out every stretch from the tag `open` to the next `close`.
pub fn without<'a>(text: &'a str, open: &str, close: &str) -> Cow<'a, str> {
    if memchr::memchr(b'<', text.as_bytes()).is_none() || !text.contains(open) {
        return text.into();
    }
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(open) {
        let Some((_, after)) = inside.split_once(close) else { break };
        kept.push_str(before);
        rest = after;
    }
    if rest.len() == text.len() { text.into() } else { (kept + rest).trim().to_owned().into() }
}

/// The full text of a long output that the agent moved to a file in `folder`.
///
/// Only the last part of the recorded path is used, and links are not followed: the path is untrusted, and the home
/// may have been copied since.
pub fn spilled(folder: &Path, recorded_path: &str, reading: &Reading) -> Option<String> {
    let name = recorded_path.trim().rsplit(['/', '\\']).next().filter(|name| !name.contains(':'))?;
    let path = folder.join(name);
    let is_plain = |path: &Path| path.symlink_metadata().is_ok_and(|metadata| !metadata.is_symlink());
    if !reading.wants(Kind::ToolOutput) || !is_plain(folder) || !is_plain(&path) || !path.is_file() {
        return None;
    }
    scan::read_text(&path).inspect_err(|error| reading.job.warn_io(error, &path)).ok()
}
