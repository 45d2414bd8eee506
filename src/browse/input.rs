//! The line that the query is typed on.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::scrub::without_controls;

/// The text on each side of the cursor.
#[derive(Default)]
pub struct Input {
    pub before: String,
    pub after: String,
}

impl Input {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    pub fn insert(&mut self, text: &str) {
        self.before += &without_controls(text).replace(['\n', '\t'], " ");
    }

    pub fn press(&mut self, key: KeyEvent) {
        let Input { before, after } = self;
        // Windows reports AltGr as Ctrl and Alt together.
        let held = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        match (key.code, held) {
            (KeyCode::Char('w'), KeyModifiers::CONTROL) | (KeyCode::Backspace, KeyModifiers::ALT) => {
                before.truncate(before.trim_end().rfind(' ').map_or(0, |at| at + 1));
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), KeyModifiers::CONTROL) => drop(before.pop()),
            (KeyCode::Delete, _) if !after.is_empty() => drop(after.remove(0)),
            (KeyCode::Char('u'), KeyModifiers::CONTROL) => before.clear(),
            (KeyCode::Char('k'), KeyModifiers::CONTROL) => after.clear(),
            (KeyCode::Left, _) => before.pop().into_iter().for_each(|character| after.insert(0, character)),
            (KeyCode::Right, _) if !after.is_empty() => before.push(after.remove(0)),
            (KeyCode::Home, _) | (KeyCode::Char('a'), KeyModifiers::CONTROL) => {
                after.insert_str(0, &std::mem::take(before))
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), KeyModifiers::CONTROL) => before.push_str(&std::mem::take(after)),
            (KeyCode::Char(_), KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            (KeyCode::Char(character), _) => self.insert(character.encode_utf8(&mut [0; 4])),
            _ => {}
        }
    }
}
