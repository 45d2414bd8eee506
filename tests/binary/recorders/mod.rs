//! The terminal recorder and the MCP proxy.

mod commands;
mod hooks;
mod http;
mod ledger;
mod proxy;
mod pty;
mod shell;
mod wrap;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::support::{Home, files_in};

fn call(id: impl Into<Value>, tool: &str) -> Value {
    let params = json!({"name": tool, "arguments": {"note": "argument-text"}});
    json!({"jsonrpc": "2.0", "id": id.into(), "method": "tools/call", "params": params})
}

fn result(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

fn lines(messages: &[Value]) -> Vec<u8> {
    messages.iter().flat_map(|message| format!("{message}\n").into_bytes()).collect()
}

fn feed(mut command: Command, input: Vec<u8>) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    child.wait_with_output().unwrap()
}

/// With `cat` for a server, a test writes both sides of the conversation.
fn converse(home: &Home, flags: &[&str], messages: &[Value]) -> Output {
    feed(home.command(&[&["proxy"], flags, &["--", "cat"]].concat()), lines(messages))
}

fn json_lines(text: impl AsRef<[u8]>) -> Vec<Value> {
    str::from_utf8(text.as_ref()).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn events(home: &Home) -> Value {
    json_lines(home.stdout(&["ledger", "show", "--json"])).into()
}

/// All that the recorders have written, which must be private.
fn stored(home: &Home) -> String {
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let read = |file: &std::path::PathBuf| {
        assert_eq!((mode(file), mode(file.parent().unwrap())), (0o600, 0o700), "{file:?}");
        std::fs::read_to_string(file).unwrap()
    };
    files_in(&home.path().join(".aisessions")).iter().map(read).collect()
}
