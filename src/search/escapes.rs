//! Finding the `\u` escapes behind which undecoded JSON may hide a piece of text.

use unicode_normalization::UnicodeNormalization;

use crate::scan::Pair;

const ESCAPE: u32 = 0x1B;
/// A longer run of colour codes is taken to hide something, which keeps the search linear.
const MOST_CODES: usize = 8;

pub struct Escapes {
    /// In lower case, with accents apart from their letters.
    pieces: Vec<String>,
    only_ascii: bool,
}

impl Escapes {
    pub const OPENING: Pair = Pair { first: b'\\', second: b'u', distance: 1 };

    pub fn for_pieces<'a>(pieces: impl Iterator<Item = &'a String>) -> Escapes {
        let pieces: Vec<String> = pieces.map(|piece| piece.to_lowercase().nfd().collect()).collect();
        let only_ascii = pieces.iter().all(|piece| piece.is_ascii());
        Escapes { pieces, only_ascii }
    }

    pub fn is_in(&self, raw: &[u8]) -> bool {
        Escapes::OPENING.find(raw, |at| self.is_at(raw, at)).is_some()
    }

    /// `at` is the place of an `OPENING`.
    pub fn is_at(&self, raw: &[u8], at: usize) -> bool {
        let digits = raw.get(at + 2..at + 6).and_then(|digits| str::from_utf8(digits).ok());
        match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
            Some(ESCAPE) => self.may_be_split_at(raw, at),
            Some(code @ ..0x80) => {
                self.pieces.iter().any(|piece| piece.contains((code as u8 as char).to_ascii_lowercase()))
            }
            Some(_) => !self.only_ascii,
            None => false,
        }
    }

    /// Colour codes are everywhere in tool output, but only matter in the middle of a piece.
    fn may_be_split_at(&self, raw: &[u8], at: usize) -> bool {
        // JSON inside a string has its backslashes doubled.
        let Some(before) = raw[..at].iter().rev().take(MOST_CODES).find(|byte| **byte != b'\\') else { return true };
        let mut rest = &raw[at..];
        for _ in 0..MOST_CODES {
            let Some(after) = after_colour_code(rest) else { return true };
            match after.iter().take(MOST_CODES).position(|byte| *byte != b'\\').map(|slashes| (slashes, after[slashes]))
            {
                Some((0, next)) if before.is_ascii() && next.is_ascii() => {
                    let pair = [*before, next];
                    let has_pair =
                        |piece: &String| piece.as_bytes().windows(2).any(|it| it.eq_ignore_ascii_case(&pair));
                    return !self.only_ascii || self.pieces.iter().any(has_pair);
                }
                Some((0, _)) => return !self.only_ascii,
                Some((slashes, b'u')) => rest = &after[slashes - 1..],
                // No piece has a character that JSON writes with a short escape.
                Some(_) => return false,
                None => return true,
            }
        }
        true
    }
}

fn after_colour_code(raw: &[u8]) -> Option<&[u8]> {
    let parameters = raw.strip_prefix(br"\u001b[")?;
    let length = parameters.iter().take(32).position(|byte| !byte.is_ascii_digit() && *byte != b';')?;
    parameters[length].is_ascii_alphabetic().then(|| &parameters[length + 1..])
}
