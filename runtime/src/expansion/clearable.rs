//! `Option<Option<T>>`: left out is `None`, and `null` is `Some(None)`. serde alone reads both as `None`.

use serde::de::value::{Error, UnitDeserializer};
use serde::de::{Deserialize, Deserializer, Visitor};

use super::Argument;
use crate::schema::derive::option_depth;
use crate::{Arguments, ToolError};

/// For a field that is there.
pub fn field<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    json: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(json).map(Some)
}

/// Reads a parameter of any type.
pub(super) fn parameter<T: Argument>(arguments: &Arguments, name: &str) -> Result<T, ToolError> {
    if arguments.json(name) == Some("null") && option_depth::<T>() > 1 {
        return T::deserialize(SomeNull).map_err(ToolError::internal);
    }
    arguments.get(name)
}

struct SomeNull;

impl<'de> Deserializer<'de> for SomeNull {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(UnitDeserializer::new())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
