//! Tests of the real binary, each in a home folder of its own.

mod browse;
mod cli;
mod export;
mod faults;
mod files;
mod handoff;
mod install;
mod logs;
mod mcp;
mod memories;
mod pages;
mod projects;
mod properties;
#[cfg(unix)]
mod recorders;
mod resume;
mod search;
mod secrets;
mod service;
mod settings;
mod setup;
mod shortcuts;
mod sources;
mod stats;
mod support;
mod terminal;
mod upload;
