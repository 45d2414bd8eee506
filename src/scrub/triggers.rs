//! Finding any of many short words, in any ASCII letter case.
//!
//! An automaton waits on each byte for the one before. Here every place is looked up on its own, by its first four
//! bytes, which is several times faster and takes no time to build.

use std::ops::Range;

const SLOTS: usize = 1 << 16;
/// All that counts of a place's first bytes: no letter case, and of the fourth so little that it can be enumerated.
const SIGNIFICANT: u32 = u32::from_le_bytes([0xDF, 0xDF, 0xDF, 0x1F]);

pub struct Triggers<T> {
    /// In order of their first three bytes.
    words: Vec<(&'static str, T)>,
    /// A bit for each slot that some word has.
    taken: Box<[u64; SLOTS / 64]>,
}

impl<T> Triggers<T> {
    /// Takes words in lower case, each of three bytes or more.
    pub fn new(mut words: Vec<(&'static str, T)>) -> Triggers<T> {
        words.sort_by_key(|(word, _)| &word[..3]);
        let mut taken = Box::new([0; SLOTS / 64]);
        for word in words.iter().map(|(word, _)| word.as_bytes()) {
            for fourth in word.get(3).map_or(0..=0x1F, |byte| *byte..=*byte) {
                let slot = slot([word[0], word[1], word[2], fourth]);
                taken[slot / 64] |= 1 << (slot % 64);
            }
        }
        Triggers { words, taken }
    }

    /// Gives `each` the words that start in `starts`, and before the text's last three bytes, in order.
    pub fn find(&self, text: &[u8], starts: Range<usize>, mut each: impl FnMut(Range<usize>, &T)) {
        let looked_at = &text[..text.len().min(starts.end + 3)];
        let mut from = starts.start;
        while let Some(at) = self.next_candidate(&looked_at[from..]).map(|at| from + at) {
            let opening = [0, 1, 2].map(|place| text[at + place].to_ascii_lowercase());
            let first = self.words.partition_point(|(word, _)| word.as_bytes()[..3] < opening[..]);
            for (word, value) in self.words[first..].iter().take_while(|(word, _)| word.as_bytes()[..3] == opening) {
                if text.get(at..at + word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes())) {
                    each(at..at + word.len(), value);
                }
            }
            from = at + 1;
        }
    }

    /// Not inlined, so that the loop keeps its few values in registers.
    #[inline(never)]
    fn next_candidate(&self, text: &[u8]) -> Option<usize> {
        let is_taken = |slot: usize| self.taken[slot / 64] & 1 << (slot % 64) != 0;
        text.windows(4).position(|it| is_taken(slot([it[0], it[1], it[2], it[3]])))
    }
}

fn slot(opening: [u8; 4]) -> usize {
    ((u32::from_le_bytes(opening) & SIGNIFICANT).wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize
}
