//! Tests of the real binary, each in a home folder of its own.

mod browse;
mod cli;
mod faults;
mod files;
mod handoff;
mod mcp;
mod memories;
mod pages;
mod projects;
mod properties;
mod search;
mod secrets;
mod settings;
mod setup;
mod sources;
mod stats;
mod export;
mod install;
mod resume;
mod service;
mod support;
mod terminal;
mod upload;
