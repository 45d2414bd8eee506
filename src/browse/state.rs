//! What is on screen, and what each key does to it.

use anyhow::Result;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::find::{Found, Question, Row};
use super::input::Input;
use super::page::{Page, Subject};
use super::{Action, Choice};
use crate::catalog::repository_of;
use crate::scrub::without_controls;
use crate::sources::{self, SOURCES};
use crate::tools::Scope;

/// Each row costs a read of its session, so the first list is short. It grows as it is scrolled.
const FIRST_ROWS: usize = 12;
const GROWTH: usize = 4;

/// Each is pressed with Ctrl.
pub const ACTIONS: [(char, Action, &str); 4] = [
    ('o', Action::Read, "read"),
    ('r', Action::Resume, "resume"),
    ('x', Action::Export, "export"),
    ('s', Action::Upload, "upload"),
];

pub struct State {
    pub input: Input,
    pub scope: Scope,
    pub found: Found,
    pub selected: usize,
    pub page: Page,
    /// The page has the whole screen.
    pub is_reading: bool,
    pub main: Action,
    pub remark: Option<String>,
    /// What the last draw had room for: the first session in view, how many, and the rows of the page.
    pub first_shown: usize,
    pub list_height: usize,
    pub page_height: usize,
    limit: usize,
    answered: Option<Question>,
    /// Waits for the list, so that Enter straight after typing takes the match and not the row that was there.
    action: Option<Action>,
    outcome: Option<Option<Choice>>,
}

impl State {
    pub fn new(query: &str, mut scope: Scope, main: Action) -> Result<State> {
        scope.source = scope.source.as_deref().map(sources::by_name).transpose()?.map(|source| source.name.to_owned());
        let mut input = Input::default();
        input.insert(query);
        Ok(State {
            input,
            scope,
            found: Found::default(),
            selected: 0,
            page: Page::default(),
            is_reading: false,
            main,
            remark: None,
            first_shown: 0,
            list_height: 0,
            page_height: 0,
            limit: FIRST_ROWS,
            answered: None,
            action: None,
            outcome: None,
        })
    }

    pub fn row(&self) -> Option<&Row> {
        self.found.rows.get(self.selected)
    }

    /// Whether the rows are from before the last change to the query or the filters.
    pub fn is_stale(&self) -> bool {
        self.answered.as_ref().is_none_or(|it| it.query != self.input.text().trim() || it.scope != self.scope)
    }

    pub fn wants_more(&self) -> bool {
        self.found.has_more && !self.is_stale() && self.selected + self.list_height > self.found.rows.len()
    }

    pub fn question(&mut self) -> Question {
        if self.is_stale() {
            self.limit = FIRST_ROWS;
        } else if self.wants_more() {
            self.limit = self.found.rows.len().max(FIRST_ROWS) * GROWTH;
        }
        Question { query: self.input.text().trim().to_owned(), scope: self.scope.clone(), limit: self.limit }
    }

    pub fn subject(&self) -> Option<Subject> {
        let row = self.row()?;
        let hit = row.hit.as_ref().and_then(|hit| hit.seq);
        Some(Subject { session: row.reference(), hit, terms: self.found.terms.clone(), is_whole: self.is_reading })
    }

    pub fn show(&mut self, question: Question, found: Result<Found>) {
        // A longer list may have a new session at its top.
        let kept = self.row().filter(|_| !self.is_stale()).map(Row::reference);
        let failed = |error| Found { advice: without_controls(&format!("{error:#}")).into_owned(), ..Found::default() };
        self.found = found.unwrap_or_else(failed);
        self.selected = self.found.rows.iter().position(|row| Some(row.reference()) == kept).unwrap_or(0);
        self.answered = Some(question);
    }

    pub fn act(&mut self) {
        let is_ready = !self.is_stale();
        match self.action.take_if(|_| is_ready).zip(self.row().map(Row::reference)) {
            Some((Action::Read, _)) => self.is_reading = true,
            Some((action, session)) => self.outcome = Some(Some(Choice { action, session })),
            None => {}
        }
    }

    /// Whether a key has asked for something that must be done before the next key is read.
    pub fn has_action(&self) -> bool {
        self.outcome.is_some() || (self.action.is_some() && !self.is_stale())
    }

    pub fn take_outcome(&mut self) -> Option<Option<Choice>> {
        self.outcome.take()
    }

    pub fn paste(&mut self, text: &str) {
        if !self.is_reading {
            self.input.insert(text);
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        (self.remark, self.action) = (None, None);
        let control = if key.modifiers == KeyModifiers::CONTROL { key.code.as_char() } else { None };
        let screenful = self.page_height.saturating_sub(1).max(1) as isize;
        if let Some((_, action, _)) = ACTIONS.iter().find(|(letter, ..)| Some(*letter) == control) {
            self.action = Some(*action);
            return;
        }
        match (key.code, control) {
            (_, Some('c' | 'd')) => self.outcome = Some(None),
            (KeyCode::Enter, _) | (_, Some('j')) => self.action = Some(self.main),
            (KeyCode::PageDown, _) => self.page.scroll(screenful),
            (KeyCode::PageUp, _) => self.page.scroll(-screenful),
            _ if self.is_reading => self.press_in_page(key.code, screenful),
            (KeyCode::Esc, _) => self.outcome = Some(None),
            (KeyCode::Down, _) | (_, Some('n')) => {
                self.selected = (self.selected + 1).min(self.found.rows.len().saturating_sub(1));
            }
            (KeyCode::Up, _) | (_, Some('p')) => self.selected = self.selected.saturating_sub(1),
            (KeyCode::Tab, _) => self.turn_source(1),
            (KeyCode::BackTab, _) => self.turn_source(SOURCES.len()),
            (_, Some('f')) => self.toggle_project(),
            _ => self.input.press(key),
        }
    }

    fn press_in_page(&mut self, key: KeyCode, screenful: isize) {
        match key {
            KeyCode::Esc | KeyCode::Char('q') => self.is_reading = false,
            KeyCode::Down | KeyCode::Char('j') => self.page.scroll(1),
            KeyCode::Up | KeyCode::Char('k') => self.page.scroll(-1),
            KeyCode::Char(' ' | 'f') => self.page.scroll(screenful),
            KeyCode::Char('b') => self.page.scroll(-screenful),
            KeyCode::Home | KeyCode::Char('g') => self.page.go_to_start(),
            KeyCode::End | KeyCode::Char('G') => self.page.go_to_end(),
            KeyCode::Char('n') => self.page.go_to_next_hit(),
            _ => {}
        }
    }

    /// All sources together come after the last one.
    fn turn_source(&mut self, steps: usize) {
        let place = SOURCES.iter().position(|source| Some(source.name) == self.scope.source.as_deref());
        let next = (place.unwrap_or(SOURCES.len()) + steps) % (SOURCES.len() + 1);
        self.scope.source = SOURCES.get(next).map(|source| source.name.to_owned());
    }

    fn toggle_project(&mut self) {
        let selected = self.row().and_then(|row| row.session.project_path.as_deref()).map(repository_of);
        self.scope.project_path = selected.filter(|_| self.scope.project_path.is_none());
    }
}
