//! The full-screen browser. It finds and shows sessions, and hands back the one chosen for anything more.
//!
//! Keys change the `State`, the `view` draws it, and all reading is done by tasks on other threads.

mod find;
mod input;
mod page;
mod state;
mod task;
mod view;

use std::io::{BufWriter, Stderr, stderr};
use std::time::Duration;

use anyhow::{Result, ensure};
use find::{Found, Question};
use page::{Page, Subject};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event};
use state::State;
use task::Task;

use crate::context::Context;
use crate::terminal::{self, Modes};
use crate::tools::Scope;

/// How long to wait for a key, while a task runs and while none does.
const BUSY_POLL: Duration = Duration::from_millis(4);
const IDLE_POLL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read,
    Resume,
    Export,
    Upload,
}

pub struct Choice {
    /// Never `Read`, which the browser does itself.
    pub action: Action,
    /// A ref to the session.
    pub session: String,
}

pub struct Browser<'a> {
    context: &'a Context,
    state: State,
    search: Task<Question, Found>,
    preview: Task<Subject, Page>,
}

impl<'a> Browser<'a> {
    /// `main` is what Enter does.
    pub fn new(context: &'a Context, query: &str, scope: Scope, main: Action) -> Result<Browser<'a>> {
        ensure!(terminal::is_attended(), "the browser needs a terminal. Take an id from `aisessions list` or `search`");
        scope.period(context)?;
        let state = State::new(query, scope, main)?;
        Ok(Browser { context, state, search: Task::new(find::run), preview: Task::new(Page::read) })
    }

    /// Takes over the screen until a session is chosen, or the user leaves. A further call goes on where it stopped.
    pub fn choose(&mut self) -> Result<Option<Choice>> {
        let modes = Modes::full_screen()?;
        let mut screen = Terminal::new(CrosstermBackend::new(BufWriter::new(stderr())))?;
        let mut has_changed = true;
        loop {
            has_changed |= self.follow_state();
            ensure!(modes.is_full_screen(), "the browser stopped on a fault");
            if let Some(outcome) = self.state.take_outcome() {
                return Ok(outcome);
            }
            if std::mem::take(&mut has_changed) {
                self.draw(&mut screen)?;
            }
            let is_busy = self.search.is_running() || self.preview.is_running() || self.state.wants_more();
            // Keys that came together start one search.
            let mut patience = if is_busy { BUSY_POLL } else { IDLE_POLL };
            while !self.state.has_action() && event::poll(std::mem::take(&mut patience))? {
                match event::read()? {
                    Event::Key(key) if !key.is_release() => self.state.press(key),
                    Event::Paste(text) => self.state.paste(&text),
                    _ => {}
                }
                has_changed = true;
            }
        }
    }

    /// Shows a remark until the next key.
    pub fn tell(&mut self, remark: String) {
        self.state.remark = Some(remark);
    }

    /// Starts the tasks that the state calls for, takes in those that have ended, and says whether any had.
    fn follow_state(&mut self) -> bool {
        self.search.ask(Some(self.state.question()), self.context);
        let found = self.search.answer().map(|(question, found)| self.state.show(question, found));
        self.state.act();
        self.preview.ask(self.state.subject(), self.context);
        let read =
            self.preview.answer().map(|(_, page)| self.state.page = page.unwrap_or_else(|it| Page::of_error(&it)));
        found.or(read).is_some()
    }

    fn draw(&mut self, screen: &mut Terminal<CrosstermBackend<BufWriter<Stderr>>>) -> Result<()> {
        let is_reading_on = self.preview.is_running();
        screen.draw(|frame| view::draw(frame, &mut self.state, self.context, is_reading_on))?;
        Ok(())
    }
}
