//! `aisessions logs add` and `remove`, which edit the settings.

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use crate::cli::console::{Console, note};
use crate::config_file;
use crate::logs::{App, files};
use crate::output::text;
use crate::settings;

#[derive(Args)]
pub struct Add {
    /// What to call the app. Paths are added to an app that exists
    name: String,
    /// Files, folders of *.log, or globs. Quote a glob, so that it finds later files too
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// Such as production. An app may be added once for each
    #[arg(long, visible_alias = "env", value_name = "NAME")]
    environment: Option<String>,
}

#[derive(Args)]
pub struct Remove {
    name: String,
    /// Only this environment
    #[arg(long, visible_alias = "env", value_name = "NAME")]
    environment: Option<String>,
}

impl Add {
    pub fn run(self, console: &Console) -> Result<()> {
        let (home, job) = (&console.context.home, &console.context.job);
        let absolute = |path: &String| {
            let whole = std::path::absolute(home.expand(path.into()))?;
            anyhow::Ok(whole.to_str().context("the current folder's name is not UTF-8")?.to_owned())
        };
        let paths = self.paths.iter().map(absolute).collect::<Result<_>>()?;
        let app = App { name: self.name, paths, environment: self.environment };
        app.check()?;
        app.paths.iter().try_for_each(|glob| files::check_glob(glob, home))?;
        let settings = settings::path(home);
        config_file::edit_toml(&settings, |document| add(&app, tables(document)?))?;

        let found = files::open(&[&app], home, job);
        console.print(|out| {
            writeln!(out, "{} is in {}.", app.name, console.short_path(&settings.to_string_lossy()))?;
            for file in &found {
                let path = console.short_path(&console.context.scrub.line(&file.path.to_string_lossy(), 500));
                writeln!(out, "  {path}  {}, {}", file.format(), text::bytes(file.bytes))?;
            }
            Ok(())
        })?;
        if found.is_empty() {
            note("No file with anything in it matches yet.");
        }
        Ok(())
    }
}

impl Remove {
    pub fn run(self, console: &Console) -> Result<()> {
        let is_meant = |table: &Table| {
            text_of(table, "name") == Some(&self.name)
                && self.environment.as_deref().is_none_or(|it| text_of(table, "environment") == Some(it))
        };
        config_file::edit_toml(&settings::path(&console.context.home), |document| {
            let apps = tables(document)?;
            ensure!(apps.iter().any(is_meant), "there is no such app. `aisessions logs apps` lists them");
            apps.retain(|table| !is_meant(table));
            Ok(())
        })?;
        console.print(|out| Ok(writeln!(out, "Removed {}.", self.name)?))
    }
}

fn add(app: &App, tables: &mut ArrayOfTables) -> Result<()> {
    let is_same = |table: &Table| {
        text_of(table, "name") == Some(&app.name) && text_of(table, "environment") == app.environment.as_deref()
    };
    if !tables.iter().any(is_same) {
        let mut table = Table::from_iter([("name", value(&app.name)), ("paths", value(Array::new()))]);
        table.extend(app.environment.iter().map(|environment| ("environment", value(environment))));
        tables.push(table);
    }
    let paths = tables.iter_mut().find(|table| is_same(table)).and_then(|table| table.get_mut("paths")?.as_array_mut());
    let paths = paths.context("the app's `paths` is not a list")?;
    for path in &app.paths {
        if !paths.iter().any(|known| known.as_str() == Some(path)) {
            paths.push(path);
        }
    }
    Ok(())
}

fn tables(document: &mut DocumentMut) -> Result<&mut ArrayOfTables> {
    let apps = document.entry("app").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    apps.as_array_of_tables_mut().context("its apps are not written as [[app]] tables")
}

fn text_of<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}
