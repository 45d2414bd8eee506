//! Reading one session for a search: which of its messages count, and as what text.

use std::borrow::Cow;

use super::lookups::Lookups;
use super::tally::{self, Tallier, Tally};
use super::{Scan, Search};
use crate::catalog::{Gathered, Outline};
use crate::model::{self, Body, Facts, Identity, Kind, Kinds, Message};
use crate::scan::Job;
use crate::scrub::Scrub;
use crate::sources::{Prefilter, Span, Transcript, Want};

/// The tallies of one message are next to each other, and those of the title come last.
pub type Scanned<'a> = Gathered<'a, Tally>;

/// `None` for a transcript that is no session.
pub fn read<'t>(transcript: &'t Transcript, scan: &Scan, prefilter: &dyn Prefilter) -> Option<Scanned<'t>> {
    let mut kinds = scan.conversation_kinds();
    if scan.search.thorough || scan.any_reaches_output() {
        kinds = kinds | Kinds::TOOL_OUTPUT | Kinds::TOOL_INPUT | Kinds::USER;
    }
    let want = Want {
        prefilter: Some(prefilter),
        may_skim: scan.is_worth_skimming(transcript),
        thorough: scan.search.thorough,
        ..Want::new(kinds, Span::Whole)
    };
    let scanned = read_once(transcript, scan, want)?;
    // A session that matches has to be weighed whole.
    if scanned.facts.skimmed && !scanned.items.is_empty() {
        return read_once(transcript, scan, Want { may_skim: false, ..want });
    }
    Some(scanned)
}

/// What a search sees of a message. Of a call, that is the values of its arguments.
pub fn searchable<'a>(body: &Body<'a>, scrub: Scrub) -> Cow<'a, str> {
    let Body::Call(call) = *body else { return body.text().into() };
    match scrub.arguments(call) {
        Cow::Borrowed(call) => model::join(call.fields.iter().map(|field| &*field.value)),
        Cow::Owned(call) => model::join(call.fields.into_iter().map(|field| field.value)),
    }
}

fn read_once<'t>(transcript: &'t Transcript, scan: &Scan, want: Want) -> Option<Scanned<'t>> {
    let (search, mut lookups) = (scan.search, Lookups::default());
    let (facts, mut tallies) = tally::gather(scan, |foreman| {
        let mut count = |message: &Message| {
            let (kind, is_repeat) = (message.body.kind(), matches!(message.body, Body::Call(call) if call.nested));
            if !lookups.includes(message)
                && !is_repeat
                && search.period.contains(message.time)
                && (0..search.query.terms.len()).any(|term| scan.looks_for(term, kind))
            {
                foreman.count(message, kind, &searchable(&message.body, search.scrub));
            }
        };
        transcript.read(want, &mut count, scan.job)
    });
    if !facts.is_session() {
        return None;
    }
    tallies.extend(title_tallies(&facts, transcript, scan));
    tallies.shrink_to_fit();
    Some(Scanned { transcript, facts, items: tallies })
}

fn title_tallies(facts: &Facts, transcript: &Transcript, scan: &Scan) -> Vec<Tally> {
    let mut tallier = Tallier::new(scan);
    if let Some(title) = &facts.title
        && scan.conversation_kinds().has(Kind::Title)
        && is_title_in_period(title, facts, transcript, scan.search, scan.job)
    {
        let (time, identity) = (facts.started, Identity::ORIGINAL);
        tallier.count(&Message { seq: 0, position: 0, time, identity, body: Body::Reply(title) }, Kind::Title, title);
    }
    tallier.tallies
}

/// A title stands for its whole session. Finding the session's end costs a read, so only a match asks for it.
fn is_title_in_period(title: &str, facts: &Facts, transcript: &Transcript, search: &Search, job: &Job) -> bool {
    search.period.contains(facts.started)
        || (search.query.strength(title, search.scrub).is_some()
            && Outline::read(transcript, job).overlaps(search.period))
}
