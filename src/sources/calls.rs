//! The agents' built-in tools: which names run commands, and which read or change files.

use memchr::memchr;

use crate::model::{Call, Effect, Field};
use crate::scan::Json;

const PATH_FIELDS: [&str; 6] = ["file_path", "filePath", "absolute_path", "notebook_path", "path", "paths"];
const FOLDER_FIELDS: [&str; 4] = ["workdir", "working_directory", "dir_path", "directory"];
const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub fn call<'a>(id: &'a str, name: &'a str, arguments: Json<'a>) -> Call<'a> {
    let effect = effect_of(name);
    let mut call = Call { id, name, effect, fields: Vec::new(), paths: Vec::new(), folder: None, nested: false };
    let mut add = |name: &'a str, value: Json<'a>| {
        let text = value.str();
        if matches!(effect, Effect::Read | Effect::Change) && PATH_FIELDS.contains(&name) && !text.is_empty() {
            call.paths.push(text);
        } else if effect == Effect::Shell && FOLDER_FIELDS.contains(&name) {
            call.folder = value.text();
        } else if is_patch(effect, text) {
            let headed = |line: &'a str| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header));
            call.paths.extend(text.lines().filter_map(headed).map(str::trim));
        }
        call.fields.extend(value.scalar().map(|value| Field { name, value }));
    };
    arguments.leaves("", &mut add);
    if arguments.get("command").is_array() && effect == Effect::Shell {
        call.fields.retain(|field| field.name != "command");
        call.fields.insert(0, Field { name: "command", value: command_line(arguments.get("command")).into() });
    }
    call
}

/// A command given as a list of arguments, without the shell that only wraps it.
pub fn command_line(arguments: Json) -> String {
    match &arguments.one_or_many().map(Json::str).collect::<Vec<_>>()[..] {
        [_, "-c" | "-lc" | "-Command", script] => (*script).to_owned(),
        words => words.join(" "),
    }
}

/// Older Codex models apply a patch through the shell.
fn is_patch(effect: Effect, text: &str) -> bool {
    match effect {
        Effect::Change => text.trim_start().starts_with("*** Begin Patch"),
        Effect::Shell => {
            let first_line = &text[..memchr(b'\n', text.as_bytes()).unwrap_or(text.len())];
            text.starts_with("*** Begin Patch") || first_line.contains("apply_patch")
        }
        _ => false,
    }
}

fn effect_of(name: &str) -> Effect {
    match name {
        "Bash" | "PowerShell" | "bash" | "shell" | "shell_command" | "local_shell" | "exec_command"
        | "run_shell_command" => Effect::Shell,
        "write_stdin" => Effect::Wait,
        "exec" | "execute" => Effect::Script,
        "Read" | "NotebookRead" | "read" | "read_file" | "read_many_files" | "view_image" => Effect::Read,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" | "write" | "edit" | "multiedit" | "patch" | "apply_patch"
        | "write_file" | "replace" => Effect::Change,
        "TodoWrite" | "ExitPlanMode" | "TaskCreate" | "TaskUpdate" | "update_plan" | "write_todos" | "todowrite" => {
            Effect::Plan
        }
        _ => Effect::Other,
    }
}
