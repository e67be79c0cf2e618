//! Steps into JSON text without parsing its numbers.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

pub(crate) type Members<'a> = BTreeMap<String, &'a RawValue>;

pub(crate) fn members(json: &str) -> Option<Members<'_>> {
    serde_json::from_str(json).ok()
}

pub(crate) fn items(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

pub(crate) fn text(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("any string is JSON")
}

/// The value at a dotted `path` such as `data.0.id`. A member whose own name has dots comes first.
pub(crate) fn member<'a>(members: &Members<'a>, path: &str) -> Option<&'a str> {
    if let Some(value) = members.get(path) {
        return Some(value.get());
    }
    let (name, rest) = path.split_once('.')?;
    pick(members.get(name)?.get(), rest)
}

pub(crate) fn pick<'a>(json: &'a str, path: &str) -> Option<&'a str> {
    if !json.starts_with('[') {
        return member(&members(json)?, path);
    }
    let (index, rest) =
        path.split_once('.').map_or((path, None), |(index, rest)| (index, Some(rest)));
    let item = items(json)?.get(index.parse::<usize>().ok()?)?.get();
    rest.map_or(Some(item), |rest| pick(item, rest))
}

/// The start of `path` that leads to a list with items, if a name follows and not a position.
pub(crate) fn list_on_the_way<'p>(members: &Members<'_>, path: &'p str) -> Option<&'p str> {
    let is_name_next = |at: &usize| !path[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let mut starts =
        path.match_indices('.').map(|(at, _)| at).filter(is_name_next).map(|at| &path[..at]);
    starts.find(|start| member(members, start).and_then(items).is_some_and(|list| !list.is_empty()))
}
