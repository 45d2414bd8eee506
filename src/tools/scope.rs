//! The arguments that most tools share.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Parameter, Type};
use crate::catalog::Catalog;
use crate::context::Context;
use crate::model::Period;
use crate::output::json;

const DEFAULT_LIMIT: usize = 10;

/// Which sessions a question is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub source: Option<String>,
    pub project_path: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
}

/// Which part of a list is wanted.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Paging {
    pub limit: Option<i64>,
    pub offset: Option<usize>,
}

impl Scope {
    pub const SOURCE: Parameter = Parameter("source", Type::Text, "claude, codex, gemini or opencode. Default: all");
    pub const PERIOD: &[Parameter] = &[
        Parameter("since", Type::Text, "2d, 3h, yesterday, last month, a date"),
        Parameter("until", Type::Text, "Like since"),
    ];
    pub const INCLUDE_CURRENT: Parameter = Parameter("include_current", Type::Flag, "Include the calling session");
    pub const PARAMETERS: &[Parameter] = &[
        Scope::SOURCE,
        Parameter("project_path", Type::Text, "A folder (. is this project) or a project's name. Default: all"),
        Scope::PERIOD[0],
        Scope::PERIOD[1],
    ];

    pub fn period(&self, context: &Context) -> Result<Period> {
        Period::parse(self.since.as_deref(), self.until.as_deref(), context.now)
    }

    /// The transcripts that may be in scope. The period still has to be applied to what they hold.
    pub fn open<'a>(&self, context: &'a Context) -> Result<(Catalog<'a>, Period)> {
        let period = self.period(context)?;
        let mut catalog = Catalog::open(context, self.source.as_deref())?;
        catalog.narrow(self.project_path.as_deref(), period)?;
        Ok((catalog, period))
    }
}

impl Paging {
    pub const PARAMETERS: &[Parameter] =
        &[Parameter("limit", Type::Integer, "Default 10; -1 for as many as fit"), Parameter("offset", Type::Count, "")];

    pub fn offset(self) -> usize {
        self.offset.unwrap_or(0)
    }

    pub fn limit(self) -> usize {
        self.limit.filter(|limit| *limit != 0).map_or(DEFAULT_LIMIT, |limit| limit.try_into().unwrap_or(usize::MAX))
    }

    /// The page of `all` that fits in `room` bytes, and the paging that goes on from it. `describe` is given a few
    /// items at a time, so that little work is done for those that don't fit.
    pub fn page<T, R: Serialize>(
        self,
        all: &[T],
        room: usize,
        describe: impl Fn(&[T]) -> Vec<R>,
    ) -> (Vec<R>, Option<Paging>) {
        let rest = all.get(self.offset()..).unwrap_or_default();
        let mut page = Vec::new();
        for batch in rest[..rest.len().min(self.limit())].chunks(32) {
            let count = page.len() + batch.len();
            page.extend(describe(batch));
            json::fit(&mut page, room);
            if page.len() < count {
                break;
            }
        }
        let next = (page.len() < rest.len()).then(|| Paging { offset: Some(self.offset() + page.len()), ..self });
        (page, next)
    }
}
