//! What every agent's history has in common. Nothing here knows a file or a JSON layout.

mod call;
mod message;
pub mod path;
mod reference;
mod session;
mod text;
pub mod time;

pub use call::{Call, Effect, Field, Touch};
pub use message::{Body, IMAGE, Identity, Kind, Kinds, Message, Origin, Seq, Usage, fingerprint};
pub use reference::Reference;
pub use session::Facts;
pub use text::{is_in, join};
pub use time::{Period, Time};
