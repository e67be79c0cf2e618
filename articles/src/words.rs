//! Splits text into words, and gives each one spelling.

use std::borrow::Cow;
use std::collections::VecDeque;

use unicode_normalization::UnicodeNormalization;

const MAX_WORD_LENGTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Plain,
    /// A plain word inside the code before it.
    Part,
    /// Words joined like `KB-101`, `ERR_TIMEOUT` or `1.8.19`, or a name like `C++`.
    Code,
    /// Two neighbours in a script that has no spaces, or a character with no neighbour.
    Pair,
    /// One character of a longer run in such a script.
    Character,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

impl<'a> Word<'a> {
    pub fn folded(&self) -> Cow<'a, str> {
        match self.kind {
            // `KB-101` is also typed `kb101`, but 1.8.19 is not 18.19.
            Kind::Code if self.text.contains(char::is_alphabetic) => {
                fold(self.text).replace(['-', '_'], "").into()
            }
            _ => fold(self.text),
        }
    }

    /// Hiragana alone is mostly grammar.
    pub fn is_grammar(&self) -> bool {
        self.kind == Kind::Character
            || self.text.chars().all(|c| ('\u{3041}'..='\u{309f}').contains(&c))
    }
}

/// Lower case, without accents, and with one form for full-width and ligature characters.
pub(crate) fn fold(word: &str) -> Cow<'_, str> {
    if !word.is_ascii() {
        return word
            .to_lowercase()
            .nfkd()
            .filter(|c| !is_accent(*c))
            .nfc()
            .collect::<String>()
            .into();
    }
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// Thai, kana, Han and Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e4e}' | '\u{3005}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{2ffff}')
}

fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    (c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)) && !is_unspaced(c)
}

/// The signs that tell `C++` and `C#` from `C`, if `rest` starts with them.
fn signs_of_name(name: &str, rest: &str) -> Option<&'static str> {
    let is_initial = matches!(name.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    match rest.as_bytes() {
        [b'+', b'+', ..] if is_initial => Some("++"),
        [b'#', ..] if is_initial && !rest[1..].starts_with(is_letter) => Some("#"),
        _ => None,
    }
}

pub(crate) fn split(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut at = 0;
    let mut ready = VecDeque::new();
    let run = move |from: usize, belongs: fn(char) -> bool| {
        text[from..].find(|c| !belongs(c)).map_or(text.len(), |length| from + length)
    };
    let word = move |start: usize, end: usize, kind| Word { text: &text[start..end], kind };
    std::iter::from_fn(move || {
        while ready.is_empty() {
            let start = at + text[at..].find(|c| is_letter(c) || is_unspaced(c))?;
            if text[start..].starts_with(is_unspaced) {
                at = run(start, is_unspaced);
                let edges: Vec<_> = text[start..at]
                    .char_indices()
                    .map(|(index, _)| start + index)
                    .chain([at])
                    .collect();
                let single = if edges.len() == 2 { Kind::Pair } else { Kind::Character };
                for (index, edge) in edges.windows(2).enumerate() {
                    ready.extend(edges.get(index + 2).map(|&end| word(edge[0], end, Kind::Pair)));
                    ready.push_back(word(edge[0], edge[1], single));
                }
                continue;
            }
            at = run(start, is_letter);
            if let Some(signs) = signs_of_name(&text[start..at], &text[at..]) {
                at += signs.len();
                return Some(word(start, at, Kind::Code));
            }
            ready.push_back(word(start, at, Kind::Plain));
            while text[at..].starts_with(['-', '_', '.']) && text[at + 1..].starts_with(is_letter) {
                let part = at + 1;
                at = run(part, is_letter);
                ready.push_back(word(part, at, Kind::Plain));
            }
            if ready.len() > 1 && text[start..at].contains(|c: char| c == '_' || c.is_ascii_digit())
            {
                ready.iter_mut().for_each(|part| part.kind = Kind::Part);
                ready.push_front(word(start, at, Kind::Code));
            }
            ready.retain(|word| word.text.len() <= MAX_WORD_LENGTH);
        }
        ready.pop_front()
    })
}
