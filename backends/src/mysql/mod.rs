//! MySQL and MariaDB databases.

#[cfg(feature = "mysql")]
mod bind;
#[cfg(feature = "mysql")]
mod database;
#[cfg(feature = "mysql")]
mod decode;
#[cfg(feature = "mysql")]
mod errors;
#[cfg(feature = "mysql")]
mod options;
#[cfg(feature = "mysql")]
mod session;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Variables;

#[cfg(feature = "mysql")]
pub use database::Database;

/// Stands in a statement for the items of a list. MySQL has no arrays, so each call puts as many
/// placeholders there as it needs.
pub const LIST: &str = "/* each item */ ?";

/// Stands in a statement for a number. MariaDB computes with a bound decimal as with a float, so
/// each call casts it there, to as many places as it has.
pub const NUMBER: &str = "/* a number */ ?";

/// A source with the key `mysql`.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The URL of a MySQL or MariaDB database, such as `${DATABASE_URL}`.
    #[serde(rename(deserialize = "mysql"))]
    pub location: String,
    /// The longest that a statement may take: 20s by default.
    pub timeout: Option<String>,
}

impl Variables for Settings {
    fn settings(&mut self) -> Vec<&mut String> {
        vec![&mut self.location]
    }
}
