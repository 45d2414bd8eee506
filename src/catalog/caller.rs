//! Recognising the session that is making this call, which would otherwise answer its own question.

use super::{Catalog, opening};
use crate::context::Caller;
use crate::model::{Body, Kinds, Message, Time};
use crate::scan::{Job, parallel};
use crate::sources::{Span, Transcript, Want};

/// An agent records a call just before making it, but the user may take a while to allow it.
const RECENT: i64 = 10 * Time::MINUTE;
const ENDING_BYTES: u64 = 256 << 10;

impl Catalog<'_> {
    /// Drops the calling session and gives its id. For a subagent, the session that it works for goes too.
    pub fn drop_caller(&mut self) -> Option<String> {
        let caller = self.caller()?;
        let (source, id, parent) =
            (caller.source.name, caller.id.clone(), opening(caller, &self.context.job).parent_id);
        self.transcripts.retain(|it| {
            it.host.is_some() || it.source.name != source || (it.id != id && Some(&it.id) != parent.as_ref())
        });
        Some(parent.unwrap_or(id))
    }

    /// `None` if there is any doubt.
    fn caller(&self) -> Option<&Transcript> {
        let (caller, job) = (&self.context.caller, &self.context.job);
        let matching = |is_match: &dyn Fn(&Transcript) -> bool| -> Vec<&Transcript> {
            let local: Vec<_> = self.transcripts.iter().filter(|it| it.host.is_none() && is_match(it)).collect();
            self.members_among(&local).into_iter().map(|(place, _)| local[place]).collect()
        };
        if caller.call_id.is_some() || (caller.session_id.is_none() && !caller.traces.is_empty()) {
            let recent = matching(&|it| it.modified >= self.context.now.plus(-RECENT));
            if let [only] = parallel::filter_map(&recent, job, |&it| awaits_answer(it, caller, job).then_some(it))[..] {
                return Some(only);
            }
        }
        matching(&|it| Some(&it.id) == caller.session_id.as_ref()).first().copied()
    }
}

/// Whether the transcript ends with this very call, still unanswered.
fn awaits_answer(transcript: &Transcript, caller: &Caller, job: &Job) -> bool {
    let mut open = Vec::new();
    let mut watch = |message: &Message| match message.body {
        Body::Call(call) => {
            let has_traces = || {
                let text = format!("{}\n{}", call.name, call.whole());
                caller.traces.iter().all(|trace| text.contains(trace))
            };
            if caller.call_id.as_ref().map_or_else(has_traces, |id| id == call.id) {
                open.push(call.id.to_owned());
            }
        }
        Body::Output { call_id, .. } => open.retain(|id| id != call_id),
        Body::Prompt(_) => open.clear(),
        _ => {}
    };
    let kinds = Kinds::USER | Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT;
    transcript.read(Want::new(kinds, Span::Ending(ENDING_BYTES)), &mut watch, job);
    !open.is_empty()
}
