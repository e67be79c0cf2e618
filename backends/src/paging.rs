//! Lists that the model reads page by page.
//!
//! A source's page may hold more than one result can. So a cursor says which of the source's pages
//! to read and how many of its items were shown, and has a fingerprint of the two items on
//! either side of that place, by which to find it again if the list has shifted since. One item
//! would not do: an edit can move it alone, past others that were never shown.

use std::hash::{DefaultHasher, Hasher};

use catalogen_rules::raw;

use crate::shape::Origin;
use crate::{Argument, Caller, Envelope, Error, Shape};

const SHIFTED: &str = "The list has changed since the page before, so entries may be missing or \
    repeated. To be sure of all, start again without `cursor`.";

/// One call's place in a list.
pub(crate) struct Pager<'a> {
    caller: &'a dyn Caller,
    binding: String,
    /// How the source finds the page, in its driver's own words. Empty for the first.
    pub page: String,
    shown: u32,
    boundary: Option<u32>,
}

/// The part of a source's page that goes into one result.
pub(crate) struct Portion {
    json: String,
    pub notes: Vec<String>,
    /// How many of the page's items have been shown once this is.
    pub end: usize,
    boundary: u32,
}

impl<'a> Pager<'a> {
    /// `None` unless results of this shape come in pages. Then the last argument is the cursor,
    /// and it is bound to the others and to what `action` gives.
    pub fn resume(
        shape: Option<&Shape>,
        action: impl FnOnce() -> String,
        arguments: &[&dyn Argument],
        caller: &'a dyn Caller,
    ) -> Result<Option<Self>, Error> {
        let is_paged = shape.is_some_and(|shape| shape.envelope() == Envelope::Paged);
        let Some((cursor, others)) = arguments.split_last().filter(|_| is_paged) else {
            return Ok(None);
        };
        let values = Vec::from_iter(others.iter().map(|argument| argument.value()));
        let binding = raw::canonical(&serde_json::json!([action(), values]).to_string()).into();
        let first = Self { caller, binding, page: String::new(), shown: 0, boundary: None };
        // Some hosts send an empty string for an argument that the model left out.
        match cursor.value().as_str().filter(|cursor| !cursor.is_empty()) {
            None => Ok(Some(first)),
            Some(cursor) => first.at(cursor).map(Some).ok_or_else(|| {
                Error::Explained(
                    "This `cursor` does not fit. Pass `next_cursor` as it came, with the same other \
                     arguments as before; or leave it out to start again."
                        .to_owned(),
                )
            }),
        }
    }

    fn at(self, cursor: &str) -> Option<Self> {
        let position = self.caller.unseal(&self.binding, cursor)?;
        let (shown, rest) = position.split_first_chunk()?;
        let (boundary, page) = rest.split_first_chunk()?;
        Some(Self {
            page: String::from_utf8(page.to_vec()).ok()?,
            shown: u32::from_le_bytes(*shown),
            boundary: Some(u32::from_le_bytes(*boundary)),
            ..self
        })
    }

    /// Whether a page that should be new ends as the one before it did.
    #[cfg(feature = "rest")]
    pub fn is_repeated(&self, items: &[&str]) -> bool {
        let has_last = |last| self.boundary == Some(fingerprint(&items[last..], true));
        self.shown == 0 && items.len().checked_sub(1).is_some_and(has_last)
    }

    /// As many as fit of the `items` of this page that were not shown yet.
    pub fn take(
        &self,
        shape: &Shape,
        items: &[&str],
        origin: Origin<'_>,
    ) -> Result<Portion, Error> {
        let mut notes = Vec::new();
        // A service's other fields may differ in each answer, and a query's `id` need not be unique.
        let by_id = matches!(origin, Origin::Service { .. });
        let is_boundary = |last: usize, count: usize| {
            let around = items.get(last..last + count);
            around.is_some_and(|around| self.boundary == Some(fingerprint(around, by_id)))
        };
        let start = match (self.shown as usize).checked_sub(1) {
            None => 0,
            Some(last) if is_boundary(last, 2) || is_boundary(last, 1) => last + 1,
            Some(last) => match (0..items.len()).find(|moved| is_boundary(*moved, 2)) {
                Some(moved) => moved + 1,
                None => {
                    notes.push(SHIFTED.to_owned());
                    last.min(items.len())
                }
            },
        };
        let page = shape.project_page(&items[start..], origin)?;
        notes.extend(page.notes);
        let end = start + page.taken;
        let boundary = fingerprint(&items[end.saturating_sub(1)..items.len().min(end + 1)], by_id);
        Ok(Portion { json: page.json, notes, end, boundary })
    }

    /// The result. `next` is the page to go on with, and how many of its items were shown.
    pub fn finish(&self, portion: Portion, next: Option<(&str, usize)>) -> String {
        let cursor = next.map(|(page, shown)| {
            let shown = u32::try_from(shown).unwrap_or(u32::MAX).to_le_bytes();
            let position = [&shown, &portion.boundary.to_le_bytes(), page.as_bytes()].concat();
            raw::quote(&self.caller.seal(&self.binding, &position))
        });
        let note = (!portion.notes.is_empty()).then(|| raw::quote(&portion.notes.join(" ")));
        // The list comes last, so that a host that cuts the result leaves the cursor.
        let members =
            [("truncated", note), ("next_cursor", cursor), ("result", Some(portion.json))];
        raw::object(members.into_iter().filter_map(|(name, json)| Some((name, json?))))
    }
}

fn fingerprint(items: &[&str], by_id: bool) -> u32 {
    let mut hasher = DefaultHasher::new();
    for item in items {
        let members = raw::members(item).filter(|_| by_id).unwrap_or_default();
        let id = members.iter().find(|(name, _)| name.eq_ignore_ascii_case("id"));
        hasher.write(id.map_or(*item, |(_, json)| json).as_bytes());
    }
    hasher.finish() as u32
}
