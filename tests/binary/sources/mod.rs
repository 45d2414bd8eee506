//! What each agent's records mean, in every generation of its files.

mod claude;
mod codex;
mod gemini;
pub mod opencode;
