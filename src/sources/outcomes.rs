//! Telling from undecoded JSON that a tool's result is a plain success, for a reader that has no use for those.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{Prefilter, codex};
use crate::model::Kinds;

/// Every sign from which a decoder concludes that a call failed, in a record that holds only output, and the
/// number that a new task is given.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let flags = r#"is_?[eE]rror\\*"\s*:\s*true|success\\*"\s*:\s*"?false|exit_code\\*"\s*:\s*[-1-9]"#;
    let words = format!("Exit code: [^0]|exited with code [^0]|Script failed|Task #|{}", codex::FAILURES.join("|"));
    RegexBuilder::new(&format!("{flags}|{words}")).unicode(false).build().expect("a valid pattern")
});

pub struct TellingOutput;

impl Prefilter for TellingOutput {
    fn passes(&self, kinds: Kinds, raw: &[u8]) -> bool {
        kinds != Kinds::TOOL_OUTPUT || SIGN.is_match(raw)
    }
}
