//! Testing a few bytes at 64 places at once, to find where something may start.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

const LANES: usize = 64;
/// A probe looks less far than this from the place that it tests.
pub(super) const REACH: usize = 16;

/// The bytes that it takes to test one place for each lane.
pub(super) type Window = [u8; LANES + REACH];

pub(super) trait Probe: Copy {
    /// Zero in the lanes at which it may start.
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S>;
}

/// Two bytes with fewer than 15 between them. Looking for one adds little to a pass that is made anyway.
#[derive(Clone, Copy)]
pub struct Pair {
    pub first: u8,
    pub second: u8,
    pub distance: usize,
}

/// Any byte but a tab, a line feed or a printable ASCII character.
#[derive(Clone, Copy)]
struct Unusual;

/// Whether the text is all printable ASCII, tabs and line feeds.
pub fn is_plain(text: &str) -> bool {
    find(Unusual, text.as_bytes(), |_| true).is_none()
}

/// The first place that passes both the probe and `accept`. That sees the places in order, and has the last word:
/// near the end, the probe takes what is missing for zeros.
#[inline(always)]
pub(super) fn find(probe: impl Probe, haystack: &[u8], mut accept: impl FnMut(usize) -> bool) -> Option<usize> {
    let mut from = 0;
    while from < haystack.len() {
        // With no call in it, the inner loop keeps its vectors in registers.
        let (start, mut places) = dispatch!(Level::new(), simd => next_places(simd, &probe, haystack, from));
        while places != 0 {
            let at = start + places.trailing_zeros() as usize;
            if accept(at) {
                return Some(at);
            }
            places &= places - 1;
        }
        from = start + LANES;
    }
    None
}

/// The bytes that stand `distance` after each lane's place.
#[inline(always)]
pub(super) fn shifted<S: Simd>(simd: S, window: &Window, distance: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &window[distance % REACH..][..LANES])
}

/// Where some lanes start that hold the next place to pass the probe, if any does, and a bit for each lane that passes.
#[inline(always)]
fn next_places<S: Simd>(simd: S, probe: &impl Probe, haystack: &[u8], mut start: usize) -> (usize, u64) {
    let mut step = LANES - haystack[start..].as_ptr().addr() % LANES;
    while let Some(window) = haystack[start..].first_chunk() {
        let passes = probe.differences(simd, window).simd_eq(0);
        if passes.any_true() {
            return (start, passes.to_bitmask());
        }
        // After a short first step, the loads start on cache lines.
        (start, step) = (start + step, LANES);
        while let Some(double) = haystack[start..].first_chunk::<{ 2 * LANES + REACH }>()
            && let (Some(first), Some(second)) = (double.first_chunk(), double.last_chunk())
            && !probe.differences(simd, first).min(probe.differences(simd, second)).simd_eq(0).any_true()
        {
            start += 2 * LANES;
        }
    }
    let (rest, mut padded) = (&haystack[start..], [0; LANES + REACH]);
    padded[..rest.len()].copy_from_slice(rest);
    let is_inside = u64::MAX.unbounded_shr(LANES.saturating_sub(rest.len()) as u32);
    (start, probe.differences(simd, &padded).simd_eq(0).to_bitmask() & is_inside)
}

impl Probe for u8 {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        shifted(simd, window, 0) ^ self
    }
}

impl Probe for Pair {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        self.first.differences(simd, window) | (shifted(simd, window, self.distance) ^ self.second)
    }
}

impl Probe for Unusual {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        let bytes = shifted(simd, window, 0);
        let is_usual = (bytes - b' ').simd_le(b'~' - b' ') | (bytes - b'\t').simd_le(b'\n' - b'\t');
        is_usual.select(bytes, u8x64::splat(simd, 0))
    }
}

/// Either of the two.
impl<A: Probe, B: Probe> Probe for (A, B) {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        self.0.differences(simd, window).min(self.1.differences(simd, window))
    }
}

/// Any of them. There must be one.
impl<P: Probe, const N: usize> Probe for [P; N] {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        let mut least = self[0].differences(simd, window);
        for probe in &self[1..] {
            least = least.min(probe.differences(simd, window));
        }
        least
    }
}

impl Pair {
    /// The first place where it stands and `accept` holds.
    pub fn find(self, haystack: &[u8], accept: impl FnMut(usize) -> bool) -> Option<usize> {
        find(self, haystack, accept)
    }

    #[inline]
    pub(super) fn starts(self, text: &[u8]) -> bool {
        text.first() == Some(&self.first) && text.get(self.distance) == Some(&self.second)
    }
}
