//! `aisessions export`

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::{Args, ValueEnum};
use tempfile::NamedTempFile;

use super::console::{Console, note};
use super::flags::{IncludeFlag, ScopeFlags};
use crate::catalog::{self, Catalog};
use crate::context::Context;
use crate::model::{Kinds, Period, Reference};
use crate::output::{html, markdown};
use crate::tools::{Document, Scope, rows};

#[derive(Args)]
pub struct Command {
    /// A session's id, the start of one, or a ref
    #[arg(required_unless_present = "all", conflicts_with_all = ["all", "ScopeFlags"])]
    id: Option<String>,
    /// Every session that passes the filters, as jsonl
    #[arg(long)]
    all: bool,
    /// Default: by the file's name, or else md
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    include: IncludeFlag,
    #[command(flatten)]
    scope: ScopeFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Markdown
    #[value(alias = "markdown")]
    Md,
    /// One page that works offline
    #[value(alias = "htm")]
    Html,
    /// A row for each message
    #[value(alias = "ndjson")]
    Jsonl,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let (context, output) = (&console.context, self.output.filter(|path| path != Path::new("-")));
        let by_name = || Format::from_str(output.as_ref()?.extension()?.to_str()?, true).ok();
        let format =
            self.format.or_else(by_name).unwrap_or(if self.all || console.json { Format::Jsonl } else { Format::Md });
        ensure!(!self.all || format == Format::Jsonl, "--all needs --format jsonl: the others hold one session");
        let (catalog, period) = match &self.id {
            Some(id) => (catalog_of(id, context)?, Period::default()),
            None => Scope::from(self.scope).open(context)?,
        };
        let export = |out: &mut dyn Write| write(out, format, &catalog, self.include.kinds(), period);
        match output {
            Some(path) => {
                replace(&path, context, export).with_context(|| format!("{} was not written", path.display()))?;
                console.warn();
                Ok(())
            }
            None => console.print(export),
        }
    }
}

/// Saves a page in the current folder, under a name that nothing has yet, and gives that name.
pub fn save_page(id: &str, console: &Console) -> Result<String> {
    let catalog = catalog_of(id, &console.context)?;
    let reference = catalog.short_reference(&catalog.transcripts[0]).to_string();
    let stem = reference.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let names = (1..).map(|copy| if copy == 1 { format!("{stem}.html") } else { format!("{stem}-{copy}.html") });
    let name = names.into_iter().find(|name| Path::new(name).symlink_metadata().is_err()).unwrap_or_default();
    let export = |out: &mut dyn Write| write(out, Format::Html, &catalog, Kinds::NONE, Period::default());
    replace(Path::new(&name), &console.context, export).with_context(|| format!("{name} was not written"))?;
    Ok(name)
}

/// It holds that session alone.
pub fn catalog_of<'a>(id: &str, context: &'a Context) -> Result<Catalog<'a>> {
    let reference = Reference::parse(id);
    let mut catalog = Catalog::open_for(context, reference, None)?;
    catalog.keep_only(reference)?;
    Ok(catalog)
}

fn write(out: &mut dyn Write, format: Format, catalog: &Catalog, include: Kinds, period: Period) -> Result<()> {
    let write_page = match format {
        Format::Md => markdown::write,
        Format::Html => html::write,
        Format::Jsonl => {
            if rows::write(out, catalog, include, period)? == 0 {
                note("No messages. Try fewer filters; `aisessions doctor` shows where it looked.");
            }
            return Ok(());
        }
    };
    let document = Document::read(&catalog.transcripts[0], catalog, include, None);
    Ok(write_page(out, &document.session, &document.entries(0..usize::MAX))?)
}

/// The file appears whole or not at all, and only its owner can read it.
fn replace(path: &Path, context: &Context, export: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        export(&mut out)?;
        anyhow::Ok(out.flush()?)
    };
    // A pipe or a device cannot be replaced.
    if path.exists() && !path.is_file() {
        return fill(&File::create(path)?);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().context("it is not a file")?.canonicalize().context("its folder cannot be found")?;
    ensure!(!(target.exists() && catalog::is_in_a_store(context, &target)), "it is one of an agent's own files");
    let draft = NamedTempFile::new_in(folder)?;
    fill(draft.as_file())?;
    draft.persist(target)?;
    Ok(())
}
