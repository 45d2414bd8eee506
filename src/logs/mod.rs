//! Queries over applications' own log files. Nothing here knows a session or a reply.
//!
//! `files` finds the files and cuts them into events, `formats` says what an event's text means, and `query` picks
//! events. A scan keeps only counts and places, and the few events that are shown are read again.

mod app;
mod echoes;
pub mod files;
mod formats;
mod level;
mod masking;
pub mod query;
mod record;

pub use app::App;
pub use level::Level;
pub use record::Record;
