//! The markers that the hooks print among the output, so that boundaries and output cannot race.
//!
//! One is `ESC ] 6973 ; nonce ; name ; fields… BEL`, with `%XX` escapes in the fields. Without the nonce it is output
//! like any other.

use memchr::{memchr, memmem, memrchr};

/// A longer one is taken to have lost its end.
const MARKER_LIMIT: usize = 4 << 20;
const BELL: u8 = 0x07;

pub enum Marker {
    /// A command is about to run.
    Start {
        folder: String,
        text: String,
    },
    /// The same from bash, which can only give its last history entry and the status of the command before.
    History {
        status: i32,
        folder: String,
        entry: String,
    },
    /// bash's prompt ends here, and what is typed would get this number in the history.
    Input {
        number: u64,
    },
    End {
        status: i32,
    },
}

pub enum Piece<'a> {
    Output(&'a [u8]),
    Marker(Marker),
}

pub struct Splitter {
    opening: memmem::Finder<'static>,
    /// The start of what may be a marker.
    held: Vec<u8>,
}

impl Splitter {
    pub fn new(nonce: &str) -> Splitter {
        Splitter { opening: memmem::Finder::new(&format!("\x1b]6973;{nonce};")).into_owned(), held: Vec::new() }
    }

    pub fn split(&mut self, chunk: &[u8], mut each: impl FnMut(Piece)) {
        self.held.extend_from_slice(chunk);
        let (opening, mut rest) = (self.opening.needle(), &self.held[..]);
        let undecided = loop {
            let Some(start) = self.opening.find(rest) else {
                break memrchr(opening[0], rest).filter(|&at| opening.starts_with(&rest[at..])).unwrap_or(rest.len());
            };
            let body = &rest[start + opening.len()..];
            let Some(length) = memchr(BELL, body) else {
                break if body.len() < MARKER_LIMIT { start } else { rest.len() };
            };
            each(Piece::Output(&rest[..start]));
            Marker::parse(&body[..length]).into_iter().for_each(|marker| each(Piece::Marker(marker)));
            rest = &body[length + 1..];
        };
        each(Piece::Output(&rest[..undecided]));
        let passed = self.held.len() - rest.len() + undecided;
        self.held.drain(..passed);
    }
}

impl Marker {
    fn parse(body: &[u8]) -> Option<Marker> {
        let mut fields = body.split(|&byte| byte == b';').map(unescape);
        let mut next = || fields.next();
        Some(match next()?.as_str() {
            "start" => Marker::Start { folder: next()?, text: next()? },
            "history" => Marker::History { status: next()?.parse().ok()?, folder: next()?, entry: next()? },
            "input" => Marker::Input { number: next()?.parse().ok()? },
            "end" => Marker::End { status: next()?.parse().ok()? },
            _ => return None,
        })
    }
}

fn unescape(field: &[u8]) -> String {
    let mut parts = field.split(|&byte| byte == b'%');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
        bytes.extend(hex::decode(digits).unwrap_or_default());
        bytes.extend(rest);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_found_wherever_the_reads_end() {
        let stream = b"a\x1b[1m\x1b]6973;n;start;/p;x%3B y\x07b\x1b]6973;forged;end;0\x07\x1b]6973;n;end;3\x07c";
        for size in 1..=stream.len() {
            let (mut splitter, mut seen) = (Splitter::new("n"), String::new());
            for chunk in stream.chunks(size) {
                splitter.split(chunk, |piece| match piece {
                    Piece::Output(bytes) => seen += str::from_utf8(bytes).unwrap(),
                    Piece::Marker(Marker::Start { folder, text }) => seen += &format!("<{folder} {text}>"),
                    Piece::Marker(Marker::End { status }) => seen += &format!("<{status}>"),
                    Piece::Marker(_) => unreachable!(),
                });
            }
            assert_eq!(seen, "a\x1b[1m</p x; y>b\x1b]6973;forged;end;0\x07<3>c");
        }
    }
}
