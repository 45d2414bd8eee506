//! Finding any of many short words, in any ASCII letter case.
//!
//! An automaton waits on each byte for the one before. Here every place is looked up on its own, by its first three
//! bytes, which is several times faster and takes no time to build.

use std::ops::Range;

const SLOTS: usize = 1 << 14;

pub struct Triggers<T> {
    /// In order of slot.
    words: Vec<(&'static str, T)>,
    /// For each slot, one more than the place of its first word, or zero.
    first: Box<[u8; SLOTS]>,
}

impl<T> Triggers<T> {
    /// Takes fewer than 255 words, each of three bytes or more.
    pub fn new(mut words: Vec<(&'static str, T)>) -> Triggers<T> {
        words.sort_by_key(|(word, _)| slot(word.as_bytes()));
        let mut first = Box::new([0; SLOTS]);
        for (place, (word, _)) in words.iter().enumerate().rev() {
            first[slot(word.as_bytes())] = u8::try_from(place + 1).expect("few words");
        }
        Triggers { words, first }
    }

    /// Gives `each` the words that start in `starts`, in order.
    pub fn find(&self, text: &[u8], starts: Range<usize>, mut each: impl FnMut(Range<usize>, &T)) {
        let looked_at = &text[starts.start..text.len().min(starts.end + 2)];
        for (at, opening) in (starts.start..).zip(looked_at.windows(3)) {
            let Some(first) = self.first[slot(opening)].checked_sub(1) else { continue };
            for (word, value) in
                self.words[first.into()..].iter().take_while(|(word, _)| slot(word.as_bytes()) == slot(opening))
            {
                if text.get(at..at + word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes())) {
                    each(at..at + word.len(), value);
                }
            }
        }
    }
}

fn slot(opening: &[u8]) -> usize {
    let folded = u32::from_le_bytes([opening[0], opening[1], opening[2], 0]) | 0x20_2020;
    (folded.wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize
}
