//! Playing raw output on a virtual terminal, to learn how it finally appeared.

use std::sync::LazyLock;

use avt::Terminal;
use avt::observer::Transcript;
use regex::Regex;
use rustix::termios::tcgetwinsize;

use super::capture::Capture;
use crate::scrub::Scrub;

/// The most that is stored of one command's output.
const OUTPUT_LIMIT: usize = 1_000_000;
const GAP: &str = "\n[... output left out ...]\n";
const KEPT_BYTES: usize = (OUTPUT_LIMIT - GAP.len()) / 2;
/// Rows that have scrolled away are only let go between feeds.
const FEED_BYTES: usize = 1024;

/// "Repeat the last character", by which a few bytes could become gigabytes.
static LONG_REPEAT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\x1b\[|\x9b)[0-9;:]{3,}b").expect("a valid pattern"));

#[derive(Clone, Copy)]
pub struct Size {
    columns: usize,
    rows: usize,
}

impl Size {
    pub fn now() -> Size {
        let size = tcgetwinsize(std::io::stdin()).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0);
        let (columns, rows) = size.map_or((80, 24), |size| (size.ws_col, size.ws_row));
        Size { columns: columns.min(2000).into(), rows: rows.min(1000).into() }
    }

    fn terminal(self) -> Terminal {
        Terminal::new(self.columns, self.rows).expect("a size that is not zero")
    }
}

/// The text to store: masked, and then cut to its start and its end.
pub fn output(capture: Capture, size: Size) -> String {
    let text = |raw: &[u8]| Scrub::default().clean(&play(raw, size)).into_owned();
    let (head, tail) = capture.into_parts();
    let (head, tail) = (text(&head), tail.as_deref().map(text));
    if tail.is_none() && head.len() <= OUTPUT_LIMIT {
        return head;
    }
    let tail = tail.as_ref().unwrap_or(&head);
    let start = &head[..head.floor_char_boundary(KEPT_BYTES)];
    format!("{start}{GAP}{}", &tail[tail.ceil_char_boundary(tail.len().saturating_sub(KEPT_BYTES))..])
}

/// The lines that a line editor has left on the screen, without the prompt before the first.
pub fn after_prompt(prompt: &[u8], input: &[u8], size: Size) -> Vec<String> {
    let mut terminal = size.terminal();
    terminal.feed(&*String::from_utf8_lossy(prompt));
    let indent = " ".repeat(terminal.cursor().col);
    let shown = play(&[indent.as_bytes(), input].concat(), size);
    shown.strip_prefix(&indent).unwrap_or_default().lines().map(str::to_owned).collect()
}

fn play(raw: &[u8], size: Size) -> String {
    let (mut terminal, mut transcript, mut shown) = (size.terminal(), Transcript::new(), String::new());
    let mut add = |lines: Vec<String>| lines.iter().for_each(|line| shown.extend([line, "\n"]));
    // Programs that set the terminal to raw mode may still end their lines with a bare line feed.
    terminal.feed("\x1b[20h");
    let text = String::from_utf8_lossy(raw);
    let text = LONG_REPEAT.replace_all(&text, "\x1b[99b");
    let mut rest = &*text;
    while !rest.is_empty() {
        let (now, later) = rest.split_at(rest.floor_char_boundary(FEED_BYTES));
        add(terminal.feed_with(now, &mut transcript));
        rest = later;
    }
    add(transcript.finish(&terminal));
    shown.trim_matches('\n').to_owned()
}
