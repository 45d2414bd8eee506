//! A line on stderr that shows a long scan going on. There is one, since there is one terminal.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::output::text;
use crate::scan::Job;

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
/// A command that has read nothing for this many is waiting for something else, and may have things to say.
const IDLE_TICKS: u32 = 10;

static LINE: Mutex<Line> = Mutex::new(Line { job: None, columns: 0 });

struct Line {
    job: Option<Arc<Job>>,
    /// How many are drawn.
    columns: usize,
}

/// The line goes when this is dropped, if `stop` has not been called by then.
pub struct Progress(());

impl Progress {
    pub fn of(job: &Arc<Job>) -> Progress {
        if stderr().is_terminal() && line().job.replace(job.clone()).is_none() {
            thread::spawn(follow);
        }
        Progress(())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        stop();
    }
}

/// Must come before anything else is written to the terminal.
pub fn stop() {
    let mut line = line();
    line.job = None;
    line.draw("");
}

fn follow() {
    let (mut shown, mut idle) = (0, IDLE_TICKS);
    thread::sleep(DELAY);
    loop {
        let mut line = line();
        let Some(bytes) = line.job.as_ref().map(|job| job.bytes_read()) else { return };
        idle = if bytes > shown { 0 } else { idle.saturating_add(1) };
        line.draw(&if idle < IDLE_TICKS { format!("Reading sessions: {}", text::bytes(bytes)) } else { String::new() });
        shown = bytes;
        drop(line);
        thread::sleep(TICK);
    }
}

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    /// With spaces and no escapes, so that it works on any terminal.
    fn draw(&mut self, text: &str) {
        let columns = std::mem::replace(&mut self.columns, text.len());
        if columns > 0 || !text.is_empty() {
            let _ = stderr().write_all(format!("\r{text:columns$}\r").as_bytes());
        }
    }
}
