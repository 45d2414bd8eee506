//! Questions.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Result, bail};
use ratatui::crossterm::event::{self, Event, KeyCode, KeyModifiers};

use super::Modes;

/// Anything but yes is no.
pub fn yes_or_no(question: &str) -> Result<bool> {
    write!(stderr(), "{question} [y/N] ")?;
    Ok(matches!(line()?.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A line that is not shown as it is typed. It may also come down a pipe.
pub fn secret(prompt: &str) -> Result<String> {
    if !stdin().is_terminal() {
        return line();
    }
    // Echo goes off before the prompt invites a paste.
    let modes = Modes::raw()?;
    write!(stderr(), "{prompt}")?;
    let typed = keys();
    drop(modes);
    writeln!(stderr())?;
    typed
}

fn line() -> Result<String> {
    let mut line = String::new();
    stdin().read_line(&mut line)?;
    Ok(line)
}

fn keys() -> Result<String> {
    let mut typed = String::new();
    loop {
        let Event::Key(key) = event::read()? else { continue };
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            _ if key.is_release() => {}
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Ok(typed),
            (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => bail!("cancelled"),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(typed.pop()),
            (KeyCode::Char('u'), true) => typed.clear(),
            (KeyCode::Char(character), false) => typed.push(character),
            _ => {}
        }
    }
}
