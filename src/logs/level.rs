//! The one scale that every logger's levels map to.

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Below every threshold.
    #[default]
    Unknown,
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

/// The first word of each row is the level's own name.
const NAMES: [(Level, &[&str]); 6] = [
    (Level::Info, &["info", "information", "informational", "notice", "inf", "http"]),
    (Level::Debug, &["debug", "dbg", "dbug", "fine"]),
    (Level::Warn, &["warn", "warning", "wrn"]),
    (Level::Error, &["error", "err", "eror", "severe", "exception"]),
    (Level::Trace, &["trace", "verbose", "trc", "vrb", "silly", "finer", "finest"]),
    (Level::Fatal, &["fatal", "critical", "crit", "alert", "emerg", "emergency", "panic", "dpanic", "ftl"]),
];

impl Level {
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(level, _)| *level == self).map_or("unknown", |(_, names)| names[0])
    }

    /// In any letter case.
    pub fn named(word: &[u8]) -> Option<Level> {
        let is_word = |name: &&str| name.as_bytes().eq_ignore_ascii_case(word);
        NAMES.iter().find(|(_, names)| names.iter().any(is_word)).map(|(level, _)| *level)
    }

    /// The value of a level field: a name, slog's `INFO+2`, or a number.
    pub(super) fn parse(value: &[u8]) -> Option<Level> {
        if value.first()?.is_ascii_digit() {
            return Level::numbered(str::from_utf8(value.strip_suffix(b".0").unwrap_or(value)).ok()?.parse().ok()?);
        }
        Level::named(value.split(|byte| matches!(byte, b'+' | b'-')).next()?)
    }

    /// The scales of syslog (0 to 7), pino and bunyan (10 to 60) and Monolog (100 to 600) do not overlap.
    pub(super) fn numbered(number: u32) -> Option<Level> {
        Some(match number {
            10..20 => Level::Trace,
            7 | 20..30 | 100..200 => Level::Debug,
            5 | 6 | 30..40 | 200..300 => Level::Info,
            4 | 40..50 | 300..400 => Level::Warn,
            3 | 50..60 | 400..500 => Level::Error,
            0..=2 | 60..100 | 500..=800 => Level::Fatal,
            _ => return None,
        })
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
