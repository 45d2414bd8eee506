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
    /// The number of the last task that was added on its own. Updates name a task by it.
    tasks: usize,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub text: String,
    pub status: String,
    id: String,
}

impl Plan {
    /// The name under which a call's result may follow its arguments.
    pub const RESULT: &str = "(result)";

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
                let number = |result: &str| result.split_once('#')?.1.split(' ').next()?.parse().ok();
                self.tasks = values(&[Plan::RESULT]).find_map(number).unwrap_or(self.tasks + 1);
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
            // A plan in prose has no states. Its steps are its numbered lines, or else its bullets.
            "ExitPlanMode" => {
                let lines = || values(&["plan"]).flat_map(str::lines);
                let is_number = |text: &str| text.trim_start_matches(['#', ' ']).parse::<u8>().is_ok();
                let mut items: Vec<_> = lines()
                    .filter_map(|line| line.split_once(". ").filter(|it| is_number(it.0)))
                    .map(|it| it.1)
                    .collect();
                if items.is_empty() {
                    items = lines().filter_map(|line| line.strip_prefix("- ").or(line.strip_prefix("* "))).collect();
                }
                self.steps = items.into_iter().map(|text| step((text, "proposed"))).collect();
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
