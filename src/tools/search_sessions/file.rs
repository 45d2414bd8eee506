//! The reply to a search for the sessions that touched a file.

use super::{Arguments, Match, Place, Reply, Searched};
use crate::catalog::{Catalog, Outline};
use crate::model::{Kind, Touch};
use crate::search::{Snippet, Touched, Toucher};
use crate::tools::{Session, room};

const PLACES_SHOWN: usize = 3;
const SNIPPET_BYTES: usize = 300;

pub fn reply((touchers, searched): (Vec<Toucher>, usize), arguments: &Arguments, catalog: &Catalog) -> Reply {
    let room = room(arguments, catalog.context);
    let (matches, next) =
        arguments.paging.page(&touchers, room, |batch| batch.iter().filter_map(|it| describe(it, catalog)).collect());
    Reply {
        matches,
        next: next.map(|paging| Arguments { paging, ..arguments.clone() }),
        total_sessions: touchers.len(),
        total_hits: touchers.iter().map(|toucher| toucher.items.len() as u64).sum(),
        searched: Searched { sessions: searched, kinds: vec![Kind::ToolInput], ..Searched::default() },
        ..Reply::default()
    }
}

fn describe(toucher: &Toucher, catalog: &Catalog) -> Option<Match> {
    let place = |touched: &Touched| {
        let text = catalog.context.scrub.line(&format!("{} {}", touched.tool, touched.path), SNIPPET_BYTES);
        let place =
            Place::new(toucher.transcript, Some(touched.seq), Kind::ToolInput, Snippet { text, ..Snippet::default() });
        Place { touch: Some(touched.touch), ..place }
    };
    let mut places = toucher.items.iter().take(PLACES_SHOWN).map(place);
    let best = places.next()?;
    let outline = Outline::read(toucher.transcript, &catalog.context.job).completed(&catalog.context.job);
    Some(Match {
        session: Session::new(&outline, catalog),
        score: if best.touch == Some(Touch::Changed) { 2.0 } else { 1.0 },
        best,
        hits: toucher.items.len() as u64,
        more: places.collect(),
    })
}
