//! Keeping the terminal's echo of keys, such as a password typed before its prompt, out of a command's output.
//!
//! The echo is mixed into the output with no mark. So a line is only dropped if it comes straight after the keys and
//! holds nothing but them: a looser match would cut characters out of what programs print.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// How the terminal takes back a character.
const RUB_OUT: &[u8] = b"\x08 \x08";

/// Shared by the thread that forwards keys and the one that reads output.
#[derive(Clone, Default)]
pub struct Echo(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    awaited: VecDeque<u8>,
    /// Whether the last thing shown was echo that has been dropped.
    is_typing: bool,
}

impl Echo {
    /// To be called before the keys are sent, and only if the terminal echoes.
    pub fn expect(&self, keys: &[u8]) {
        if let Ok(mut state) = self.0.lock() {
            state.awaited.extend(keys.iter().filter(|key| !key.is_ascii_control()));
        }
    }

    pub fn strip<'a>(&self, output: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(mut state) = self.0.lock().ok().filter(|state| state.is_typing || !state.awaited.is_empty()) else {
            return output.into();
        };
        output.split_inclusive(|&byte| byte == b'\n').flat_map(|line| state.strip(line)).copied().collect()
    }
}

impl State {
    fn strip<'a>(&mut self, line: &'a [u8]) -> &'a [u8] {
        let mut rest = line;
        loop {
            rest = match rest {
                [] | [b'\n'] | [b'\r', b'\n'] => break,
                [byte, later @ ..] if self.awaited.front() == Some(byte) => {
                    self.awaited.pop_front();
                    self.is_typing = true;
                    later
                }
                _ if self.is_typing && rest.starts_with(RUB_OUT) => &rest[RUB_OUT.len()..],
                _ => {
                    *self = State::default();
                    return line;
                }
            };
        }
        self.is_typing &= rest.is_empty();
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::Echo;

    #[test]
    fn only_what_is_nothing_but_echo_is_dropped() {
        let echo = Echo::default();
        for (keys, shown, kept) in [
            ("p", "p", ""),
            ("\x7f", "\x08 \x08", ""),
            ("w\rx\r", "w\r\nx\r\nwx", "\r\n\r\nwx"),
            ("4", "404 found4", "404 found4"),
            ("", "4", "4"),
        ] {
            echo.expect(keys.as_bytes());
            assert_eq!(echo.strip(shown.as_bytes()), kept.as_bytes());
        }
    }
}
