//! What a catalog's tools do, served or generated. None of it knows of the protocol.
//!
//! Each kind of source has a module with two halves:
//!
//! - Its *description* is plain data: the `Settings` of a source, and an action such as
//!   [`rest::Request`]. `check` reads these from the catalog, `serve` uses them as they are, and
//!   `generate` prints them as Rust. So that it can leave out the fields that are empty, their
//!   `Default` is always the derived one.
//! - Its *driver*, behind a feature, [opens](Open) the source and runs an [`Operation`] on it.

mod argument;
pub mod caller;
mod encoded;
mod envelope;
mod error;
pub mod float;
pub mod keys;
pub mod mysql;
mod operation;
#[cfg(feature = "live")]
mod outcome;
#[cfg(feature = "live")]
mod paging;
pub mod postgres;
pub mod rest;
mod shape;
mod source;
pub mod sql;
pub mod sqlite;
pub mod steps;
#[cfg(feature = "template")]
pub mod template;
#[cfg(feature = "live")]
mod trace;
mod values;
pub mod variables;

pub use {bigdecimal, jiff};

pub use argument::{Argument, Parsed};
pub use caller::Caller;
pub use encoded::Encoded;
pub use envelope::{CURSOR, Capped, Envelope, Page, Trimmed};
pub use error::Error;
pub use operation::Operation;
pub use shape::{Caps, Shape};
pub use source::{Open, OpenError, Pending, Probe};
pub use values::{Date, DateTime, Decimal, Json, ParseError};
pub use variables::{Environment, Variables};
