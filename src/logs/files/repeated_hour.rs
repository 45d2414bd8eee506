//! The hour that local time goes through twice in autumn. Only a line's place in its file tells which pass it is of.

use std::io;
use std::sync::{Mutex, PoisonError};

use super::LogFile;
use crate::model::{Period, Time};
use crate::scan::Job;

/// No clock is put back by more.
const LONGEST: i64 = 120 * Time::MINUTE;
/// Writers that share a file step back by less than this.
const JITTER: i64 = Time::MINUTE;

/// A time in each repeated hour that has been met, and the offset at which the file's times step back in it.
#[derive(Default)]
pub struct Turns(Mutex<Vec<(Time, Option<u64>)>>);

impl LogFile<'_> {
    /// `time` is the first reading of the line at `offset`. The answer is the same whichever chunks a query reads.
    pub(super) fn is_second_pass(&self, time: Time, offset: u64) -> bool {
        let mut turns = self.turns.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = turns.iter().find(|(met, _)| (met.0 - time.0).abs() < LONGEST).map(|(_, turn)| *turn);
        let turn = known.unwrap_or_else(|| {
            // The query's own reader reports a file that cannot be read.
            let turn = self.find_turn(time).unwrap_or_default();
            turns.push((time, turn));
            turn
        });
        turn.is_some_and(|turn| offset >= turn)
    }

    fn find_turn(&self, near: Time) -> io::Result<Option<u64>> {
        let (job, period) =
            (Job::default(), Period { since: Some(near.plus(-LONGEST)), until: Some(near.plus(LONGEST)) });
        let (mut reader, mut reached) = (self.reader(&job)?, Time(i64::MIN));
        for cell in if reader.is_in_order()? { reader.cells_in(period)? } else { self.cells() } {
            let Some(chunk) = reader.chunk(cell)? else { break };
            let mut lines = chunk.events();
            while let Some((range, line)) = lines.next_line() {
                if let Some(time) = line.head.time.filter(|it| line.repeats_after != 0 && period.contains(Some(*it))) {
                    if time.plus(JITTER) < reached {
                        return Ok(Some(chunk.offset + range.start as u64));
                    }
                    reached = reached.max(time);
                }
            }
        }
        Ok(None)
    }
}
