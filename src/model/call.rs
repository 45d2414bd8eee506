//! A tool call, in terms that hold for every agent.

use std::borrow::Cow;

#[derive(Clone)]
pub struct Call<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub effect: Effect,
    /// The arguments, flattened to their leaves in order.
    pub fields: Vec<Field<'a>>,
    /// The files that the call read or changed, as it spelled them.
    pub paths: Vec<&'a str>,
    /// Where relative paths start, if the agent recorded that for this call.
    pub folder: Option<&'a str>,
    /// Made by a script, whose own call already holds the same text.
    pub nested: bool,
}

#[derive(Clone)]
pub struct Field<'a> {
    /// Empty for an argument that is one bare text, such as a patch.
    pub name: &'a str,
    pub value: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Shell,
    /// Waits on a shell command that is still running.
    Wait,
    /// Code that calls other tools.
    Script,
    Read,
    Change,
    /// Writes the agent's to-do list.
    Plan,
    Other,
}

/// What a call did to its `paths`. A change ranks first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Touch {
    Changed,
    Read,
}

/// The argument that says most about a call, best first.
const TELLING_FIELDS: [&str; 11] =
    ["command", "cmd", "pattern", "query", "file_path", "filePath", "absolute_path", "path", "url", "description", ""];

impl Call<'_> {
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|field| field.name == name).map(|field| &*field.value)
    }

    /// A shell command only has paths when it applies a patch.
    pub fn touch(&self) -> Option<Touch> {
        (!self.paths.is_empty()).then_some(if self.effect == Effect::Read { Touch::Read } else { Touch::Changed })
    }

    /// What the call was about, uncut.
    pub fn gist(&self) -> Cow<'_, str> {
        if matches!(self.effect, Effect::Read | Effect::Change) && !self.paths.is_empty() {
            return self.paths.join(", ").into();
        }
        TELLING_FIELDS.iter().find_map(|name| self.field(name)).map_or_else(|| self.whole().into(), Cow::from)
    }

    /// Every argument, as `name: value` lines.
    pub fn whole(&self) -> String {
        let line = |field: &Field| match field.name {
            "" => field.value.to_string(),
            name => format!("{name}: {}", field.value),
        };
        self.fields.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
