//! Lists, searches and reads coding agents' sessions, straight from their files. ARCHITECTURE.md has the map.

pub mod browse;
pub mod catalog;
pub mod cli;
pub mod config_file;
pub mod context;
pub mod digest;
pub mod logs;
pub mod mcp;
pub mod model;
pub mod output;
pub mod pages;
pub mod programs;
pub mod record;
pub mod scan;
pub mod scrub;
pub mod search;
pub mod settings;
pub mod setup;
pub mod share;
pub mod sources;
pub mod stats;
pub mod terminal;
pub mod tools;
