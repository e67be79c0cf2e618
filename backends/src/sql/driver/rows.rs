//! Gathers a query's rows as JSON, no more of them than the result can hold.

use catalogen_rules::raw;

use super::{Call, Plan};
use crate::paging::Pager;
use crate::shape::Origin;
use crate::sql::{Effect, ROWS_AROUND_A_PAGE};
use crate::{Error, Shape};

/// What a column holds that JSON cannot.
#[derive(Debug, thiserror::Error)]
pub enum Undecodable {
    #[error("the value {0}")]
    NotFinite(f64),
    #[error("text that is not UTF-8")]
    NotUtf8,
    #[cfg(any(feature = "mysql", feature = "postgres"))]
    #[error("a value of type `{0}`")]
    OfType(String),
}

pub struct Rows<'a> {
    call: &'a Call<'a>,
    query: &'a Plan,
    /// The index and the name of each column that `returns` uses. Others are never decoded.
    columns: Vec<(usize, String)>,
    rows: Vec<String>,
    bytes: usize,
}

impl<'a> Rows<'a> {
    pub fn new<'n>(
        call: &'a Call<'a>,
        names: impl Iterator<Item = &'n str>,
    ) -> Result<Self, Error> {
        let query = call.query;
        let is_used = |(_, name): &(usize, &str)| {
            query.returns.as_ref().is_some_and(|shape| shape.uses_column(name))
        };
        let columns: Vec<_> = names
            .enumerate()
            .filter(is_used)
            .map(|(index, name)| (index, name.to_owned()))
            .collect();
        if let Some((_, name)) = columns
            .iter()
            .find(|(index, name)| columns.iter().any(|other| other.0 < *index && other.1 == *name))
        {
            return Err(Error::Explained(format!(
                "This tool's query has two columns named `{name}`; it must rename one with `as`."
            )));
        }
        if query.returns.as_ref().is_some_and(|shape| !shape.has_record_rows())
            && columns.len() != 1
        {
            return Err(Error::Explained(
                "This tool returns plain values, so its query must have exactly one column."
                    .to_owned(),
            ));
        }
        Ok(Self { columns, ..Self::none(call) })
    }

    /// For a query that gave no row.
    pub fn none(call: &'a Call<'a>) -> Self {
        Self { call, query: call.query, columns: Vec::new(), rows: Vec::new(), bytes: 0 }
    }

    /// Whether another row could change the result. One beyond the cap shows that there are more.
    pub fn wants_more(&self) -> bool {
        self.query.returns.as_ref().is_some_and(|shape| match shape.is_list() {
            true => {
                let further = if self.call.pager.is_some() { ROWS_AROUND_A_PAGE } else { 1 };
                let is_small = self.bytes <= shape.caps.bytes.saturating_mul(16);
                self.rows.len() < shape.caps.rows.saturating_add(further)
                    && (is_small || self.rows.len() < further)
            }
            false => self.rows.len() < 2,
        })
    }

    /// `value` gives a column as JSON.
    pub fn push(
        &mut self,
        mut value: impl FnMut(usize) -> Result<String, Undecodable>,
    ) -> Result<(), Error> {
        let is_record = self.query.returns.as_ref().is_some_and(|shape| shape.has_record_rows());
        let mut row = String::with_capacity(self.rows.last().map_or(0, |last| last.len() + 16));
        row += if is_record { "{" } else { "" };
        for (index, name) in &self.columns {
            let json = value(*index).map_err(|held| {
                Error::Explained(format!(
                    "The column `{name}` holds {held}, which cannot be decoded; \
                     the query must cast it to text."
                ))
            })?;
            if is_record {
                raw::push_key(&mut row, name);
            }
            row += &json;
        }
        row += if is_record { "}" } else { "" };
        // A later page starts with a row that was shown already.
        let is_repeated = self.rows.is_empty()
            && self.call.pager.as_ref().is_some_and(|pager| !pager.page.is_empty());
        self.bytes += if is_repeated { 0 } else { row.len() };
        self.rows.push(row);
        Ok(())
    }

    fn page(&self, pager: &Pager<'_>, shape: &Shape, origin: Origin<'_>) -> Result<String, Error> {
        let rows = Vec::from_iter(self.rows.iter().map(String::as_str));
        let portion = pager.take(shape, &rows, origin)?;
        let has_more = portion.end < rows.len() || !self.wants_more();
        let last_shown = (self.call.offset() + portion.end).saturating_sub(1).to_string();
        Ok(pager.finish(portion, has_more.then_some((&last_shown, 1))))
    }

    /// `changed` counts the rows that each statement touched. Half a transfer is worse than none,
    /// so a write that reports nothing else fails if any `update` misses.
    pub fn finish(self, changed: &[u64], origin: Origin<'_>) -> Result<String, Error> {
        let Some(shape) = &self.query.returns else {
            let unmatched = || {
                Error::NotFound(
                    "Nothing matches these arguments, so nothing was changed.".to_owned(),
                )
            };
            let effects = || self.query.statements().iter().map(|statement| statement.effect);
            let steps = || effects().zip(changed);
            let has_count =
                effects().any(|effect| matches!(effect, Some(Effect::Update | Effect::Rows)));
            let did_something = |(effect, rows): (Option<Effect>, &u64)| {
                *rows > 0 || !has_count || effect == Some(Effect::Procedure)
            };
            let has_missed = steps().any(|step| step == (Some(Effect::Update), &0));
            let is_done = steps().any(did_something) && !has_missed;
            return is_done.then(|| "null".to_owned()).ok_or_else(unmatched);
        };
        if let Some(pager) = &self.call.pager {
            return self.page(pager, shape, origin);
        }
        let unread = (shape.is_list() && !self.wants_more() && self.rows.len() <= shape.caps.rows)
            .then(|| "Later rows were not read.".to_owned());
        match &self.rows[..] {
            rows if shape.is_list() => {
                shape.project(&format!("[{}]", rows.join(",")), origin, unread)
            }
            [] => shape.project("null", origin, None),
            [row] => shape.project(row, origin, None),
            _ => Err(Error::Explained(
                "More than one record matches, and this tool returns only one.".to_owned(),
            )),
        }
    }
}

pub fn float(number: f64) -> Result<String, Undecodable> {
    serde_json::Number::from_f64(number)
        .map(|number| number.to_string())
        .ok_or(Undecodable::NotFinite(number))
}

/// Through its shortest spelling, so that 0.1 does not become 0.10000000149.
#[cfg(any(feature = "mysql", feature = "postgres"))]
pub fn short_float(number: f32) -> Result<String, Undecodable> {
    float(number.to_string().parse().unwrap_or(number.into()))
}

pub fn bytes(bytes: &[u8]) -> String {
    raw::quote(&base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes))
}

pub fn text(bytes: &[u8]) -> Result<String, Undecodable> {
    str::from_utf8(bytes).map(raw::quote).map_err(|_| Undecodable::NotUtf8)
}
