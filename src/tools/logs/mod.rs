//! The questions about applications' logs. They are offered only to those who have named an app.

pub mod aggregate_logs;
pub mod get_context;
pub mod ingest_health;
pub mod list_apps;
pub mod recent_errors;
mod row;
pub mod search_logs;
mod selection;
pub mod tail_logs;

pub use row::Row;
pub use selection::{Filter, Selection};

use super::{Parameter, Type};
use crate::context::Context;

const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 500;
const LIMIT: Parameter = Parameter("limit", Type::Integer, "Default 100, at most 500");
const OFFSET: Parameter = Parameter("offset", Type::Count, "");
const OLDER_THAN: Parameter = Parameter("older_than", Type::Text, "An event_id, to page back from");

fn has_apps(context: &Context) -> bool {
    !context.settings.apps.is_empty()
}

/// A negative limit means as many as fit.
fn row_limit(limit: Option<i64>) -> usize {
    limit.filter(|limit| *limit != 0).map_or(DEFAULT_ROWS, |limit| limit.try_into().unwrap_or(MOST_ROWS).min(MOST_ROWS))
}
