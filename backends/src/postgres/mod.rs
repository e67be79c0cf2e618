//! PostgreSQL databases.

#[cfg(feature = "postgres")]
mod bind;
#[cfg(feature = "postgres")]
mod database;
#[cfg(feature = "postgres")]
mod decode;
#[cfg(feature = "postgres")]
mod errors;
#[cfg(feature = "postgres")]
mod infer;
#[cfg(feature = "postgres")]
mod rights;
#[cfg(feature = "postgres")]
mod session;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Variables;

#[cfg(feature = "postgres")]
pub use database::Database;

/// A source with the key `postgres`.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The URL of a PostgreSQL database, such as `${DATABASE_URL}`.
    #[serde(rename(deserialize = "postgres"))]
    pub location: String,
    /// The longest that a statement may take: 20s by default.
    pub timeout: Option<String>,
    /// What is set for each call's transaction, such as `app.customer: "{caller.sub}"` for row-level security.
    pub settings: IndexMap<String, String>,
}

impl Variables for Settings {
    fn settings(&mut self) -> Vec<&mut String> {
        [&mut self.location].into_iter().chain(self.settings.values_mut()).collect()
    }
}
