//! What things may be called, and what a misspelt name probably meant.

use crate::Invalid;

/// The longest name that every host takes.
pub const MAX_LENGTH: usize = 64;

/// Checks the name of a tool or a prompt against what every host accepts.
pub fn check(name: &str) -> Result<(), Invalid> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if let Some(bad) = name.chars().find(|c| !allowed(*c)) {
        let valid = name.replace(|c| !allowed(c), "_");
        Err(Invalid::new(
            format!("hosts reject {bad:?} in a name"),
            format!("use ASCII letters, digits, `_` and `-`, as in `{valid}`"),
        ))
    } else if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        Err(Invalid::new(
            "hosts reject a name that starts like this",
            "start it with a letter or `_`",
        ))
    } else if name.len() > MAX_LENGTH {
        Err(Invalid::new(
            format!("hosts reject names over {MAX_LENGTH} characters"),
            format!("this one has {}", name.len()),
        ))
    } else {
        Ok(())
    }
}

/// Whether every host takes this as the name of a parameter.
pub fn is_parameter(name: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}

/// Checks the name of an HTTP header.
pub fn check_header(name: &str) -> Result<(), Invalid> {
    let in_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    if !name.is_empty() && name.chars().all(in_token) {
        return Ok(());
    }
    Err(Invalid::new(format!("`{name}` is not a header name"), "use letters, digits and `-`"))
}

/// Checks an OAuth scope (RFC 6749, section 3.3).
pub fn check_scope(scope: &str) -> Result<(), Invalid> {
    let in_scope = |c: char| c.is_ascii_graphic() && c != '"' && c != '\\';
    if !scope.is_empty() && scope.chars().all(in_scope) {
        return Ok(());
    }
    Err(Invalid::new(
        format!("`{scope}` is not one scope"),
        "list each by itself, without spaces or quotes",
    ))
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic, and `name` can come from a client.
    if name.len() > 4 * MAX_LENGTH {
        return None;
    }
    let fold = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let name = fold(name);
    let likeness = |candidate: &str| {
        let candidate = fold(candidate);
        let shares_start = name.starts_with(&candidate) || candidate.starts_with(&name);
        let floor = if shares_start && !name.is_empty() { 0.6 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&name, &candidate).max(floor)
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// What to write instead of the unknown `name`: the nearest candidate, or else the choices.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match (nearest(name, candidates.iter().copied()), candidates.as_slice()) {
        (Some(nearest), _) => format!("did you mean `{nearest}`?"),
        (None, []) => "there are none".to_owned(),
        (None, [only]) => format!("the only one is `{only}`"),
        (None, all) => format!("expected one of {}", list(all)),
    }
}

/// Names in backticks, separated by commas; a long list is cut short.
pub fn list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    const SHOWN: usize = 24;
    let mut names = names.into_iter();
    let quote = |name: &str| format!("`{name}`");
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| quote(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Stands among the claims that an item needs for the caller's token itself.
pub const TOKEN_CLAIM: &str = "token";

/// The environment variable that gives a claim on stdio, such as `CATALOGEN_CALLER_ORG_ID` for `org.id`.
pub fn claim_variable(claim: &str) -> String {
    let name = claim.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("CATALOGEN_CALLER_{}", name.to_ascii_uppercase())
}

/// Whether a header, query parameter or field of this name usually holds a credential.
pub fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_'], "");
    let ends_with = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    ends_with("authorization key token secret password cookie auth")
        && !ends_with(
            "idempotencykey idempotencytoken pagetoken pagekey cursortoken sortkey groupkey projectkey issuekey",
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_strictest_host() {
        assert_eq!(check("search-articles_2"), Ok(()));
        for bad in ["", "2fa", "a.b", "héllo", &"a".repeat(65)] {
            assert!(check(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn suggests_only_what_is_close() {
        let options = ["min", "min_length", "read_only"];
        assert_eq!(nearest("readOnly", options), Some("read_only"));
        assert_eq!(nearest("min_lenght", options), Some("min_length"));
        assert_eq!(nearest("minimum", options), Some("min"));
        assert_eq!(nearest("colour", options), None);
    }
}
