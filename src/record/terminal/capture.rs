//! Holding a command's raw output, at the cost of little more than a copy and in bounded memory.

use std::sync::LazyLock;

use memchr::{memchr2, memrchr, memrchr2};
use regex::bytes::Regex;

/// Kept at each end. It is more than is stored, since escapes and redraws take most of some programs' bytes.
const END_BYTES: usize = 2 << 20;
const LONGEST_SWITCH: usize = "\x1b[?1049h".len();

/// On (`h`) and off (`l`): the alternate screen, and bracketed paste (2004), which a line editor turns on while it
/// reads keys. A reset (`c`) turns both off.
static SWITCH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b(?:\[\?(?:1049|1047|47|2004)[hl]|c)").expect("a valid pattern"));

#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    has_gap: bool,
    is_full_screen: bool,
    is_editing: bool,
    /// The start of what may be a switch.
    held: Vec<u8>,
}

impl Capture {
    /// What a full-screen program draws is dropped here, so that it crowds nothing out. So is the echo of what is typed
    /// at an inner prompt, such as that of `ssh` or a REPL.
    pub fn push(&mut self, chunk: &[u8]) {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.extend_from_slice(chunk);
        let mut done = 0;
        for switch in SWITCH.find_iter(&bytes) {
            self.keep(&bytes[done..switch.start()]);
            match switch.as_bytes() {
                [_, b'c'] => (self.is_full_screen, self.is_editing) = (false, false),
                [_, _, _, b'2', .., state] => self.is_editing = *state == b'h',
                other => self.is_full_screen = other.ends_with(b"h"),
            }
            done = switch.end();
        }
        let window = bytes.len().saturating_sub(LONGEST_SWITCH - 1).max(done);
        let undecided = memrchr(0x1b, &bytes[window..]).map_or(bytes.len(), |at| window + at);
        self.keep(&bytes[done..undecided]);
        bytes.drain(..undecided);
        self.held = bytes;
    }

    /// The start, and the end if bytes are missing before it. Both are cut between lines, so as to halve no secret.
    pub fn into_parts(mut self) -> (Vec<u8>, Option<Vec<u8>>) {
        let held = std::mem::take(&mut self.held);
        self.keep(&held);
        let Capture { mut head, mut tail, has_gap, .. } = self;
        if !has_gap {
            head.append(&mut tail);
            return (head, None);
        }
        let middle = END_BYTES / 2;
        head.truncate(memrchr2(b'\n', b'\r', &head[middle..]).map_or(END_BYTES, |at| middle + at));
        tail.drain(..tail.len() - END_BYTES);
        tail.drain(..memchr2(b'\n', b'\r', &tail[..middle]).map_or(0, |at| at + 1));
        (head, Some(tail))
    }

    fn keep(&mut self, bytes: &[u8]) {
        if self.is_full_screen || self.is_editing {
            return;
        }
        let (first, rest) = bytes.split_at(bytes.len().min(END_BYTES - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend_from_slice(rest);
        if self.tail.len() > 2 * END_BYTES {
            self.tail.drain(..self.tail.len() - END_BYTES);
            self.has_gap = true;
        }
    }
}
