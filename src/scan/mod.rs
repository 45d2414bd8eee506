//! Reading files fast and in bounded memory. Nothing here knows an agent.

mod ballast;
mod input;
mod job;
pub mod json;
mod lines;
mod needle;
pub mod parallel;
mod peek;
mod probe;
mod walk;

pub use ballast::Ballast;
pub use input::{Input, read_bytes, read_start, read_text};
pub use job::{Job, Problem};
pub use json::Json;
pub use lines::{Line, Lines, Verdict};
pub use needle::Needle;
pub use peek::Peek;
pub use probe::{Pair, is_plain};
pub use walk::{Entry, folders, walk};
