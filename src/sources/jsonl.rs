//! Driving a decoder over an append-only file of JSON lines, parsing as few of them as it can.
//!
//! A message's `seq` is the byte offset of its line plus its place in the line. So it costs no parsing, and a read
//! can go straight to it.

use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow;

use memchr::memmem;

use super::reading::{Class, Reading, Span};
use crate::model::Seq;
use crate::scan::{Ballast, Json, Line, Lines, Pair, json};

pub const DAMAGED: &str = "damaged record: not valid JSON, nested over 1,024 deep, or of over 4 million values";
/// How far from the end of an unwanted line a record that was written into it is looked for.
const SPLICE_WINDOW: usize = 64 << 10;

pub trait Decoder {
    /// About how many bytes of a message's line are not conversation.
    const ENVELOPE: usize;
    /// How a message's line begins, and two bytes of that, where a second writer can splice one into another line.
    const OPENING: Option<(&'static str, Pair)> = None;

    /// What tells a line's class. It is taken once more after the opening, and then runs on any thread.
    fn classifier(&self) -> impl Fn(&[u8]) -> Class + Sync + use<Self>;

    /// What this read has no use for in a record, such as pictures.
    fn ballast(_: &Reading) -> &'static Ballast {
        &Ballast::NONE
    }

    fn decode(&mut self, record: Json, reading: &mut Reading);

    /// Whether all the text that this read wants is in the lines, where a prefilter sees it.
    fn can_be_skimmed(&self, _: &Reading) -> bool {
        true
    }

    /// The read has skipped ahead, past records that the decoder has not seen.
    fn jumped(&mut self) {}
}

#[derive(Default)]
struct LastLines {
    lines: VecDeque<(u64, Vec<u8>)>,
    has_dropped: bool,
}

/// Decodes what `reading` wants of `lines`, whose first byte has the `seq` of `base`.
pub fn read<D: Decoder>(lines: &mut Lines, base: Seq, decoder: &mut D, reading: &mut Reading) -> io::Result<()> {
    let path = lines.path();
    let (mut damaged, ballast) = (0, reading.want.leaving_out(D::ballast(reading)));
    if reading.want.span == Span::Whole {
        lines.expect_all();
    }
    lines.watch_for(D::OPENING.map(|(_, mark)| mark));
    let mut decode = |line: Line, decoder: &mut D, reading: &mut Reading| {
        let is_sound = each_record(line, ballast, |offset, record| {
            reading.start_record(base + offset);
            decoder.decode(record, reading);
        });
        damaged += u64::from(!is_sound);
        if reading.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };

    while reading.in_opening() && !reading.is_done() {
        let Some(line) = lines.next_line()? else { break };
        if reading.admits(decoder.classifier()(line.bytes), line.bytes, D::ENVELOPE) || is_spliced::<D>(line) {
            let _ = decode(line, decoder, reading);
        }
    }
    if let Span::At(seqs) = reading.want.span {
        for target in seqs.iter().filter_map(|seq| seq.checked_sub(base)) {
            lines.skip_to(target)?;
            while lines.offset() <= target {
                let Some(line) = lines.next_line()? else { break };
                if line.offset + line.bytes.len() as u64 >= target {
                    decoder.jumped();
                    let _ = decode(line, decoder, reading);
                }
            }
        }
    } else if !reading.is_done() && can_skim(lines, decoder, reading)? {
        reading.facts.skimmed = true;
    } else if !reading.is_done() {
        let (before, is_compressed) = (lines.offset(), lines.known_end().is_none());
        match (reading.want.span, lines.known_end()) {
            (Span::From(seq), _) => lines.skip_to(seq.saturating_sub(base))?,
            (Span::Ending(bytes), Some(end)) => lines.skip_to(end.saturating_sub(bytes))?,
            _ => {}
        }
        if lines.offset() != before {
            decoder.jumped();
            reading.facts.ends_in_gap = true;
        }
        let (want, classify) = (reading.want, decoder.classifier());
        let sieve = |line: Line| {
            let mut verdict = want.judge(classify(line.bytes), line.bytes, D::ENVELOPE);
            verdict.keep = verdict.keep || is_spliced::<D>(line);
            verdict
        };
        // A compressed file cannot skip, but it need not parse what it passes on the way.
        let mut last_lines = LastLines::default();
        let length = lines.sift(&sieve, &mut |line, passed| match want.span {
            Span::From(seq) if base + line.offset + (line.bytes.len() as u64) < seq => ControlFlow::Continue(()),
            Span::Ending(bytes) if is_compressed => last_lines.push(line, bytes),
            _ => {
                reading.position = reading.facts.length + passed;
                decode(line, decoder, reading)
            }
        })?;
        if last_lines.has_dropped {
            decoder.jumped();
            reading.facts.ends_in_gap = true;
        }
        for (offset, bytes) in &last_lines.lines {
            let _ = decode(Line::whole(*offset, bytes), decoder, reading);
        }
        reading.facts.length += length;
    }
    reading.job.warn_times(DAMAGED, path, damaged);
    Ok(())
}

/// Parses a line, or what can be saved of it, and says whether it was sound. `each` gets a record's offset too.
pub fn each_record(line: Line, ballast: &Ballast, mut each: impl FnMut(u64, Json)) -> bool {
    if line.bytes.trim_ascii().is_empty()
        || json::parse_without(line.bytes, ballast, |record| each(line.offset, record)).is_some()
    {
        return true;
    }
    // The end of a record that is still being written can look like a whole one.
    if !line.terminated && !line.bytes.ends_with(b"\r") {
        return true;
    }
    for range in json::salvage(line.bytes) {
        json::parse(&line.bytes[range.clone()], |record| each(line.offset + range.start as u64, record));
    }
    false
}

/// Looking for a rare word in whole blocks is several times faster than going line by line.
fn can_skim(lines: &mut Lines, decoder: &impl Decoder, reading: &Reading) -> io::Result<bool> {
    let Some(prefilter) = reading.skimmer().filter(|_| decoder.can_be_skimmed(reading)) else {
        return Ok(false);
    };
    Ok(!lines.any_block(usize::MAX, &|block| prefilter.passes_block(block))?)
}

fn is_spliced<D: Decoder>(Line { bytes, is_marked, .. }: Line) -> bool {
    let Some((opening, _)) = D::OPENING.filter(|_| is_marked) else { return false };
    let tail = &bytes[bytes.len().saturating_sub(SPLICE_WINDOW).max(1).min(bytes.len())..];
    memmem::rfind(tail, opening.as_bytes()).is_some_and(|at| json::is_object(&tail[at..]))
}

impl LastLines {
    /// Keeps the lines that start within `bytes` of this one.
    fn push(&mut self, line: Line, bytes: u64) -> ControlFlow<()> {
        while self.lines.front().is_some_and(|(offset, _)| line.offset - offset > bytes) {
            self.lines.pop_front();
            self.has_dropped = true;
        }
        self.lines.push_back((line.offset, line.bytes.to_vec()));
        ControlFlow::Continue(())
    }
}
