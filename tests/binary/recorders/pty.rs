//! A person at a terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::Home;

pub const PROMPT: &str = "ready>";
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Terminal {
    pub process: Child,
    pub pty: File,
    /// As they were before the process started.
    pub settings: String,
    shown: Receiver<Vec<u8>>,
    unread: String,
}

/// Runs `test` for each of the shells that is installed, in a home whose startup files set the prompt.
pub fn with_shells(names: &[&str], test: impl Fn(&Home, &str)) {
    for name in names {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let Some(shell) = std::env::split_paths(&folders).map(|it| it.join(name)).find(|it| it.is_file()) else {
            // Past the harness, which would hide it.
            let _ = writeln!(std::io::stderr(), "skipped: {name} is not installed");
            continue;
        };
        let home = Home::new();
        home.write(".bashrc", format!("PS1='{PROMPT} '\nHISTCONTROL=ignoreboth\nown=from-rc\n"));
        home.write(".zshrc", format!("PS1='{PROMPT} '\nsetopt hist_ignore_space hist_reduce_blanks\nown=from-rc\n"));
        let fish = format!("function fish_prompt; echo -n '{PROMPT} '; end\nset own from-rc\n");
        home.write(".config/fish/config.fish", fish + "set fish_autosuggestion_enabled 0\n");
        // Or fish starts a job that makes completions from every manual page.
        home.write(".local/share/fish/generated_completions/.keep", "");
        println!("with {name}");
        test(&home, shell.to_str().unwrap());
    }
}

impl Terminal {
    pub fn record(home: &Home, shell: &str) -> Terminal {
        let mut command = home.command(&["shell"]);
        command.env("SHELL", shell);
        Terminal::start(command).at_prompt()
    }

    pub fn start(mut command: Command) -> Terminal {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(24, 80)).unwrap();
        let pty = File::from(OwnedFd::from(pty));
        let settings = settings_of(&pty);
        command.env("TERM", "xterm").env("LANG", "C.UTF-8");
        let process = pty_process::blocking::Command::from(command).spawn(pts).unwrap();
        let ((sender, shown), mut screen) = (mpsc::channel(), pty.try_clone().unwrap());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Terminal { process, pty, settings, shown, unread: String::new() }
    }

    pub fn at_prompt(mut self) -> Terminal {
        self.expect(PROMPT);
        self
    }

    pub fn press(&mut self, keys: &str) {
        self.pty.write_all(keys.as_bytes()).unwrap();
    }

    /// Gives all that was shown up to `text`.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        let mut searched = 0;
        loop {
            if let Some(at) = self.unread[searched..].find(text) {
                return self.unread.drain(..searched + at + text.len()).collect();
            }
            searched = self.unread.floor_char_boundary(self.unread.len().saturating_sub(text.len()));
            let Ok(bytes) = self.shown.recv_timeout(PATIENCE) else { panic!("no {text:?} in {:?}", self.unread) };
            self.unread += &String::from_utf8_lossy(&bytes);
        }
    }

    /// Gives what was shown before the next prompt.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> String {
        self.press(&format!("{command}\r"));
        self.expect("\n") + &self.expect(PROMPT)
    }

    /// Gives all that is shown until the terminal closes.
    pub fn rest(&mut self) -> String {
        let bytes: Vec<u8> = std::iter::from_fn(|| self.shown.recv_timeout(PATIENCE).ok()).flatten().collect();
        std::mem::take(&mut self.unread) + &String::from_utf8_lossy(&bytes)
    }

    pub fn exit(&mut self, code: i32) -> ExitStatus {
        self.press(&format!(" exit {code}\r"));
        self.process.wait().unwrap()
    }
}

pub fn settings_of(pty: &File) -> String {
    format!("{:?}", rustix::termios::tcgetattr(pty).unwrap())
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
