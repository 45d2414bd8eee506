//! What a server's listing says about one tool.

use serde_json::Value;

use crate::record::ledger::Action;

#[derive(Clone, Default)]
pub struct Tool {
    pub action: Action,
    /// The arguments that are repeated in HTTP headers: the header's name, and the keys that lead to the argument.
    pub mirrored: Vec<(String, Vec<String>)>,
}

impl Tool {
    pub fn of(listed: &Value) -> Tool {
        let hint = |name: &str| listed["annotations"][name].as_bool();
        let action = match (hint("readOnlyHint"), hint("destructiveHint")) {
            (Some(true), _) => Action::Read,
            (_, Some(false)) => Action::Write,
            // The protocol takes a tool that writes to be destructive unless it says otherwise.
            (_, Some(true)) | (Some(false), None) => Action::Destructive,
            (None, None) => Action::Unknown,
        };
        let mut tool = Tool { action, mirrored: Vec::new() };
        tool.find_mirrored(&listed["inputSchema"], &[]);
        tool
    }

    fn find_mirrored(&mut self, schema: &Value, keys: &[String]) {
        self.mirrored.extend(schema["x-mcp-header"].as_str().map(|header| (header.to_owned(), keys.to_vec())));
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            self.find_mirrored(property, &[keys, std::slice::from_ref(key)].concat());
        }
    }
}
