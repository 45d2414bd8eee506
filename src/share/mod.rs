//! Publishing a session at aisessions.dev. This is the only part that sends a transcript anywhere.

mod body;
mod redact;
mod service;
mod token;

pub use body::{Selection, Upload};
pub use service::{SERVICE_URL, Service};
pub use token::Token;
