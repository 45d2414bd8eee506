//! Where agents keep their memory and instruction files.

use std::path::{Path, PathBuf};

use super::{Home, claude};
use crate::scan::{self, Job};

const DEPTH: usize = 4;

/// A file's name, or `folder/*.extension` for every such file below a folder.
type Pattern = &'static str;

/// The agents that read each, its own first.
const IN_PROJECT: [(Pattern, &[&str]); 12] = [
    ("CLAUDE.md", &["claude", "opencode"]),
    (".claude/CLAUDE.md", &["claude"]),
    ("CLAUDE.local.md", &["claude"]),
    (".claude/rules/*.md", &["claude"]),
    ("AGENTS.md", &["codex", "opencode"]),
    ("AGENTS.override.md", &["codex"]),
    ("GEMINI.md", &["gemini"]),
    ("CONTEXT.md", &["opencode"]),
    (".cursor/rules/*.mdc", &["cursor"]),
    (".cursorrules", &["cursor"]),
    (".kiro/steering/*.md", &["kiro"]),
    (".github/copilot-instructions.md", &["copilot"]),
];
const IN_ROOT: [(Pattern, &[&str]); 6] = [
    ("CLAUDE.md", &["claude"]),
    ("rules/*.md", &["claude"]),
    ("AGENTS.md", &["codex"]),
    ("AGENTS.override.md", &["codex"]),
    ("memories/*.md", &["codex"]),
    ("GEMINI.md", &["gemini"]),
];

pub struct Found {
    pub readers: &'static [&'static str],
    pub path: PathBuf,
    pub owner: Owner,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Owner {
    Everyone,
    Project(String),
    /// A project that none of the known ones is. Its sessions have usually been deleted.
    Forgotten,
}

pub fn in_project(project: &str, job: &Job) -> Vec<Found> {
    let owner = Owner::Project(project.to_owned());
    IN_PROJECT
        .iter()
        .flat_map(|(pattern, readers)| matching(Path::new(project), pattern, readers, &owner, job))
        .collect()
}

/// The global files under one of a source's roots, and those that it keeps there for each project.
pub fn in_root(source: &str, root: &Path, home: &Home, projects: &[&str], job: &Job) -> Vec<Found> {
    let own = IN_ROOT.iter().filter(|(_, readers)| readers[0] == source);
    let mut found: Vec<_> =
        own.flat_map(|(pattern, readers)| matching(root, pattern, readers, &Owner::Everyone, job)).collect();
    let mut add_per_project = |parent, readers, project_of: &dyn Fn(&Path) -> Option<String>| {
        for folder in scan::folders(&root.join::<&str>(parent), job).iter().filter(|it| it.join("memory").is_dir()) {
            let owner = project_of(folder).map_or(Owner::Forgotten, Owner::Project);
            found.extend(matching(folder, "memory/*.md", readers, &owner, job));
        }
    };
    match source {
        "claude" => add_per_project("projects", &["claude"], &|folder| {
            projects.iter().find(|project| folder.ends_with(claude::folder_name(project))).map(|it| (*it).to_owned())
        }),
        "gemini" => add_per_project("tmp", &["gemini"], &|folder| {
            Some(scan::read_text(&folder.join(".project_root")).ok()?.trim().to_owned())
        }),
        "opencode" => {
            let config = home.locate("XDG_CONFIG_HOME", ".config").join("opencode");
            found.extend(matching(&config, "AGENTS.md", &["opencode"], &Owner::Everyone, job));
        }
        _ => {}
    }
    found
}

fn matching(base: &Path, pattern: Pattern, readers: &'static [&'static str], owner: &Owner, job: &Job) -> Vec<Found> {
    let paths = match pattern.split_once("/*") {
        Some((folder, extension)) if base.join(folder).is_dir() => {
            scan::walk(&base.join(folder), DEPTH, job, |name| name.ends_with(extension))
                .into_iter()
                .map(|it| it.path)
                .collect()
        }
        Some(_) => Vec::new(),
        None => vec![base.join(pattern)],
    };
    let is_sound =
        |path: &PathBuf| path.is_file() && path.canonicalize().is_ok_and(|real| may_lead_to(&real, base, owner));
    paths.into_iter().filter(is_sound).map(|path| Found { readers, path, owner: owner.clone() }).collect()
}

/// The user's own links may lead to any Markdown file. A cloned repository can hold a link to any file on this
/// machine, so its links must lead to a file that is named as a memory, or to one of its own rules.
fn may_lead_to(real: &Path, base: &Path, owner: &Owner) -> bool {
    let is_markdown = real.extension().is_some_and(|extension| extension == "md" || extension == "mdc");
    let is_named = IN_PROJECT.iter().any(|(pattern, _)| real.file_name() == Path::new(pattern).file_name());
    is_named
        || (is_markdown && (*owner == Owner::Everyone || base.canonicalize().is_ok_and(|base| real.starts_with(base))))
}
