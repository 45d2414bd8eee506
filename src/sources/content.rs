//! Pieces of message content that several agents write in the same way.

use std::borrow::Cow;
use std::path::Path;

use super::reading::Reading;
use crate::model::Kind;
pub use crate::model::{IMAGE, join};
use crate::scan::{self, Json};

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

/// What follows the first `mark`. Few texts have one, and `contains` tells that several times faster than `find`.
pub fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.contains(mark).then(|| text.split_once(mark))?.map(|(_, rest)| rest)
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
