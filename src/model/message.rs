//! One thing that was said or done in a session.

use std::hash::{BuildHasher, Hash};
use std::ops::{BitAnd, BitOr};

use serde::{Deserialize, Serialize};

use super::{Call, Time};

/// A message's place in its session: increasing, stable as the session grows, with gaps.
pub type Seq = u64;

/// Stands in a message's text where a picture was.
pub const IMAGE: &str = "[image]";

/// Borrows from the record being decoded, so a reader copies only what it keeps.
pub struct Message<'a> {
    pub seq: Seq,
    /// About how many bytes of conversation come before it. Only a read of the whole session knows.
    pub position: u64,
    pub time: Option<Time>,
    pub identity: Identity,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    /// What the user typed, or a subagent's task.
    Prompt(&'a str),
    /// Typed, but not for the model: `/clear`, `!ls`.
    Command(&'a str),
    Reply(&'a str),
    /// What a compaction put in place of the earlier messages.
    Summary(&'a str),
    Thinking(&'a str),
    Call(&'a Call<'a>),
    /// `call_id` is empty when no call asked for the output.
    Output {
        call_id: &'a str,
        text: &'a str,
        failed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Title,
    User,
    Assistant,
    Thinking,
    ToolInput,
    ToolOutput,
}

/// What a record may hold, or what a reader wants: any of the [`Kind`]s, and token usage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

/// How to recognise a message that a fork repeats.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    /// From the agent's own id for the message. Where it has none, the text stands in.
    pub key: Option<u64>,
    pub origin: Origin,
}

/// Ordered by strength of claim on a message that several sessions hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Certainly first said in this session.
    Here,
    Unknown,
    /// Certainly inherited from another session.
    Copied,
}

/// Tokens of one model request. The four counts are disjoint, and `output` includes reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// A hash that is the same on every run.
pub fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Message<'_> {
    /// Equal for a message and its copies in forks.
    pub fn key(&self) -> u64 {
        self.identity.key.unwrap_or_else(|| match self.body {
            Body::Call(call) => fingerprint((call.id, call.name, call.fields.first().map(|field| &field.value))),
            Body::Output { call_id, text, .. } => fingerprint((call_id, text)),
            _ => fingerprint((self.body.kind() as u8, self.body.text())),
        })
    }
}

impl<'a> Body<'a> {
    pub fn kind(&self) -> Kind {
        match self {
            Body::Prompt(_) | Body::Command(_) => Kind::User,
            Body::Reply(_) | Body::Summary(_) => Kind::Assistant,
            Body::Thinking(_) => Kind::Thinking,
            Body::Call(_) => Kind::ToolInput,
            Body::Output { .. } => Kind::ToolOutput,
        }
    }

    /// Empty for a call, which has fields instead.
    pub fn text(&self) -> &'a str {
        match *self {
            Body::Prompt(text)
            | Body::Command(text)
            | Body::Reply(text)
            | Body::Summary(text)
            | Body::Thinking(text)
            | Body::Output { text, .. } => text,
            Body::Call(_) => "",
        }
    }
}

impl Kind {
    pub const NAMES: [&str; 6] = ["title", "user", "assistant", "thinking", "tool_input", "tool_output"];
    pub const ALL: [Kind; 6] =
        [Kind::Title, Kind::User, Kind::Assistant, Kind::Thinking, Kind::ToolInput, Kind::ToolOutput];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const USER: Kinds = Kinds::only(Kind::User);
    pub const ASSISTANT: Kinds = Kinds::only(Kind::Assistant);
    pub const THINKING: Kinds = Kinds::only(Kind::Thinking);
    pub const TOOL_INPUT: Kinds = Kinds::only(Kind::ToolInput);
    pub const TOOL_OUTPUT: Kinds = Kinds::only(Kind::ToolOutput);
    pub const USAGE: Kinds = Kinds(1 << 6);
    pub const MESSAGES: Kinds = Kinds((1 << 6) - 1);
    /// Everything but tool output, which is most of the bytes and little of the meaning.
    pub const CONVERSATION: Kinds = Kinds(Kinds::MESSAGES.0 & !Kinds::TOOL_OUTPUT.0);

    pub const fn only(kind: Kind) -> Kinds {
        Kinds(1 << kind as u8)
    }

    pub fn has(self, kind: Kind) -> bool {
        self.meets(Kinds::only(kind))
    }

    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Kinds {
        kinds.into_iter().map(Kinds::only).fold(Kinds::NONE, BitOr::bitor)
    }
}

impl Identity {
    pub const ORIGINAL: Identity = Identity { key: None, origin: Origin::Here };
}
