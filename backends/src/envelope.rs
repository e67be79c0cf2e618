//! What a result travels in, so that it can say what was cut from it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::Error;

/// The parameter that `paging` adds.
pub const CURSOR: &str = "cursor";

/// A part of a list, with the way to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page<T> {
    /// The items.
    pub result: T,
    /// The argument `cursor` for the next page. `None` on the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// What was cut from an item, or is missing from the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<String>,
}

/// A result that is not an object, with a note if it was cut to fit the caps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capped<T> {
    /// The value.
    pub result: T,
    /// What was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<String>,
}

/// An object with lists in it, and beside its fields a note if they were cut to fit the caps.
#[derive(Clone, Debug, Serialize)]
pub struct Trimmed<T> {
    /// The object.
    #[serde(flatten)]
    pub value: T,
    /// What was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<String>,
}

impl<T> Capped<T> {
    /// The value, unless a part of it was cut: a sum of some of the rows would be wrong.
    pub fn whole(self) -> Result<T, Error> {
        whole(self.result, self.truncated)
    }
}

impl<T> Page<T> {
    pub(crate) fn is_whole(&self) -> bool {
        self.next_cursor.is_none() && self.truncated.is_none()
    }

    /// The list, if this page is all of it.
    pub fn whole(&self) -> Result<&T, Error> {
        whole(&self.result, (!self.is_whole()).then(|| "A list has more than one page.".to_owned()))
    }
}

impl<T> Trimmed<T> {
    /// As [`Capped::whole`].
    pub fn whole(self) -> Result<T, Error> {
        whole(self.value, self.truncated)
    }
}

fn whole<T>(value: T, truncated: Option<String>) -> Result<T, Error> {
    match truncated {
        Some(note) => {
            Err(Error::Explained(format!("This call needs more data than it may read. {note}")))
        }
        None => Ok(value),
    }
}

// `flatten` would buffer the fields, which loses the exact spelling of numbers.
impl<'de, T: DeserializeOwned> Deserialize<'de> for Trimmed<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Note {
            truncated: Option<String>,
        }

        let json = Box::<RawValue>::deserialize(json)?;
        let read = || {
            Ok(Self {
                value: serde_json::from_str(json.get())?,
                truncated: serde_json::from_str::<Note>(json.get())?.truncated,
            })
        };
        read().map_err(|error: serde_json::Error| serde::de::Error::custom(error))
    }
}

/// How a result travels around the value that the catalog declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Envelope {
    /// As it is. Nothing in it can be cut.
    None,
    /// As a [`Capped`].
    Capped,
    /// As a [`Trimmed`].
    Trimmed,
    /// As a [`Page`].
    Paged,
}

impl Envelope {
    /// The schema of the whole result, given that of the value.
    pub fn around(self, value: Schema) -> Schema {
        let mut schema = match self {
            Self::None => return value,
            Self::Capped | Self::Paged => {
                json_schema!({ "type": "object", "properties": { "result": value }, "required": ["result"] })
            }
            Self::Trimmed => value,
        };
        schema.ensure_object().entry("properties").or_insert(serde_json::json!({}))["truncated"] =
            serde_json::json!({ "type": "string" });
        if self == Self::Paged {
            schema.ensure_object()["properties"]["next_cursor"] =
                serde_json::json!({ "type": "string" });
        }
        schema
    }
}

macro_rules! enveloped {
    ($($name:ident: $envelope:ident),*) => {$(
        impl<T: JsonSchema> JsonSchema for $name<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                format!("{}_{}", stringify!($name), T::schema_name()).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let mut value = generator.subschema_for::<T>();
                // The note goes among the record's own fields, and a reference has none.
                if Envelope::$envelope == Envelope::Trimmed && value.get("$ref").is_some() {
                    value = T::json_schema(generator);
                }
                Envelope::$envelope.around(value)
            }
        }
    )*};
}

enveloped!(Capped: Capped, Page: Paged, Trimmed: Trimmed);
