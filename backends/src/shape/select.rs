//! Finds the value at a dotted path, such as `data.0.id`, in JSON text. `-1` is the last item.

use catalogen_rules::raw::{self, Member};

/// The value at `path` below an object. A member whose own name has dots comes first.
pub(crate) fn member<'a>(members: &[Member<'a>], path: &str) -> Option<&'a str> {
    if let Some(value) = raw::get(members, path) {
        return Some(value);
    }
    let (name, rest) = path.split_once('.')?;
    pick(raw::get(members, name)?, rest)
}

pub(crate) fn pick<'a>(json: &'a str, path: &str) -> Option<&'a str> {
    if !json.starts_with('[') {
        return member(&raw::members(json)?, path);
    }
    let (index, rest) =
        path.split_once('.').map_or((path, None), |(index, rest)| (index, Some(rest)));
    let items = raw::items(json)?;
    let item = if index == "-1" { items.last() } else { items.get(index.parse::<usize>().ok()?) };
    let item = item?.get();
    rest.map_or(Some(item), |rest| pick(item, rest))
}

/// The start of `path` that leads to a list with items, if a name follows and not a position.
pub(crate) fn list_on_the_way<'p>(members: &[Member<'_>], path: &'p str) -> Option<&'p str> {
    let is_name_next = |at: &usize| !path[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let mut starts =
        path.match_indices('.').map(|(at, _)| at).filter(is_name_next).map(|at| &path[..at]);
    starts.find(|start| {
        member(members, start).and_then(raw::items).is_some_and(|list| !list.is_empty())
    })
}
