//! Finds which variant of an enum a name stands for, and so whether two names are aliases.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter::once;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer,
    Visitor,
};

/// The same number for all names of one variant, in the enum at the end of `way` within a `T`.
pub(super) fn identity<T: DeserializeOwned>(way: &[Option<&str>], name: &str) -> Option<u64> {
    let found = Cell::new(None);
    let _ = T::deserialize(Probe { way, name, found: &found });
    found.get()
}

/// A value that has nothing but the way to the enum. It ends in an error, since no `T` is wanted.
#[derive(Clone, Copy)]
struct Probe<'a> {
    /// Members' names, with `None` for an item of a list.
    way: &'a [Option<&'a str>],
    name: &'a str,
    found: &'a Cell<Option<u64>>,
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.way {
            [Some(member), way @ ..] => {
                visitor.visit_map(MapDeserializer::new(once((*member, Self { way, ..self }))))
            }
            [None, way @ ..] => visitor.visit_seq(SeqDeserializer::new(once(Self { way, ..self }))),
            [] => Err(Error::custom("no enum is here")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.way {
            [] => visitor.visit_enum(self),
            _ => Err(Error::custom("another enum is on the way")),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de, 'a> EnumAccess<'de> for Probe<'a> {
    type Error = Error;
    type Variant = <StrDeserializer<'a, Error> as EnumAccess<'de>>::Variant;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Self::Variant), Error> {
        // serde's derive reads the name as a private enum, with a variant for each of the type's.
        let identifier = seed.deserialize(StrDeserializer::<Error>::new(self.name))?;
        let mut hasher = DefaultHasher::new();
        std::mem::discriminant(&identifier).hash(&mut hasher);
        self.found.set(Some(hasher.finish()));
        Err(Error::custom("the variant is found"))
    }
}
