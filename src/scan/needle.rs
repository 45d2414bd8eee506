//! Finding a literal in any ASCII letter case, at about the speed of `memchr`.
//!
//! `memchr` cannot ignore case, and a regex that does is several times slower. This compares three of the literal's
//! rarest bytes at 64 places at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

const LANES: usize = 64;
/// The bit by which ASCII letters differ in case. Ignoring it in other bytes too only adds candidates.
const CASE: u8 = 0x20;
/// Bytes of source code and JSON, commonest first. Any other is rarer than these.
const BY_FREQUENCY: &[u8] = b" \"etnasoirl\\dcu:,0p_mf-1h.2gb3456789y()=v/wk";

#[derive(Clone, Debug)]
pub struct Needle {
    literal: Box<[u8]>,
    /// Places in the literal.
    probes: [usize; 3],
    level: Level,
}

impl Needle {
    pub fn new(literal: &str) -> Needle {
        let literal = literal.as_bytes();
        let rarity = |at: &usize| match literal[*at] {
            // The first byte of a character is the same for a whole script.
            0xC0.. => 0,
            byte => BY_FREQUENCY.iter().position(|it| *it == byte.to_ascii_lowercase()).unwrap_or(usize::MAX),
        };
        let mut places: Vec<usize> = (0..literal.len()).collect();
        places.sort_by_key(|at| std::cmp::Reverse(rarity(at)));
        Needle {
            literal: literal.into(),
            probes: [0, 1, 2].map(|rank| places.get(rank).copied().unwrap_or(0)),
            level: Level::new(),
        }
    }

    pub fn is_in(&self, haystack: &[u8]) -> bool {
        self.find(haystack).is_some()
    }

    pub fn find(&self, haystack: &[u8]) -> Option<usize> {
        let literal = &*self.literal;
        let starts = (haystack.len() + 1).checked_sub(literal.len())?;
        let is_at = |at: &usize| haystack[*at..at + literal.len()].eq_ignore_ascii_case(literal);
        if starts < LANES || literal.is_empty() {
            return (0..starts).find(is_at);
        }
        let (probed, wanted) =
            (self.probes.map(|probe| &haystack[probe..probe + starts]), self.probes.map(|probe| literal[probe]));
        let mut from = 0;
        while from < starts {
            let (block, mut candidates) = dispatch!(self.level, simd => next_candidates(simd, probed, wanted, from));
            while candidates != 0 {
                if let Some(at) = Some(block + candidates.trailing_zeros() as usize).filter(is_at) {
                    return Some(at);
                }
                candidates &= candidates - 1;
            }
            from = block + LANES;
        }
        None
    }

    /// Where each occurrence starts, overlapping ones too.
    pub fn find_all<'a>(&'a self, haystack: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            let at = from + self.find(haystack.get(from..)?)?;
            from = at + 1;
            Some(at)
        })
    }
}

/// The first block from `from` on that has candidates, and a bit for each. Failing that, it is the last block, which
/// may overlap the one before.
#[inline(always)]
fn next_candidates<S: Simd>(simd: S, [a, b, c]: [&[u8]; 3], wanted: [u8; 3], from: usize) -> (usize, u64) {
    let mut start = from;
    let [pairs_a, pairs_b, pairs_c] = [a, b, c].map(|probed| probed[from..].as_chunks::<{ 2 * LANES }>().0);
    for ((a, b), c) in pairs_a.iter().zip(pairs_b).zip(pairs_c) {
        let (first, second) = (differences(simd, [a, b, c], wanted, 0), differences(simd, [a, b, c], wanted, LANES));
        if (first.min(second)).simd_eq(0).any_true() {
            break;
        }
        start += 2 * LANES;
    }
    loop {
        start = start.min(a.len() - LANES);
        let candidates = differences(simd, [a, b, c], wanted, start).simd_eq(0).to_bitmask();
        if candidates != 0 || start == a.len() - LANES {
            return (start, candidates);
        }
        start += LANES;
    }
}

/// Zero in the lanes where all three probes match.
#[inline(always)]
fn differences<S: Simd>(simd: S, [a, b, c]: [&[u8]; 3], wanted: [u8; 3], start: usize) -> u8x64<S> {
    let a = u8x64::from_slice(simd, &a[start..start + LANES]) ^ wanted[0];
    let b = u8x64::from_slice(simd, &b[start..start + LANES]) ^ wanted[1];
    let c = u8x64::from_slice(simd, &c[start..start + LANES]) ^ wanted[2];
    (a | b | c) & !CASE
}
