//! Runs the real binary in a scratch home, with a cleared environment.

pub mod invariants;
#[cfg(unix)]
mod programs;
pub mod respell;
#[cfg(unix)]
mod screen;
mod server;
mod service;
mod transcripts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[cfg(unix)]
pub use screen::Screen;
use serde_json::{Value, json};
pub use server::Server;
pub use service::{LINK, Service, TOKEN};
pub use transcripts::{Claude, Codex, time};

pub struct Home(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Home {
        // On macOS the temporary folder is behind a link.
        Home(tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap())
    }

    /// A copy of `testdata/home`.
    pub fn sample() -> Home {
        let (home, sample) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/home"));
        for file in files_in(&sample) {
            home.write(file.strip_prefix(&sample).unwrap(), fs::read(&file).unwrap());
        }
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path().join(relative)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aisessions"));
        command.args(arguments).current_dir(self.path()).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.path()).env("USERPROFILE", self.path()).env("TZ", "UTC").env("PATH", "/usr/bin:/bin");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn stdout(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout
    }

    /// A tool's reply, which must keep to the budget.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let text = self.stdout(&["call", tool, &arguments.to_string()]);
        assert!(text.len() <= 38_000 && text.lines().count() <= 1500, "{} bytes", text.len());
        serde_json::from_str(&text).unwrap()
    }

    /// Like `call`, with the memory that the process may ask for capped where the system can do that.
    #[track_caller]
    pub fn call_within_a_gigabyte(&self, tool: &str, arguments: Value) -> Value {
        if !cfg!(target_os = "linux") {
            return self.call(tool, arguments);
        }
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"ulimit -d 1000000 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_aisessions")]);
        let ran = Ran::of(command.args(["call", tool, &arguments.to_string()]).env_clear().env("HOME", self.path()));
        assert_eq!(ran.code, 0, "{ran:?}");
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// The message of a call that must fail.
    #[track_caller]
    pub fn error(&self, tool: &str, arguments: Value) -> String {
        let ran = self.run(&["call", tool, &arguments.to_string()]);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{ran:?}");
        ran.stderr
    }

    /// The whole of a list, by following `next`.
    #[track_caller]
    pub fn every(&self, tool: &str, list: &str, mut arguments: Value) -> Vec<Value> {
        let mut items = Vec::new();
        while !arguments.is_null() {
            let reply = self.call(tool, arguments.clone());
            items.extend(reply[list].as_array().unwrap().iter().cloned());
            assert_ne!(reply["next"], arguments);
            arguments = reply["next"].clone();
        }
        items
    }

    #[track_caller]
    pub fn hits(&self, query: &str) -> u64 {
        self.call("search_sessions", json!({"query": query}))["total_hits"].as_u64().unwrap()
    }

    /// A session's messages, each as `role: content`.
    #[track_caller]
    pub fn dialogue(&self, id: &str) -> Vec<String> {
        let line = |message: &Value| {
            let undone = if message["undone"] == true { " (undone)" } else { "" };
            format!("{}{undone}: {}", message["role"].as_str().unwrap(), message["content"].as_str().unwrap_or(""))
        };
        self.every("get_session", "messages", json!({"session_id": id})).iter().map(line).collect()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// The value at `pointer`, such as `/session/id`, in each item of a list.
pub fn each(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}
