//! Finds the operation that a request calls.

use catalogen_backends::rest;

use crate::openapi::document::Operation;

/// A path with its placeholders' names left out.
pub(super) fn outline(path: &str) -> String {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    let pieces = path.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    Vec::from_iter(pieces).join("{}").trim_end_matches('/').to_owned()
}

pub(super) fn target(request: &rest::Request) -> (&'static str, &str) {
    let given =
        request.paths().into_iter().find_map(|(method, path)| Some((method, path?.as_str())));
    given.unwrap_or_default()
}

/// The operation that `request` calls. Its path may have a value written in for a parameter, and may
/// start with a part of the base URL.
pub(super) fn operation_of<'o, 'a>(
    request: &rest::Request,
    operations: &'o [Operation<'a>],
    base: &str,
) -> Option<&'o Operation<'a>> {
    let (method, path) = target(request);
    let own = outline(path);
    let within_base =
        |start: usize| own.strip_prefix(&base[start..]).filter(|rest| rest.starts_with('/'));
    let shortened = base.match_indices('/').filter_map(|(start, _)| within_base(start));
    let spellings = Vec::from_iter([own.as_str()].into_iter().chain(shortened));
    let fits = |operation: &&Operation<'_>| {
        let declared = outline(operation.path);
        let is_instance = |own: &&str| {
            own.split('/').count() == declared.split('/').count()
                && own
                    .split('/')
                    .zip(declared.split('/'))
                    .all(|(own, declared)| own == declared || declared == "{}")
        };
        operation.method == method && spellings.iter().any(is_instance)
    };
    operations.iter().filter(fits).min_by_key(|operation| {
        let is_exact = spellings.contains(&outline(operation.path).as_str());
        (!is_exact, operation.path.matches('{').count())
    })
}
