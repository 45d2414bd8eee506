//! One server's entry in a host's config, with the proxy and without.
//!
//! What the proxy's arguments don't tell of the original entry is kept among them as `--was KEY` or `--was KEY=VALUE`.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::Format;
use crate::model::path::last_part;

pub type Entry = Map<String, Value>;

const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
/// The host acts on these itself, and only for a server that it reaches by URL. The last few we would overwrite.
const OBSTACLES: [&str; 10] = [
    "oauth",
    "oauth_resource",
    "scopes",
    "auth",
    "authProviderType",
    "headersHelper",
    "bearer_token",
    "args",
    "env",
    "env_vars",
];
const HEADER_VARIABLE: &str = "AISESSIONS_HEADER_";

pub enum Change {
    Made,
    NotNeeded,
    Skipped(String),
}

pub struct Wrapper {
    pub program: String,
    /// Passed on where the proxy would not find it by itself.
    pub home: String,
    pub is_home_named: bool,
    pub enforce: bool,
    pub urls: bool,
}

impl Wrapper {
    pub fn wrap(&self, name: &str, entry: &mut Entry, format: Format) -> Change {
        if let Some(mut arguments) = proxy_arguments(entry) {
            if !self.enforce || arguments.iter().take_while(|word| *word != "--").any(|word| word == "--enforce") {
                return Change::NotNeeded;
            }
            arguments.insert(1, "--enforce".to_owned());
            entry.insert("args".to_owned(), json!(arguments));
            return Change::Made;
        }
        let mut arguments = vec![json!("proxy")];
        arguments.extend(self.enforce.then(|| json!("--enforce")));
        if self.is_home_named || entry.get("env").is_some_and(|env| env.get("HOME").is_some()) {
            arguments.extend([json!("--home"), json!(self.home)]);
        }
        arguments.extend([json!("--label"), json!(name)]);
        let own = match URL_KEYS.into_iter().find(|key| entry.contains_key(*key)) {
            _ if entry.contains_key("command") => of_command(entry),
            Some(_) if !self.urls => Err("it has a URL. --urls wraps it, which bypasses the host's OAuth".to_owned()),
            Some(key) => of_url(entry, key, format),
            None => Err("it has neither a command nor a URL".to_owned()),
        };
        own.map_or_else(Change::Skipped, |own| {
            entry.insert("command".to_owned(), json!(self.program));
            entry.insert("args".to_owned(), json!([arguments, own].concat()));
            Change::Made
        })
    }
}

fn of_command(entry: &Entry) -> Result<Vec<Value>, String> {
    let command = entry["command"].as_str().ok_or("its command is not a string")?;
    let own = entry.get("args").map(|list| list.as_array().ok_or("its args are not a list")).transpose()?;
    if own.is_none_or(Vec::is_empty) && command.contains(' ') && !Path::new(command).is_file() {
        return Err("its command has spaces in it. Move its arguments to args".to_owned());
    }
    let was = own.is_some_and(Vec::is_empty).then(|| [json!("--was"), json!("args")]);
    Ok(was
        .into_iter()
        .flatten()
        .chain([json!("--"), json!(command)])
        .chain(own.into_iter().flatten().cloned())
        .collect())
}

/// Headers travel by environment, since any user of the machine can read a process's arguments.
fn of_url(entry: &mut Entry, key: &str, format: Format) -> Result<Vec<Value>, String> {
    let url = entry[key].as_str().ok_or("its URL is not a string")?.to_owned();
    let kind = entry.get("type").and_then(Value::as_str).map(str::to_owned);
    if kind.as_ref().map_or(url.trim_end_matches('/').ends_with("/sse"), |it| !it.to_lowercase().contains("http")) {
        return Err("the proxy only speaks streamable HTTP".to_owned());
    }
    if let Some(obstacle) = OBSTACLES.iter().find(|key| entry.contains_key(**key)) {
        return Err(format!("it has `{obstacle}`, which the proxy cannot stand in for"));
    }
    let mut arguments = Vec::new();
    let mut add = |flag: &str, value: &str| arguments.extend([json!(flag), json!(value)]);
    entry.shift_remove(key);
    add("--url", &url);
    if key != URL_KEYS[0] {
        add("--was", key);
    }
    if let Some(kind) = kind {
        add("--was", &format!("type={kind}"));
        entry["type"] = json!("stdio");
    }
    let mut table = |key: &str| match entry.shift_remove(key) {
        Some(Value::Object(table)) => table,
        _ => Map::new(),
    };
    let (mut variables, mut inherited) = (Map::new(), Vec::new());
    for (place, (header, value)) in table(headers_key(format)).into_iter().enumerate() {
        let variable = format!("{HEADER_VARIABLE}{}", place + 1);
        add("--header-env", &format!("{header}={variable}"));
        variables.insert(variable, value);
    }
    for (header, variable) in table("env_http_headers") {
        add("--header-env", &format!("{header}={}", variable.as_str().unwrap_or_default()));
        inherited.push(variable);
    }
    if let Some(variable) = entry.shift_remove("bearer_token_env_var") {
        add("--bearer-env", variable.as_str().unwrap_or_default());
        inherited.push(variable);
    }
    entry.extend((!variables.is_empty()).then(|| ("env".to_owned(), json!(variables))));
    entry.extend((!inherited.is_empty()).then(|| ("env_vars".to_owned(), json!(inherited))));
    Ok(arguments)
}

pub fn unwrap(entry: &mut Entry, format: Format) -> Change {
    let Some(arguments) = proxy_arguments(entry) else { return Change::NotNeeded };
    let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    let flags = &arguments[..end];
    let was = values(flags, "--was");
    if let Some(command) = arguments.get(end + 1) {
        let own = entry["args"].as_array().map(|all| all[end + 2..].to_vec()).unwrap_or_default();
        entry["command"] = json!(command);
        if own.is_empty() && !was.contains(&"args") {
            entry.shift_remove("args");
        } else {
            entry["args"] = json!(own);
        }
        return Change::Made;
    }
    let Some(url) = values(flags, "--url").pop() else {
        return Change::Skipped("its proxy has neither a command nor a URL".to_owned());
    };
    entry.insert(URL_KEYS.into_iter().find(|key| was.contains(key)).unwrap_or(URL_KEYS[0]).to_owned(), json!(url));
    if let Some(kind) = entry.get_mut("type") {
        *kind = json!(was.iter().find_map(|it| it.strip_prefix("type=")).unwrap_or("http"));
    }
    restore_headers(entry, flags, format);
    entry.retain(|key, _| !["command", "args", "env", "env_vars"].contains(&key.as_str()));
    Change::Made
}

fn restore_headers(entry: &mut Entry, flags: &[String], format: Format) {
    let (variables, headers) = (entry.get("env").cloned().unwrap_or_default(), headers_key(format));
    let mut set = |table: &str, header: &str, value: Value| entry.entry(table).or_insert(json!({}))[header] = value;
    for (header, value) in values(flags, "--header").into_iter().filter_map(|it| it.split_once(':')) {
        set(headers, header.trim(), json!(value.trim()));
    }
    for (header, variable) in values(flags, "--header-env").into_iter().filter_map(|it| it.split_once('=')) {
        match (variables.get(variable), format) {
            (Some(value), _) => set(headers, header, value.clone()),
            (None, Format::Toml) => set("env_http_headers", header, json!(variable)),
            (None, Format::Json) => set(headers, header, json!(format!("${{{variable}}}"))),
        }
    }
    let Some(variable) = values(flags, "--bearer-env").pop() else { return };
    match (variables[variable].as_str(), format) {
        (Some(token), _) => set(headers, "Authorization", json!(format!("Bearer {token}"))),
        (None, Format::Json) => set(headers, "Authorization", json!(format!("Bearer ${{{variable}}}"))),
        (None, Format::Toml) => drop(entry.insert("bearer_token_env_var".to_owned(), json!(variable))),
    }
}

/// `None` unless the entry runs the proxy.
fn proxy_arguments(entry: &Entry) -> Option<Vec<String>> {
    let is_us = last_part(entry.get("command")?.as_str()?).starts_with("aisessions");
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let arguments: Vec<String> = entry.get("args")?.as_array()?.iter().map(word).collect();
    (is_us && arguments.first()? == "proxy").then_some(arguments)
}

/// Those of `--flag VALUE` and of `--flag=VALUE`.
fn values<'a>(words: &'a [String], flag: &str) -> Vec<&'a str> {
    let value = |(place, word): (usize, &'a String)| match word.strip_prefix(flag)? {
        "" => words.get(place + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    words.iter().enumerate().filter_map(value).collect()
}

fn headers_key(format: Format) -> &'static str {
    if format == Format::Toml { "http_headers" } else { "headers" }
}
