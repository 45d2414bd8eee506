//! Leaving out of a JSON document what its reader never looks at. simd-json validates and unescapes all that it is
//! given, which takes several times as long as stepping over it.

use std::ops::Range;

use super::Peek;

/// A shorter document is parsed sooner than it is walked.
const WORTH_FROM: usize = 2 << 10;
/// Of a deeper document, nothing is left out.
const DEPTH_LIMIT: usize = 64;
const SHORTEST_GAP: usize = 64;
const STAND_IN: &[u8] = b"null";

/// The values in a document that may be read as null. What is said of a list holds for each of its items.
pub enum Ballast {
    All,
    Under(&'static [(&'static str, Ballast)]),
}

impl Ballast {
    pub const NONE: Ballast = Ballast::Under(&[]);

    /// Adds the rest of the document to `kept`. One whose brackets and quotes don't pair up is added whole.
    pub fn strip(&self, document: &[u8], kept: &mut Vec<u8>) {
        let (gaps, mut start) = (self.gaps(document), 0);
        kept.reserve(document.len() - gaps.iter().map(|gap| gap.len() - STAND_IN.len()).sum::<usize>());
        for gap in gaps {
            kept.extend_from_slice(&document[start..gap.start]);
            kept.extend_from_slice(STAND_IN);
            start = gap.end;
        }
        kept.extend_from_slice(&document[start..]);
    }

    fn gaps(&self, document: &[u8]) -> Vec<Range<usize>> {
        let mut gaps = Vec::new();
        let is_walked = document.len() >= WORTH_FROM
            && !matches!(self, Ballast::Under([]))
            && self.walk(&mut Peek::at(document), DEPTH_LIMIT, document.len(), &mut gaps).is_some();
        if is_walked { gaps } else { Vec::new() }
    }

    /// Steps over the value at the cursor, in a document of this `length`.
    fn walk(&self, peek: &mut Peek, depth: usize, length: usize, gaps: &mut Vec<Range<usize>>) -> Option<()> {
        let (start, depth) = (length - peek.rest().len(), depth.checked_sub(1)?);
        if peek.enter(b'[').is_some() {
            while peek.enter(b']').is_none() {
                peek.enter(b',');
                self.walk(peek, depth, length, gaps)?;
            }
            return Some(());
        }
        if peek.enter(b'{').is_some() {
            while peek.enter(b'}').is_none() {
                self.under(peek.key()?).walk(peek, depth, length, gaps)?;
            }
        } else {
            peek.skip_scalar()?;
        }
        let value = start..length - peek.rest().len();
        if matches!(self, Ballast::All) && value.len() >= SHORTEST_GAP {
            gaps.push(value);
        }
        Some(())
    }

    fn under(&self, key: &[u8]) -> &Ballast {
        let Ballast::Under(keys) = self else { return &Ballast::NONE };
        keys.iter().find(|(name, _)| name.as_bytes() == key).map_or(&Ballast::NONE, |(_, ballast)| ballast)
    }
}
