//! What the macros expand to calls of. None of it is public interface.

mod callbacks;
pub mod clearable;
mod constants;
pub mod returns;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::schema::serde_view::Reader;
use crate::{Arguments, Parameter, ToolError};

pub use crate::launch::main;
pub use crate::observe::as_json_line;
pub use crate::registry::{Function, Methods, undefined};
pub use crate::states::States;
pub use callbacks::Callback;
pub use constants::{Texts, Time};
pub use inventory;

/// A type that a client can send.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument",
    label = "needs `Deserialize` and `JsonSchema`",
    note = "put `#[catalogen::mcp_type]` on your own type, without `(output)`; for shared state, write `#[mcp(state)]` before the parameter"
)]
pub trait Argument: DeserializeOwned + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {}

/// All that an expansion needs of an argument's type, behind one bound and so one error.
pub struct ArgumentOf<T> {
    pub parameter: fn(&str) -> Parameter,
    pub get: fn(&Arguments, &str) -> Result<T, ToolError>,
    pub rest: fn(&Arguments, &[&str]) -> Result<T, ToolError>,
}

pub const fn argument<T: Argument>() -> ArgumentOf<T> {
    ArgumentOf {
        parameter: |name| {
            let mut parameter = Parameter::of::<T>(name);
            parameter.reader = Some(Reader::of::<T>());
            parameter
        },
        get: clearable::parameter,
        rest: Arguments::rest,
    }
}
