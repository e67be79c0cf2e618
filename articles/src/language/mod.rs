//! The languages that a source can name.

#[cfg(any(feature = "load", feature = "search"))]
mod stop_words;

use catalogen_rules::{Invalid, name};

#[cfg(any(feature = "load", feature = "search"))]
pub(crate) use stop_words::Language;

/// Each one's code and name.
pub(crate) const LANGUAGES: [(&str, &str); 22] = [
    ("en", "english"),
    ("ar", "arabic"),
    ("da", "danish"),
    ("de", "german"),
    ("el", "greek"),
    ("es", "spanish"),
    ("fi", "finnish"),
    ("fr", "french"),
    ("hu", "hungarian"),
    ("it", "italian"),
    ("ja", "japanese"),
    ("ko", "korean"),
    ("nl", "dutch"),
    ("no", "norwegian"),
    ("pt", "portuguese"),
    ("ro", "romanian"),
    ("ru", "russian"),
    ("sv", "swedish"),
    ("ta", "tamil"),
    ("tr", "turkish"),
    ("zh", "chinese"),
    ("none", "none"),
];

/// The code for a locale or a name: `de` for `de`, `de-AT` and `german`.
pub(crate) fn code_of(locale: &str) -> Option<&'static str> {
    let primary = locale.split(['-', '_']).next()?.to_lowercase();
    let primary = if primary == "nb" { "no" } else { &primary };
    let language = LANGUAGES.iter().find(|(code, name)| *code == primary || *name == primary);
    language.map(|(code, _)| *code)
}

/// Checks a language as a catalog names it, and gives its code.
pub fn named(written: &str) -> Result<&'static str, Invalid> {
    code_of(written).ok_or_else(|| {
        let advice = name::suggest(written, LANGUAGES.map(|(_, name)| name));
        Invalid::new(format!("unknown language `{written}`"), advice)
    })
}
