//! Finding the tool calls that changed or read one file, however each agent spelled its path.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{AnyTerm, anchors};
use crate::catalog::{self, Catalog, Gathered, drop_repeats};
use crate::model::{Body, Kinds, Message, Origin, Period, Seq, Time, Touch, path};
use crate::scan::{Job, parallel};
use crate::sources::{Span, Transcript, Want};

pub struct FileQuery {
    /// Normalized. Each is the file.
    paths: Vec<String>,
    /// For a relative path that names no one place, any path that ends so is the file.
    ending: Option<String>,
    name: AnyTerm,
}

/// Changes come first, then the latest.
pub type Toucher<'a> = Gathered<'a, Touched>;

pub struct Touched {
    pub seq: Seq,
    pub touch: Touch,
    pub tool: String,
    pub path: String,
    call_id: String,
    time: Option<Time>,
    key: u64,
    origin: Origin,
}

impl FileQuery {
    /// A relative path starts from the catalog's project, or else from the current folder if the file is there.
    pub fn new(asked: &str, catalog: &Catalog) -> Result<FileQuery> {
        let asked = asked.trim();
        let here = catalog::absolute(asked, catalog.context)?;
        let full = match &catalog.project {
            _ if asked.starts_with('~') => Some(here),
            Some(project) => Some(path::resolve(project, asked)),
            None if path::is_absolute(asked) || asked.starts_with("./") || asked.starts_with("../") => Some(here),
            None => Some(here).filter(|here| Path::new(here).exists()),
        };
        let real = full.iter().filter_map(|full| Some(Path::new(full).canonicalize().ok()?.to_str()?.to_owned()));
        let mut paths: Vec<String> = real.chain(full.clone()).map(|spelling| path::normalize(&spelling)).collect();
        paths.extend(paths.first().and_then(|file| in_checkout(file)));
        let ending = full.is_none().then(|| format!("/{}", path::normalize(asked)));
        let names: Vec<String> = paths.iter().chain(&ending).map(|it| path::last_part(it).to_owned()).collect();
        ensure!(names.iter().all(|name| !name.is_empty()), "`file` must name a file, not {asked:?}");
        Ok(FileQuery { paths, ending, name: AnyTerm::new([anchors::of_any(&names)].iter())? })
    }

    /// Sessions that changed the file come first, then the latest. Also gives the number of sessions searched.
    pub fn run<'t>(&self, transcripts: &'t [Transcript], period: Period, job: &Job) -> (Vec<Toucher<'t>>, usize) {
        let mut sessions = parallel::filter_map(transcripts, job, |transcript| self.read(transcript, period, job));
        let searched = sessions.len();
        drop_repeats(&mut sessions, |touched| (touched.key, touched.origin));
        for session in &mut sessions {
            session.items.sort_by_key(|touched| (touched.touch, Reverse(touched.seq)));
        }
        sessions.retain(|session| !session.items.is_empty());
        sessions.sort_by_key(|session| (session.items[0].touch, Reverse(session.items[0].time)));
        (sessions, searched)
    }

    fn read<'t>(&self, transcript: &'t Transcript, period: Period, job: &Job) -> Option<Toucher<'t>> {
        let mut touches = Vec::new();
        let mut note = |message: &Message| {
            let Body::Call(call) = message.body else { return };
            let Some(touch) = call.touch().filter(|_| period.contains(message.time)) else { return };
            touches.extend(call.paths.iter().map(|spelling| Touched {
                seq: message.seq,
                touch,
                tool: call.name.to_owned(),
                path: path::resolve(call.folder.unwrap_or_default(), spelling),
                call_id: call.id.to_owned(),
                time: message.time,
                key: message.key(),
                origin: message.identity.origin,
            }));
        };
        let want = Want { prefilter: Some(&self.name), may_skim: true, ..Want::new(Kinds::TOOL_INPUT, Span::Whole) };
        let facts = transcript.read(want, &mut note, job);
        touches.retain_mut(|touched| {
            touched.path = path::resolve(facts.project.as_deref().unwrap_or_default(), &touched.path);
            self.is_file(&touched.path, transcript.host.is_none())
        });
        touches.dedup_by_key(|touched| touched.seq);
        drop_failed(&mut touches, transcript, job);
        facts.is_session().then_some(Toucher { transcript, facts, items: touches })
    }

    /// A file in a git worktree is the repository's file too.
    fn is_file(&self, touched: &str, is_local: bool) -> bool {
        let has_name = || self.paths.iter().any(|it| path::last_part(it) == path::last_part(touched));
        // A session on a Windows drive has its paths in lower case.
        self.ending.as_ref().is_some_and(|ending| {
            let touched = format!("/{touched}");
            touched.ends_with(ending)
                || (touched.as_bytes().get(2) == Some(&b':') && touched.ends_with(&ending.to_lowercase()))
        }) || self.paths.iter().any(|it| it == touched)
            || (is_local && has_name() && in_checkout(touched).is_some_and(|it| self.paths.contains(&it)))
    }
}

/// The same file in the repository's main checkout.
fn in_checkout(file: &str) -> Option<String> {
    let (folder, name) = file.rsplit_once('/')?;
    let inside = folder.split_once("/.claude/worktrees/").and_then(|(_, rest)| rest.split_once('/'));
    Some(path::normalize(&format!("{}/{}/{name}", catalog::repository_of(folder), inside.map_or("", |it| it.1))))
}

/// An edit that was refused, or did not apply, touched nothing.
fn drop_failed(touches: &mut Vec<Touched>, transcript: &Transcript, job: &Job) {
    let Some(first) = touches.first().map(|touched| touched.seq) else { return };
    let ids: Vec<String> = touches.iter().map(|touched| touched.call_id.clone()).collect();
    let with_id = AnyTerm::new([anchors::of_any(&ids)].iter()).ok();
    let want =
        Want { prefilter: with_id.as_ref().map(|it| it as _), ..Want::new(Kinds::TOOL_OUTPUT, Span::From(first)) };
    let mut note = |message: &Message| {
        if let Body::Output { call_id, failed: true, .. } = message.body {
            touches.retain(|touched| touched.call_id != call_id || call_id.is_empty());
        }
    };
    transcript.read(want, &mut note, job);
}
