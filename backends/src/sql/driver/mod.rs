//! The steps of running a query that are the same on every database.

pub mod explain;
#[cfg(any(feature = "mysql", feature = "postgres"))]
pub mod remote;
pub mod rows;

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use serde_json::Value;

use super::{Placeholder, Query};
use crate::paging::Pager;
use crate::{Argument, Caller, Error};

pub type Plan = crate::operation::Plan<Query>;

/// Why a transaction ended early, by the step that failed.
pub enum Abort<E> {
    /// The statement itself is at fault.
    Prepare(E),
    Execute(E),
    /// The only step after which a change may stand.
    Commit(E),
    /// The database did its part, and the rows are not a result.
    Rows(Error),
}

impl<E> Abort<E> {
    /// The database's error, or else what is wrong with the rows.
    pub fn error(&self) -> Result<&E, &Error> {
        match self {
            Self::Prepare(error) | Self::Execute(error) | Self::Commit(error) => Ok(error),
            Self::Rows(error) => Err(error),
        }
    }
}

/// One call of a query.
pub struct Call<'a> {
    pub query: &'a Plan,
    pub arguments: &'a [&'a dyn Argument],
    pager: Option<Pager<'a>>,
    #[cfg_attr(
        not(any(feature = "mysql", feature = "postgres")),
        expect(dead_code, reason = "SQLite blocks")
    )]
    is_committing: AtomicBool,
}

impl<'a> Call<'a> {
    pub fn new(
        query: &'a Plan,
        arguments: &'a [&'a dyn Argument],
        caller: &'a dyn Caller,
    ) -> Result<Self, Error> {
        let text = || query.statements().iter().map(|statement| statement.text.as_str()).collect();
        let pager = Pager::resume(query.returns.as_ref(), text, arguments, caller)?;
        Ok(Self { query, arguments, pager, is_committing: false.into() })
    }

    fn offset(&self) -> usize {
        self.pager.as_ref().and_then(|pager| pager.page.parse().ok()).unwrap_or(0)
    }

    /// The value to bind for `placeholder`.
    pub fn bound(&self, placeholder: Placeholder) -> Cow<'a, Value> {
        use Placeholder::{List, Member, Members, NullTest, Offset};
        let value = match placeholder {
            Offset => return Cow::Owned(self.offset().into()),
            Placeholder::Value(position, _)
            | List(position, _)
            | Member(position, _)
            | Members(position, _)
            | NullTest(position) => self.arguments[position].value(),
        };
        match placeholder {
            Member(..) if !value.is_array() => Cow::Owned(vec![value.into_owned()].into()),
            Members(..) if !value.is_array() => Cow::Owned(Value::Array(Vec::new())),
            _ => value,
        }
    }
}
