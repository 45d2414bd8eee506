//! Finding a literal in any ASCII letter case, at about the speed of `memchr`.
//!
//! `memchr` cannot ignore case, and a regex that does is several times slower. This probes for three of the literal's
//! rarest bytes.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::probe::{self, Pair, Probe, REACH, Window, shifted};

/// The bit by which ASCII letters differ in case. Ignoring it in other bytes too only adds candidates.
const CASE: u8 = 0x20;
/// Bytes of source code and JSON, commonest first. Any other is rarer than these.
const BY_FREQUENCY: &[u8] = b" \"etnasoirl\\dcu:,0p_mf-1h.2gb3456789y()=v/wk";

#[derive(Clone, Debug)]
pub struct Needle {
    literal: Box<[u8]>,
    rarest: Rarest,
}

/// Three places in a literal, each with its byte.
#[derive(Clone, Copy, Debug)]
struct Rarest([(usize, u8); 3]);

impl Needle {
    /// `literal` must not be empty.
    pub fn new(literal: &str) -> Needle {
        let rarity = |byte: u8| match byte {
            // The first byte of a character is the same for a whole script.
            0xC0.. => 0,
            byte => BY_FREQUENCY.iter().position(|it| *it == byte.to_ascii_lowercase()).unwrap_or(usize::MAX),
        };
        let mut places: Vec<(usize, u8)> = literal.bytes().take(REACH).enumerate().collect();
        places.sort_by_key(|(_, byte)| std::cmp::Reverse(rarity(*byte)));
        Needle { literal: literal.as_bytes().into(), rarest: Rarest([0, 1, 2].map(|rank| places[rank % places.len()])) }
    }

    pub fn is_in(&self, haystack: &[u8]) -> bool {
        self.find(haystack, |_| true).is_some()
    }

    /// The first place where it starts and `accept` holds.
    pub fn find(&self, haystack: &[u8], mut accept: impl FnMut(usize) -> bool) -> Option<usize> {
        probe::find(self.rarest, haystack, |at| self.starts(&haystack[at..]) && accept(at))
    }

    /// Like `find`, but in the same pass `accept` also gets the places of `pair`, for which it is told false.
    pub fn find_or(&self, pair: Pair, haystack: &[u8], mut accept: impl FnMut(usize, bool) -> bool) -> Option<usize> {
        probe::find((self.rarest, pair), haystack, |at| {
            (self.starts(&haystack[at..]) && accept(at, true)) || (pair.starts(&haystack[at..]) && accept(at, false))
        })
    }

    #[inline]
    fn starts(&self, text: &[u8]) -> bool {
        text.get(..self.literal.len()).is_some_and(|start| start.eq_ignore_ascii_case(&self.literal))
    }
}

impl Probe for Rarest {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        let Rarest([a, b, c]) = self;
        let (a, b, c) =
            (shifted(simd, window, a.0) ^ a.1, shifted(simd, window, b.0) ^ b.1, shifted(simd, window, c.0) ^ c.1);
        (a | b | c) & !CASE
    }
}
