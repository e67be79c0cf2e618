//! The `Link` header of RFC 8288.

pub(super) fn next(header: &str) -> Option<&str> {
    find(header, "next")
}

/// The target of the first link with this relation.
pub(super) fn find<'a>(header: &'a str, relation: &str) -> Option<&'a str> {
    let mut rest = header;
    loop {
        let (target, after) = rest.split_once('<')?.1.split_once('>')?;
        let (parameters, others) = split_unquoted(after, ',');
        // An anchor makes it a link from some other resource.
        let is_ours = parameter(parameters, "anchor").is_none_or(str::is_empty);
        let relations = parameter(parameters, "rel").unwrap_or_default();
        if is_ours && relations.split_whitespace().any(|kind| kind.eq_ignore_ascii_case(relation)) {
            return Some(target.trim());
        }
        rest = others;
    }
}

/// Only the first of a name counts.
fn parameter<'a>(mut parameters: &'a str, wanted: &str) -> Option<&'a str> {
    while !parameters.is_empty() {
        let (first, others) = split_unquoted(parameters, ';');
        if let Some((name, value)) = first.split_once('=')
            && name.trim().eq_ignore_ascii_case(wanted)
        {
            return Some(value.trim().trim_matches(['"', '\'']));
        }
        parameters = others;
    }
    None
}

/// What comes before and after the first `separator` that is not in a quoted string.
fn split_unquoted(text: &str, separator: char) -> (&str, &str) {
    let mut is_quoted = false;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if is_quoted => drop(characters.next()),
            '"' => is_quoted = !is_quoted,
            _ if character == separator && !is_quoted => return (&text[..at], &text[at + 1..]),
            _ => {}
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_next_link_is_found_in_every_spelling() {
        for header in [
            "<b,c;d>;rel=next",
            r#"<a>; rel="prev", <b,c;d> ; REL = "last Next""#,
            r#"<a>; title="x; rel=next, <z>; rel=\"next\""; rel=prev, <b,c;d>; title="<é>"; rel=next"#,
            r#"<a>; rel=prev; rel=next, <a>; rel=next-archive, <b,c;d>; rel=next"#,
            r##"<a>; rel=next; anchor="#comments",, <b,c;d>; crossorigin; rel=next"##,
        ] {
            assert_eq!(super::next(header), Some("b,c;d"), "{header}");
        }
        assert_eq!(super::next(r#"<a>; rel="first""#), None);
    }
}
