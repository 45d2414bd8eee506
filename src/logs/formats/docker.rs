//! Docker's json-file driver, which wraps each line that a container prints.

use super::{Clock, Head, Line};
use crate::scan::json;

/// Docker cuts lines at 16 KB, less the bytes of a character that would be split.
const PART_BYTES: usize = 16_000;

pub fn unwrap(raw: &[u8], clock: &Clock) -> Option<Line<'static>> {
    json::parse(raw, |record| {
        let stream = ["stdout", "stderr"].into_iter().find(|name| *name == record.get("stream").str())?;
        let printed = record.get("log").text()?;
        let is_partial = !printed.ends_with('\n') && printed.len() >= PART_BYTES;
        Some(Line {
            text: if is_partial { printed } else { printed.trim_ascii_end() }.as_bytes().to_vec().into(),
            format: None,
            head: Head { time: clock.value(record.get("time").str().as_bytes()), ..Head::default() },
            stream: Some(stream),
            is_partial,
            repeats_after: 0,
        })
    })?
}
