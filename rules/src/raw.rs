//! Looks one level into JSON text without building a tree.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Number;

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    if is_short_and_plain(text) {
        ["\"", text, "\""].concat()
    } else {
        json_escape_simd::escape(text)
    }
}

/// Appends `text` as a JSON string.
pub fn push_quoted(out: &mut String, text: &str) {
    if is_short_and_plain(text) {
        out.extend(["\"", text, "\""])
    } else {
        out.push_str(&quote(text))
    }
}

/// Appends `"name":` to an object that is being written, after a comma unless it is the first.
pub fn push_key(object: &mut String, name: &str) {
    if !object.ends_with('{') {
        object.push(',');
    }
    push_quoted(object, name);
    object.push(':');
}

/// Most names and values are, and JSON spells them as they are.
fn is_short_and_plain(text: &str) -> bool {
    text.len() <= 64 && text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\')
}

/// A string that borrows from the JSON text unless it holds escapes, inside `Option` too.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A name, and its value as JSON.
pub type Member<'a> = (Cow<'a, str>, &'a str);
/// In order, repeated names included.
pub type Members<'a> = Vec<Member<'a>>;

/// One JSON value, with what it holds still as text.
#[allow(missing_docs, reason = "they are JSON's types")]
pub enum Shallow<'a> {
    Null,
    Boolean,
    Number(Number),
    Text(Cow<'a, str>),
    List(Vec<&'a RawValue>),
    Object(Members<'a>),
}

impl<'a> Shallow<'a> {
    /// `json` must be well formed. `None` is for half a surrogate pair or an infinite number.
    pub fn of(json: &'a str) -> Option<Self> {
        Some(match json.as_bytes().first()? {
            b'n' => Self::Null,
            b't' | b'f' => Self::Boolean,
            b'"' => Self::Text(text(json)?),
            b'[' => Self::List(items(json)?),
            b'{' => Self::Object(members(json)?),
            _ => Self::Number(Number::parse(json)?),
        })
    }
}

/// An object that is read one level deep.
#[derive(Default)]
pub struct Object<'a>(pub Members<'a>);

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(name), value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push((name, value.get()));
        }
        Ok(self)
    }
}

/// The members, if `json` is an object.
pub fn members(json: &str) -> Option<Members<'_>> {
    serde_json::from_str(json).ok().map(|Object(members)| members)
}

/// As [`members`], sorted by name. Of a repeated name, the last counts.
pub fn sorted_members(json: &str) -> Option<Members<'_>> {
    Some(BTreeMap::from_iter(members(json)?).into_iter().collect())
}

/// The value of the last member called `name`.
pub fn get<'a>(members: &[Member<'a>], name: &str) -> Option<&'a str> {
    members.iter().rfind(|(own, _)| own == name).map(|(_, json)| *json)
}

/// The items, if `json` is a list.
pub fn items(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

/// The text, if `json` is a string.
pub fn text(json: &str) -> Option<Cow<'_, str>> {
    match json.strip_circumfix('"', '"') {
        Some(inside) if is_short_and_plain(inside) => Some(inside.into()),
        // serde would spend longer on wording its error.
        None if !json.trim_ascii_start().starts_with('"') => None,
        _ => serde_json::from_str(json).ok().map(|Text(text)| text),
    }
}

/// Owned members, as a walk takes them.
pub fn borrowed(members: &[(impl AsRef<str>, String)]) -> Members<'_> {
    members.iter().map(|(name, json)| (name.as_ref().into(), json.as_str())).collect()
}

/// The object with these names and JSON values.
pub fn object(members: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let mut json = String::from("{");
    for (name, value) in members {
        push_key(&mut json, name.as_ref());
        json += value.as_ref();
    }
    json + "}"
}

/// A spelling that two values share exactly when JSON Schema counts them as equal.
pub fn canonical(json: &str) -> Cow<'_, str> {
    Cow::Owned(match Shallow::of(json) {
        Some(Shallow::Number(number)) => number.to_string(),
        Some(Shallow::Text(Cow::Owned(unescaped))) => quote(&unescaped),
        Some(Shallow::List(items)) => {
            let items: Vec<_> = items.iter().map(|item| canonical(item.get())).collect();
            format!("[{}]", items.join(","))
        }
        Some(Shallow::Object(mut members)) => {
            members.sort_unstable();
            object(members.iter().map(|(name, value)| (name, canonical(value))))
        }
        _ => return Cow::Borrowed(json),
    })
}

/// Whether `json` nests more than `limit` arrays and objects. It need not be well formed.
pub fn nests_deeper(json: &str, limit: usize) -> bool {
    // Counting vectorises, and settles nearly every message. `| 0x20` turns `[` into `{`.
    let opened = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(byte | 0x20 == b'{')).sum::<u8>();
    if json.as_bytes().chunks(224).map(|chunk| usize::from(opened(chunk))).sum::<usize>() <= limit {
        return false;
    }
    let mut depth = 0usize;
    let mut rest = json.as_bytes();
    while let Some(byte) = rest.split_off_first() {
        match byte {
            b'"' => rest = after_string(rest),
            b'[' | b'{' if depth == limit => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

/// What follows the first quote that is not escaped.
fn after_string(inside: &[u8]) -> &[u8] {
    let backslashes =
        |quote: usize| inside[..quote].iter().rev().take_while(|byte| **byte == b'\\').count();
    let end = memchr::memchr_iter(b'"', inside).find(|quote| backslashes(*quote) % 2 == 0);
    end.map_or(&[], |end| &inside[end + 1..])
}

/// The start of `text`, short enough to quote in a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// A serde error without its position, which means nothing inside a fragment.
pub fn reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
    reason.chars().take(300).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brackets_outside_strings_nest() {
        for flat in [r#"["[[[{{{"]"#, r#"["\"[[[", "\\\"[[["]"#, r#"[[], [], []]"#, r#"["[[["#] {
            assert!(!nests_deeper(flat, 2), "{flat}");
        }
        for deep in [r#"["\\", [[]]]"#, r#"{"a\"": {"": {}}}"#, r#"["\\\\"[["#] {
            assert!(nests_deeper(deep, 2), "{deep}");
        }
    }

    #[test]
    fn text_of_any_length_is_quoted_and_read_as_serde_does() {
        for piece in ["", "a", "é", "\"", "\\", "\n", "\u{1f}", "\u{7f}"] {
            for original in [piece.to_owned(), piece.repeat(70)] {
                let mut json = String::new();
                push_quoted(&mut json, &original);
                assert_eq!(json, serde_json::to_string(&original).unwrap());
                assert_eq!(text(&json).unwrap(), original);
            }
        }
        assert_eq!(["\"", r#""a" "b""#, "\"\n\"", "a"].map(text), [None, None, None, None]);
    }
}
