//! The to-do list that an agent keeps through its tools.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Call, Effect};

const TEXT_FIELDS: [&str; 3] = ["content", "step", "description"];

/// A step as Codex writes it inside a script.
static SCRIPTED_STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"step"?\s*:\s*["'`](.*?)["'`]\s*,\s*"?status"?\s*:\s*["'`]([a-z_]+)"#).expect("a valid pattern")
});

#[derive(Default)]
pub struct Plan {
    steps: Vec<Step>,
    /// How many tasks have been added one by one. Each is known by its number.
    tasks: usize,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub text: String,
    pub status: String,
    id: String,
}

impl Plan {
    /// Whether `apply` may make anything of the call.
    pub fn heeds(call: &Call) -> bool {
        call.effect == Effect::Plan || (call.effect == Effect::Script && call.gist().contains("update_plan"))
    }

    /// Takes in a call that succeeded, as its name and its arguments' leaves.
    pub fn apply(&mut self, tool: &str, fields: &[(String, String)]) {
        let values = |names: &'static [&str]| {
            fields.iter().filter(move |(name, _)| names.contains(&name.as_str())).map(|(_, it)| it.as_str())
        };
        let step =
            |(text, status): (&str, &str)| Step { text: text.to_owned(), status: status.to_owned(), id: String::new() };
        match tool {
            "TaskCreate" => {
                self.tasks += 1;
                let task = values(&["subject"]).next().map(|text| step((text, "pending")));
                self.steps.retain(|step| !step.id.is_empty());
                self.steps.extend(task.map(|task| Step { id: self.tasks.to_string(), ..task }));
            }
            "TaskUpdate" => {
                let id = values(&["taskId"]).next().unwrap_or_default();
                for task in self.steps.iter_mut().filter(|task| task.id == id) {
                    values(&["status"]).for_each(|status| status.clone_into(&mut task.status));
                    values(&["subject"]).for_each(|text| text.clone_into(&mut task.text));
                }
            }
            // A plan in prose has no states, so only its numbered steps are kept.
            "ExitPlanMode" => {
                let numbered = |line| {
                    str::split_once(line, ". ")
                        .filter(|(number, _)| number.trim_start_matches(['#', ' ']).parse::<u8>().is_ok())
                };
                self.steps = values(&["plan"])
                    .flat_map(str::lines)
                    .filter_map(numbered)
                    .map(|(_, text)| step((text, "proposed")))
                    .collect();
            }
            "exec" | "execute" => {
                let last_call = fields.iter().filter_map(|(_, script)| script.rsplit_once("update_plan(")).next_back();
                if let Some((_, script)) = last_call {
                    self.steps = SCRIPTED_STEP.captures_iter(script).map(|it| step((&it[1], &it[2]))).collect();
                }
            }
            _ => self.steps = values(&TEXT_FIELDS).zip(values(&["status"])).map(step).collect(),
        }
    }

    pub fn open_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| !matches!(step.status.as_str(), "completed" | "cancelled" | "deleted"))
    }
}
