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
    /// In lower case.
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
        Needle {
            literal: literal.to_ascii_lowercase().into_bytes().into(),
            rarest: Rarest([0, 1, 2].map(|rank| places[rank % places.len()])),
        }
    }

    pub fn is_in(&self, haystack: &[u8]) -> bool {
        self.find(haystack, |_| true).is_some()
    }

    /// The first place where it starts and `accept` holds.
    pub fn find(&self, haystack: &[u8], mut accept: impl FnMut(usize) -> bool) -> Option<usize> {
        probe::find(self.rarest, haystack, |at| self.starts(&haystack[at..]) && accept(at))
    }

    /// Whether `accept` holds at some place where one of the needles starts, given with its place among them.
    pub fn any<const N: usize>(needles: [&Needle; N], haystack: &[u8], accept: impl Fn(usize, usize) -> bool) -> bool {
        let is_accepted = |at: usize| (0..N).any(|place| needles[place].starts(&haystack[at..]) && accept(at, place));
        probe::find(needles.map(|needle| needle.rarest), haystack, is_accepted).is_some()
    }

    /// Whether `accept` holds at some place where a needle starts, given with its label, or where `pair` stands, given
    /// with none. A few needles share one pass. With no needle there is none.
    pub fn any_or<'a>(
        pair: Pair,
        mut needles: impl Iterator<Item = (usize, &'a Needle)>,
        haystack: &[u8],
        mut accept: impl FnMut(usize, Option<usize>) -> bool,
    ) -> bool {
        while let Some(a) = needles.next() {
            let is_found = match [needles.next(), needles.next(), needles.next()] {
                [Some(b), Some(c), Some(d)] => pass(pair, [a, b, c, d], haystack, &mut accept),
                [Some(b), Some(c), _] => pass(pair, [a, b, c], haystack, &mut accept),
                [Some(b), ..] => pass(pair, [a, b], haystack, &mut accept),
                _ => pass(pair, [a], haystack, &mut accept),
            };
            if is_found {
                return true;
            }
        }
        false
    }

    #[inline]
    fn starts(&self, text: &[u8]) -> bool {
        text.len() >= self.literal.len()
            && self.literal.iter().zip(text).all(|(wanted, byte)| *wanted == byte.to_ascii_lowercase())
    }
}

fn pass<const N: usize>(
    pair: Pair,
    needles: [(usize, &Needle); N],
    haystack: &[u8],
    accept: &mut dyn FnMut(usize, Option<usize>) -> bool,
) -> bool {
    let is_accepted = |at: usize| {
        needles.iter().any(|(label, needle)| needle.starts(&haystack[at..]) && accept(at, Some(*label)))
            || (pair.starts(&haystack[at..]) && accept(at, None))
    };
    probe::find((needles.map(|(_, needle)| needle.rarest), pair), haystack, is_accepted).is_some()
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
