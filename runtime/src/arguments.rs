use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::ToolError;
use crate::schema::raw;

/// A call's arguments after defaults and checking, each still JSON text.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// All names and values in a row, which saves two allocations for each.
    text: String,
    /// Where each name starts, where its value starts, and where that ends.
    bounds: Vec<[usize; 3]>,
}

impl Arguments {
    /// One argument. A missing one reads as `null`, which suits an `Option`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, ToolError> {
        let json = self.json(name).unwrap_or("null");
        parse(json).map_err(|error| {
            let is_overflow = json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
            let reason = if is_overflow && error.to_string().contains("floating point") {
                "it is too large".to_owned()
            } else {
                raw::reason(&error)
            };
            ToolError::bad_arguments(&[format!(
                "`{name}` cannot be {}: {reason}",
                raw::excerpt(json)
            )])
        })
    }

    /// All arguments but the named ones, as one value.
    pub fn rest<T: DeserializeOwned>(&self, except: &[&str]) -> Result<T, ToolError> {
        let rest = self.iter().filter(|(name, _)| !except.contains(name));
        parse(&raw::object(rest)).map_err(|error| ToolError::bad_arguments(&[raw::reason(&error)]))
    }

    /// One argument as JSON text.
    pub fn json(&self, name: &str) -> Option<&str> {
        self.iter().find(|(given, _)| *given == name).map(|(_, json)| json)
    }

    pub(crate) fn of(members: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        const ROOM_FOR_DEFAULTS: usize = 64;
        let bytes: usize =
            members.iter().map(|(name, json)| name.as_ref().len() + json.as_ref().len()).sum();
        let mut arguments =
            Self { text: String::with_capacity(bytes + ROOM_FOR_DEFAULTS), bounds: Vec::new() };
        members.iter().for_each(|(name, json)| arguments.push(name.as_ref(), json.as_ref()));
        arguments
    }

    pub(crate) fn push(&mut self, name: &str, json: &str) {
        let start = self.text.len();
        self.text.extend([name, json]);
        self.bounds.push([start, start + name.len(), self.text.len()]);
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.bounds.retain(|&[start, middle, _]| self.text[start..middle] != *name);
    }

    /// Each name, with its value as JSON text.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.bounds
            .iter()
            .map(|&[start, middle, end]| (&self.text[start..middle], &self.text[middle..end]))
    }

    /// The same text for the same arguments, in whatever order and spelling they came.
    pub(crate) fn fingerprint(&self) -> String {
        raw::canonical(&raw::object(self.iter())).into_owned()
    }
}

/// As a JSON object.
impl std::fmt::Display for Arguments {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Outside a string, a line break would only split a line of a log.
        f.write_str(&raw::object(self.iter()).replace(['\n', '\r'], " "))
    }
}

/// A field's `null` reaches its type, which may tell that from absence. Where the type will not
/// have it, as with some `deserialize_with`, it means absence.
fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|error| {
        let Ok(mut value) = serde_json::from_str::<Value>(json) else { return Err(error) };
        if remove_null_members(&mut value) { serde_json::from_value(value) } else { Err(error) }
    })
}

/// Says whether there were any.
fn remove_null_members(value: &mut Value) -> bool {
    let mut has_removed = false;
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| has_removed |= remove_null_members(item))
        }
        Value::Object(members) => members.retain(|_, member| {
            has_removed |= member.is_null() || remove_null_members(member);
            !member.is_null()
        }),
        _ => {}
    }
    has_removed
}
