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
    /// Where in the literal the first of the rarest bytes is.
    lead: usize,
    rarest: Rarest,
}

/// A byte, and two more with their distances from it. Starting at a byte lets probes share their first load.
#[derive(Clone, Copy, Debug)]
struct Rarest(u8, [(usize, u8); 2]);

impl Needle {
    /// `literal` must not be empty.
    pub fn new(literal: &str) -> Needle {
        let rarity = |byte: u8| match byte {
            // The first byte of a character is the same for a whole script.
            0xC0.. => 0,
            byte => BY_FREQUENCY.iter().position(|it| *it == byte).unwrap_or(usize::MAX),
        };
        let literal: Box<[u8]> = literal.to_ascii_lowercase().into_bytes().into();
        let mut places: Vec<usize> = (0..literal.len().min(REACH)).collect();
        places.sort_by_key(|at| std::cmp::Reverse(rarity(literal[*at])));
        let mut rarest = [0, 1, 2].map(|rank| places[rank % places.len()]);
        rarest.sort_unstable();
        let [lead, others @ ..] = rarest;
        Needle { lead, rarest: Rarest(literal[lead], others.map(|at| (at - lead, literal[at]))), literal }
    }

    pub fn is_in(&self, haystack: &[u8]) -> bool {
        self.find(haystack, |_| true).is_some()
    }

    /// The first place where it starts and `accept` holds.
    pub fn find(&self, haystack: &[u8], mut accept: impl FnMut(usize) -> bool) -> Option<usize> {
        probe::find(self.rarest, haystack, |at| self.start(haystack, at).is_some_and(&mut accept))
            .map(|at| at - self.lead)
    }

    /// Whether `accept` holds at some place where one of the needles starts, given with its place among them.
    pub fn any<const N: usize>(needles: [&Needle; N], haystack: &[u8], accept: impl Fn(usize, usize) -> bool) -> bool {
        let is_accepted = |at: usize| {
            (0..N).any(|place| needles[place].start(haystack, at).is_some_and(|start| accept(start, place)))
        };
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

    /// Where the literal starts, if it stands with its lead at `at`.
    #[inline]
    fn start(&self, haystack: &[u8], at: usize) -> Option<usize> {
        let start = at.checked_sub(self.lead)?;
        let text = haystack[start..].get(..self.literal.len())?;
        self.literal.iter().zip(text).all(|(wanted, byte)| *wanted == byte.to_ascii_lowercase()).then_some(start)
    }
}

fn pass<const N: usize>(
    pair: Pair,
    needles: [(usize, &Needle); N],
    haystack: &[u8],
    accept: &mut dyn FnMut(usize, Option<usize>) -> bool,
) -> bool {
    let is_accepted = |at: usize| {
        needles
            .iter()
            .any(|(label, needle)| needle.start(haystack, at).is_some_and(|start| accept(start, Some(*label))))
            || (pair.starts(&haystack[at..]) && accept(at, None))
    };
    probe::find((needles.map(|(_, needle)| needle.rarest), pair), haystack, is_accepted).is_some()
}

impl Probe for Rarest {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        let Rarest(lead, [(b_at, b), (c_at, c)]) = self;
        (lead.differences(simd, window) | (shifted(simd, window, b_at) ^ b) | (shifted(simd, window, c_at) ^ c)) & !CASE
    }
}
