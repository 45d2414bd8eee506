//! Checking every chain against the key, its tip, and a head that was kept elsewhere.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ed25519_dalek::VerifyingKey;
use rayon::prelude::*;

use super::{Head, Tip, chain_path, seal, tip_path};
use crate::scan::{self, Job, Lines};
use crate::sources::{Home, mcp};

#[derive(Default)]
pub struct Report {
    /// The first fault in each chain that has one, with its place.
    pub faults: Vec<String>,
    /// Of the sound chains.
    pub head: Head,
    /// The calls that a proxy says it could not write down.
    pub lost: u64,
    pub public_key: Option<String>,
}

pub fn verify(home: &Home, kept: &Head) -> Result<Report> {
    let folder = mcp::folder(home);
    let mut runs: BTreeSet<String> = kept.0.keys().cloned().collect();
    match std::fs::read_dir(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        entries => {
            for entry in entries.with_context(|| format!("{} cannot be read", folder.display()))? {
                let name = entry?.file_name().to_string_lossy().into_owned();
                runs.extend(name.strip_suffix(".jsonl").or(name.strip_suffix(".tip")).map(str::to_owned));
            }
        }
    }
    if runs.is_empty() {
        return Ok(Report::default());
    }
    let key = seal::load_key(home)?.verifying_key();
    let results: Vec<_> = runs.par_iter().map(|run| (run, check(&folder, run, &key, kept.0.get(run)))).collect();
    let mut report = Report { public_key: Some(hex::encode(key.as_bytes())), ..Report::default() };
    for (run, result) in results {
        match result {
            Ok((tip, lost)) => {
                report.head.0.extend((tip.events > 0).then(|| (run.clone(), tip)));
                report.lost += lost;
            }
            Err(fault) => report.faults.push(format!("{}: {fault:#}", chain_path(&folder, run).display())),
        }
    }
    Ok(report)
}

/// Gives the chain's end, and the calls lost along it.
fn check(folder: &Path, run: &str, key: &VerifyingKey, kept: Option<&Tip>) -> Result<(Tip, u64)> {
    // A running proxy writes a line and then its tip, so they are read in the other order. A read can meet a write.
    let tip = read_tip(folder, run, key).or_else(|_| read_tip(folder, run, key));
    let promises: Vec<_> = tip.iter().map(|tip| (tip, "its tip")).chain(kept.map(|tip| (tip, "the head"))).collect();
    let (path, job) = (chain_path(folder, run), Job::default());
    let (mut end, mut lost) = (Tip::default(), 0);
    let mut lines = path.exists().then(|| Lines::open(&path, &job)).transpose()?;
    while let Some(lines) = &mut lines
        && let Some(line) = lines.next_line()?
    {
        let number = end.events + 1;
        let Some(record) = seal::open(line.bytes, key) else {
            // A crash, or a write that is under way.
            if !line.terminated && promises.iter().all(|(tip, _)| tip.events < number) {
                break;
            }
            bail!("line {number} was edited, or not signed with this key");
        };
        let hash = seal::hash(line.bytes);
        ensure!(record["run"] == run, "line {number} belongs to another run");
        let found = record["n"].as_u64().unwrap_or(0);
        if found != number {
            ensure!(found > number, "line {number} repeats event {found}");
            let was_moved = comes_later(lines, number, key)?;
            ensure!(
                !was_moved,
                "line {number} is out of order: it holds event {found}, and event {number} comes later"
            );
            bail!("{} removed before line {number}", events(number, found - 1));
        }
        ensure!(record["prev"] == end.hash, "line {number} does not follow from the line before it");
        if let Some((_, name)) = promises.iter().find(|(tip, _)| tip.events == number && tip.hash != hash) {
            bail!("line {number} is not the one that {name} names: the chain was rewritten up to there");
        }
        lost += record["lost_before"].as_u64().unwrap_or(0);
        end = Tip { events: number, hash };
    }
    if let Some((tip, name)) = promises.iter().find(|(tip, _)| tip.events > end.events) {
        bail!("{} removed from the end, as {name} shows", events(end.events + 1, tip.events));
    }
    // A proxy that could never write has made files with nothing in them.
    if end.events > 0 {
        tip?;
    }
    Ok((end, lost))
}

fn read_tip(folder: &Path, run: &str, key: &VerifyingKey) -> Result<Tip> {
    let line = scan::read_bytes(&tip_path(folder, run)).map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("its tip was removed, so its end may have been too"),
        _ => anyhow!("its tip cannot be read: {error}"),
    })?;
    let tip = seal::open(line.trim_ascii_end(), key).filter(|tip| tip["tip_of"] == run);
    Ok(serde_json::from_value(tip.context("its tip was edited")?)?)
}

fn comes_later(lines: &mut Lines, number: u64, key: &VerifyingKey) -> Result<bool> {
    while let Some(line) = lines.next_line()? {
        if seal::open(line.bytes, key).is_some_and(|record| record["n"] == number) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn events(first: u64, last: u64) -> String {
    if first == last { format!("event {first} was") } else { format!("events {first} to {last} were") }
}
