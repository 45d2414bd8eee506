//! A small MCP client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Server {
    pub process: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Server {
    /// With no handshake yet.
    pub fn spawn(mut command: Command) -> Server {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Server { replies: BufReader::new(process.stdout.take().unwrap()), process, requests: 0 }
    }

    pub fn start(command: Command) -> Server {
        let mut server = Server::spawn(command);
        let client = json!({"name": "test", "version": "1"});
        server
            .request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}));
        server.send_line(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        server
    }

    pub fn send_line(&mut self, line: &str) {
        self.process.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send_line(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}).to_string());
        self.requests
    }

    /// The next line on stdout, which must be a JSON-RPC message.
    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let message: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    /// The whole response, with its `result` or `error`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    /// The reply in a call's one text block. `meta` is what a client adds to the call.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value, meta: Value) -> Value {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}));
        assert_ne!(response["result"]["isError"], true, "{response}");
        serde_json::from_str(response["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    pub fn tool_names(&mut self) -> Vec<Value> {
        super::each(&self.request("tools/list", json!({}))["result"]["tools"], "/name")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
