//! Turns whatever a function returns into a result.
//!
//! `Result<T, String>` and `String` are both `Serialize`, yet each needs its own treatment, and
//! traits cannot overlap. Method lookup can choose, though: an inherent method wins over a
//! trait's, and so does the method that needs fewer dereferences. The expansion calls these
//! methods on concrete types, so aliases such as `io::Result` work too.

use std::borrow::Cow;
use std::error::Error;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Cause;
use crate::schema::raw;
use crate::{Content, Contents, Message, Output, Structured, Tool, ToolError};

/// The traits that the expansion needs in scope, without their names.
pub mod conversions {
    pub use super::{
        AsBoxed as _, AsDebug as _, AsError as _, AsText as _, AsToolError as _, PlainType as _,
        PlainValue as _,
    };
}

/// A function's return type.
pub struct Type<T>(pub PhantomData<T>);

/// A function's return value.
pub struct Value<T>(pub T);

impl<T, E> Type<Result<T, E>> {
    pub fn success(self) -> PhantomData<T> {
        PhantomData
    }
}

impl<T, E> Value<Result<T, E>> {
    pub fn split(self) -> Result<T, E> {
        self.0
    }
}

impl<T> Value<Option<T>> {
    pub fn found(self) -> Option<T> {
        self.0
    }
}

impl<T: IntoContents> Value<T> {
    pub fn contents(self) -> Result<Vec<Contents>, ToolError> {
        Ok(self.0.into_contents())
    }
}

/// What the methods of [`Type`] do for all other types.
pub trait PlainType<T> {
    fn success(self) -> PhantomData<T>;
}

impl<T> PlainType<T> for Type<T> {
    fn success(self) -> PhantomData<T> {
        PhantomData
    }
}

/// What the methods of [`Value`] do for all other types.
pub trait PlainValue<T> {
    fn split(self) -> Result<T, !>;
    fn found(self) -> Option<T>;
    fn contents(self) -> Result<Vec<Contents>, ToolError>
    where
        T: ResourceData;
}

impl<T> PlainValue<T> for Value<T> {
    fn split(self) -> Result<T, !> {
        Ok(self.0)
    }

    fn found(self) -> Option<T> {
        Some(self.0)
    }

    fn contents(self) -> Result<Vec<Contents>, ToolError>
    where
        T: ResourceData,
    {
        Ok(vec![Contents::json(&self.0)?])
    }
}

/// Picks how to convert an error. Its method is called on `&&&&Rank(…)`, and the first impl that fits wins.
pub struct Rank<E>(PhantomData<E>);

/// It takes the whole result, since code that holds an error of the type `!` is unreachable, and is warned of.
pub fn rank<T, E>(_: &Result<T, E>) -> Rank<E> {
    Rank(PhantomData)
}

macro_rules! conversion {
    ($name:ident for $receiver:ty where [$($bounds:tt)*] => $convert:expr) => {
        pub trait $name<E> {
            fn conversion(self) -> fn(E) -> ToolError;
        }

        impl<E> $name<E> for $receiver where $($bounds)* {
            fn conversion(self) -> fn(E) -> ToolError {
                $convert
            }
        }
    };
}

// A bare string is usually some other error's text, so it is not for the model.
conversion!(AsText for &&&&Rank<E> where [E: AsRef<str>] => |error| ToolError::caused_by(Cause::Foreign, error.as_ref()));
conversion!(AsToolError for &&&Rank<E> where [E: Into<ToolError>] => E::into);
conversion!(AsError for &&Rank<E> where [E: Error + 'static] => |error| ToolError::from_chain(&error));
conversion!(AsBoxed for &Rank<E> where [E: Deref<Target: DynError>] => |error| ToolError::from_chain(error.as_dyn()));
conversion!(AsDebug for Rank<E> where [E: Debug] => |error| ToolError::caused_by(Cause::Foreign, format!("{error:?}")));

impl<E> Clone for Rank<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Rank<E> {}

/// What `anyhow::Error` and boxed errors dereference to.
pub trait DynError {
    fn as_dyn(&self) -> &(dyn Error + 'static);
}

impl DynError for dyn Error {
    fn as_dyn(&self) -> &(dyn Error + 'static) {
        self
    }
}

impl DynError for dyn Error + Send + Sync {
    fn as_dyn(&self) -> &(dyn Error + 'static) {
        self
    }
}

/// What a tool can return. `Kind` only keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "needs `Serialize` and `JsonSchema`",
    note = "put `#[catalogen::mcp_type]` on your own type, or return `catalogen::Content`"
)]
pub trait ToolValue<Kind> {
    fn declare(tool: Tool) -> Tool;
    fn into_output(self) -> Result<Output, ToolError>;
}

pub enum Data {}
pub enum Blocks {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> ToolValue<Data> for T {
    fn declare(tool: Tool) -> Tool {
        tool.returns::<T>()
    }

    fn into_output(self) -> Result<Output, ToolError> {
        // serde_json escapes a byte at a time, and long results are mostly one string.
        if T::schema_id() == String::schema_id()
            && let Ok(serde_json::Value::String(text)) = serde_json::to_value(&self)
        {
            return Ok(Output::of_json_text(raw::quote(&text)));
        }
        Output::json(&self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Many<Content>> ToolValue<Blocks> for T {
    fn declare(tool: Tool) -> Tool {
        tool
    }

    fn into_output(self) -> Result<Output, ToolError> {
        Ok(Output::blocks(self.into_many()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> ToolValue<Self> for Structured<T> {
    fn declare(tool: Tool) -> Tool {
        tool.returns::<T>()
    }

    fn into_output(self) -> Result<Output, ToolError> {
        Self::into_output(self)
    }
}

#[diagnostic::do_not_recommend]
impl ToolValue<Self> for Output {
    fn declare(tool: Tool) -> Tool {
        tool
    }

    fn into_output(self) -> Result<Output, ToolError> {
        Ok(self)
    }
}

/// All that an expansion needs of a tool's return type, behind one bound and so one error.
pub struct ToolValueOf<T> {
    pub declare: fn(Tool) -> Tool,
    pub into_output: fn(T) -> Result<Output, ToolError>,
}

pub fn tool_value<T: ToolValue<Kind>, Kind>(_: PhantomData<T>) -> ToolValueOf<T> {
    ToolValueOf { declare: T::declare, into_output: T::into_output }
}

/// One `T` or several.
pub trait Many<T> {
    fn into_many(self) -> Vec<T>;
}

macro_rules! many {
    ($($item:ty),*) => {$(
        impl Many<$item> for $item {
            fn into_many(self) -> Vec<$item> {
                vec![self]
            }
        }

        impl Many<$item> for Vec<$item> {
            fn into_many(self) -> Vec<$item> {
                self
            }
        }

        impl Many<$item> for Option<$item> {
            fn into_many(self) -> Vec<$item> {
                self.into_iter().collect()
            }
        }

        impl<const N: usize> Many<$item> for [$item; N] {
            fn into_many(self) -> Vec<$item> {
                self.into()
            }
        }
    )*};
}

many!(Content, Contents, Message);

/// What a resource returns as it is.
pub trait IntoContents {
    fn into_contents(self) -> Vec<Contents>;
}

impl<T: Many<Contents>> IntoContents for T {
    fn into_contents(self) -> Vec<Contents> {
        self.into_many()
    }
}

impl<const N: usize> IntoContents for &[u8; N] {
    fn into_contents(self) -> Vec<Contents> {
        vec![Contents::bytes(self)]
    }
}

/// What a resource returns as JSON.
#[diagnostic::on_unimplemented(
    message = "a resource cannot return `{Self}`",
    note = "return a string, bytes, `catalogen::Contents`, or a type that is `Serialize`"
)]
pub trait ResourceData: Serialize {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> ResourceData for T {}

/// What a prompt can return.
#[diagnostic::on_unimplemented(
    message = "a prompt cannot return `{Self}`",
    note = "return a string, a `catalogen::Message`, or a `Vec` of them"
)]
pub trait PromptValue {
    fn into_messages(self) -> Vec<Message>;
}

#[diagnostic::do_not_recommend]
impl<T: Many<Message>> PromptValue for T {
    fn into_messages(self) -> Vec<Message> {
        self.into_many()
    }
}

macro_rules! one_of {
    ($trait:ident::$method:ident -> $item:ident::$make:ident for $($source:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl $trait for $source {
            fn $method(self) -> Vec<$item> {
                vec![$item::$make(self)]
            }
        }
    )*};
}

one_of!(IntoContents::into_contents -> Contents::text for String, &String, &str, Box<str>, Cow<'_, str>);
one_of!(IntoContents::into_contents -> Contents::bytes for Vec<u8>, &Vec<u8>, &[u8], Box<[u8]>, Cow<'_, [u8]>);
one_of!(PromptValue::into_messages -> Message::user for String, &String, &str, Cow<'_, str>, Content);
