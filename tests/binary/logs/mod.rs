//! Applications' logs.

mod formats;
mod large;
mod queries;
mod secrets;
mod settings;
mod tail;

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Home, each};

/// 2025-03-01T10:00:00Z
const START: i64 = 1_740_823_200_000;

/// A home with one app, `shop`, that logs to `logs/shop.log`.
fn shop(log: impl AsRef<[u8]>) -> Home {
    let home = Home::new();
    home.write(".aisessions/settings.toml", "[[app]]\nname = 'shop'\npaths = ['~/logs/shop.log']\n");
    home.write("logs/shop.log", log);
    home
}

fn pino(second: i64, level: u8, message: &str) -> String {
    format!("{}\n", json!({"level": level, "time": START + second * 1000, "pid": 7, "msg": message}))
}

fn append(home: &Home, relative: &str, text: &str) {
    let mut file = std::fs::File::options().append(true).open(home.path().join(relative)).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn messages(reply: &Value) -> Vec<Value> {
    each(&reply["rows"], "/message")
}

#[track_caller]
fn found(home: &Home, arguments: Value) -> Vec<Value> {
    messages(&home.call("search_logs", arguments))
}
