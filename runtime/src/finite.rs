//! JSON has no infinity and no NaN, and serde_json writes them as `null` without a word.

use serde::ser::{self, Serialize};

use crate::ToolError;

/// `value` as JSON, or an error if a number in it is not finite.
pub(crate) fn to_json(value: &impl Serialize) -> Result<String, ToolError> {
    let json = serde_json::to_string(value).map_err(ToolError::internal)?;
    // Only a value that gave a `null` needs the second look.
    if json.contains("null")
        && let Err(Finding::NotFinite(number)) = value.serialize(Search)
    {
        return Err(ToolError::new(format!(
            "The call ran, but its result holds {number}, which is not a finite number."
        )));
    }
    Ok(json)
}

/// A serializer that only looks at floats.
#[derive(Clone, Copy)]
struct Search;

#[derive(Debug)]
enum Finding {
    NotFinite(f64),
    /// The value could be serialized only once.
    Unreadable,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Finding {}

impl ser::Error for Finding {
    fn custom<T: std::fmt::Display>(_: T) -> Self {
        Self::Unreadable
    }
}

type Name = &'static str;

/// Methods that have nothing to look at, and give `$output`.
macro_rules! pass {
    ($output:expr => $ty:ty: $($method:ident($($parameter:ty),*)),*) => {$(
        fn $method(self, $(_: $parameter),*) -> Result<$ty, Finding> {
            Ok($output)
        }
    )*};
}

/// Methods that look into one value.
macro_rules! descend {
    ($receiver:ty: $($method:ident($($parameter:ty),*)),*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $parameter,)* value: &T) -> Result<(), Finding> {
            value.serialize(Search)
        }
    )*};
}

impl ser::Serializer for Search {
    type Ok = ();
    type Error = Finding;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f64(self, number: f64) -> Result<(), Finding> {
        if number.is_finite() { Ok(()) } else { Err(Finding::NotFinite(number)) }
    }

    fn serialize_f32(self, number: f32) -> Result<(), Finding> {
        self.serialize_f64(number.into())
    }

    pass!(() => ():
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_bool(bool), serialize_char(char),
        serialize_str(&str), serialize_bytes(&[u8]), serialize_none(), serialize_unit(),
        serialize_unit_struct(Name), serialize_unit_variant(Name, u32, Name));
    pass!(Self => Self:
        serialize_seq(Option<usize>), serialize_map(Option<usize>), serialize_tuple(usize),
        serialize_struct(Name, usize), serialize_struct_variant(Name, u32, Name, usize),
        serialize_tuple_struct(Name, usize), serialize_tuple_variant(Name, u32, Name, usize));
    descend!(Self:
        serialize_some(), serialize_newtype_struct(Name), serialize_newtype_variant(Name, u32, Name));
}

macro_rules! compound {
    ($($kind:ident { $($methods:tt)* })*) => {$(
        impl ser::$kind for Search {
            type Ok = ();
            type Error = Finding;

            descend!(&mut Self: $($methods)*);
            pass!(() => (): end());
        }
    )*};
}

compound! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
