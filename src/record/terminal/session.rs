//! Following the markers: which command is running, and which bytes are its output.

use std::time::Instant;

use tempfile::TempDir;

use super::capture::Capture;
use super::echo::Echo;
use super::markers::Marker;
use super::screen::{self, Size};
use super::store::{Step, Store};
use crate::record::background::Background;
use crate::sources::Home;

/// No more than this is kept of a prompt and the editing of one line.
const ECHO_LIMIT: usize = 256 << 10;

pub struct Session {
    store: Background<Step>,
    running: Option<(Instant, Capture)>,
    keys: Echo,
    /// What has been shown since the last command ended. It is never stored.
    echo: Vec<u8>,
    /// Where bash's prompt ends in `echo`.
    input_at: Option<usize>,
    /// The number that bash gives to the next line that it keeps in its history.
    next_number: Option<u64>,
    /// The history's last entry, if a command has run since the last prompt.
    last_entry: Option<String>,
    /// The startup file, until the shell has read it.
    hooks: Option<TempDir>,
}

impl Session {
    pub fn new(home: &Home, hooks: TempDir, keys: Echo) -> Session {
        let mut store = Store::new(home);
        let store = Background::start(move |step| store.take(step));
        Session {
            store,
            running: None,
            keys,
            echo: Vec::new(),
            input_at: None,
            next_number: None,
            last_entry: None,
            hooks: Some(hooks),
        }
    }

    pub fn output(&mut self, bytes: &[u8]) {
        let printed = self.keys.strip(bytes);
        match &mut self.running {
            Some((_, capture)) => capture.push(&printed),
            None if self.echo.len() < ECHO_LIMIT => self.echo.extend_from_slice(bytes),
            None => {}
        }
    }

    pub fn marker(&mut self, marker: Marker) {
        self.hooks = None;
        match marker {
            Marker::Start { folder, text } => self.start(folder, text),
            Marker::History { status, folder, entry } => {
                let text = self.typed(&entry);
                // Several pasted lines run with no prompt between them.
                self.end(Some(status));
                text.into_iter().for_each(|text| self.start(folder.clone(), text));
            }
            Marker::Input { number } => {
                (self.input_at, self.next_number, self.last_entry) = (Some(self.echo.len()), Some(number), None);
            }
            Marker::End { status } => self.end(Some(status)),
        }
    }

    /// `status` is the shell's own, and so that of a last command such as `exit 3`.
    pub fn finish(mut self, status: Option<i32>) {
        self.end(status);
        self.store.finish();
    }

    fn start(&mut self, folder: String, text: String) {
        self.end(None);
        if !text.starts_with(' ') && !text.trim().is_empty() {
            self.store.send(Step::start(folder, text));
            self.running = Some((Instant::now(), Capture::default()));
        }
    }

    fn end(&mut self, exit_code: Option<i32>) {
        self.echo.clear();
        self.input_at = None;
        if let Some((started, capture)) = self.running.take() {
            self.store.send(Step::End { exit_code, duration: started.elapsed(), capture, size: Size::now() });
        }
    }

    /// The command that bash is about to run, given a line such as `   12  make`. If that entry is an old one, the
    /// command either repeats it or was kept out of the history on purpose, and only the screen tells which.
    fn typed(&mut self, entry: &str) -> Option<String> {
        let entry = entry.trim_start();
        let (number, rest) = entry.split_at(entry.find(|c: char| !c.is_ascii_digit())?);
        let (number, text) = (number.parse::<u64>().ok()?, rest.get(2..)?);
        // With `erasedups`, a new entry may get an old number.
        let has_changed = self.last_entry.replace(text.to_owned()).is_some_and(|last| last != text);
        let is_new = self.next_number.replace(number + 1).is_some_and(|next| number >= next) || has_changed;
        let is_repeat = || {
            let (prompt, input) = self.echo.split_at(self.input_at?);
            let lines = screen::after_prompt(prompt, input, Size::now());
            let first = lines.first().filter(|line| !line.is_empty())?;
            // The history joins the lines of one command.
            Some(first == text.trim_end() || (lines.len() > 1 && text.starts_with(first.trim_end_matches('\\'))))
        };
        (is_new || is_repeat() == Some(true)).then(|| text.to_owned())
    }
}
