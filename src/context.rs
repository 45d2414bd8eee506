//! What one call runs with. It is made afresh for each, so nothing outlives a call.

use std::sync::Arc;

use anyhow::Result;

use crate::model::Time;
use crate::scan::Job;
use crate::scrub::Scrub;
use crate::settings::Settings;
use crate::sources::Home;

/// Every client passes a reply of this many bytes to its model whole.
pub const REPLY_BUDGET: usize = 38_000;

pub struct Context {
    pub home: Home,
    pub settings: Settings,
    pub job: Arc<Job>,
    pub scrub: Scrub,
    pub caller: Caller,
    pub now: Time,
    /// The most bytes that a reply may take as JSON.
    pub budget: usize,
}

/// What came with the call that tells which session made it.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub session_id: Option<String>,
    /// The id under which the agent records this call.
    pub call_id: Option<String>,
    /// Texts that the agent's record of this call must hold. Empty when a person is asking.
    pub traces: Vec<String>,
}

impl Context {
    pub fn load(home: Home, job: Arc<Job>) -> Result<Context> {
        Ok(Context {
            settings: Settings::load(&home)?,
            home,
            job,
            scrub: Scrub::default(),
            caller: Caller::default(),
            now: Time::now(),
            budget: REPLY_BUDGET,
        })
    }
}
