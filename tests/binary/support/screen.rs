//! The binary on a terminal, with what a person would see there.

use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{self, Pty};
use rustix::termios::{LocalModes, tcgetattr};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Screen {
    pub child: Child,
    /// All that was written, escapes included.
    pub raw: String,
    pty: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    unfinished: Vec<u8>,
    terminal: avt::Terminal,
}

impl Screen {
    pub fn start(command: &Command, columns: u16, rows: u16) -> Screen {
        let (pty, pts) = blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let on_terminal = blocking::Command::new(command.get_program()).args(command.get_args()).env_clear();
        let on_terminal = on_terminal.env("TERM", "xterm").envs(variables);
        let child = on_terminal.current_dir(command.get_current_dir().unwrap()).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let terminal = avt::Terminal::new(columns.into(), rows.into()).unwrap();
        Screen { child, raw: String::new(), pty, output, unfinished: Vec::new(), terminal }
    }

    pub fn press(&mut self, keys: &str) -> &mut Screen {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Screen {
        self.terminal.resize(columns.into(), rows.into());
        self.pty.resize(Size::new(rows, columns)).unwrap();
        self
    }

    pub fn text(&self) -> String {
        self.terminal.screen().visible_rows().map(|row| format!("{}\n", row.text().trim_end())).collect()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Screen {
        self.until(|screen| screen.contains(text))
    }

    #[track_caller]
    pub fn until(&mut self, is_ready: impl Fn(&str) -> bool) -> &mut Screen {
        while !is_ready(&self.text()) {
            assert!(self.read_more(), "the screen stayed as:\n{}", self.text());
        }
        self
    }

    /// Waits for the program to end, which must leave the terminal as it found it.
    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        while self.read_more() {}
        let modes = tcgetattr(&*self.pty).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON), "still raw:\n{}", self.text());
        assert!(self.terminal.active_screen_kind() == avt::ScreenKind::Primary);
        assert!(self.terminal.cursor().position().is_some() && !self.terminal.bracketed_paste_mode());
        self.child.wait().unwrap()
    }

    fn read_more(&mut self) -> bool {
        let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { return false };
        self.unfinished.extend(bytes);
        let whole = std::str::from_utf8(&self.unfinished).map_or_else(|error| error.valid_up_to(), str::len);
        let text = String::from_utf8(self.unfinished.drain(..whole).collect()).unwrap();
        self.terminal.feed(text.as_str());
        self.raw += &text;
        true
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
