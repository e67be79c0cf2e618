//! Help articles: loading the public ones, and searching them.
//!
//! [`Settings`] describes a source. With the feature `load`, it reads the source's files into a
//! [`Pack`]. With the feature `search`, it opens as a `Library`. With the feature `remote`, it
//! fetches a site or a help desk into a copy, which is then loaded as files are.

#![cfg_attr(
    not(feature = "remote"),
    allow(dead_code, reason = "each feature uses a part of what they share")
)]

mod article;
mod cache;
#[cfg(feature = "load")]
mod copy;
mod embedded;
#[cfg(feature = "remote")]
mod fetch;
pub mod language;
#[cfg(feature = "search")]
mod library;
#[cfg(feature = "load")]
pub mod load;
mod markdown;
#[cfg(feature = "search")]
mod outline;
mod pack;
#[cfg(feature = "search")]
mod progress;
mod remote;
#[cfg(feature = "search")]
mod search;
mod settings;
mod tags;
#[cfg(any(feature = "load", feature = "search"))]
mod words;

pub use catalogen_backends::rest::{ApiKey, Auth, Basic, OAuth};

pub use article::{Article, DEFAULT_LIMIT, FIELDS, FILTERS, Inventory, ROLES, View};
#[cfg(feature = "load")]
pub use cache::folder as cache_folder;
#[cfg(feature = "remote")]
pub use fetch::Synced;
#[cfg(feature = "search")]
pub use library::{Library, Reading, Visitor, WEAK};
pub use markdown::plain as plain_text;
pub use pack::Pack;
pub use remote::{Publisher, Remote};
#[cfg(feature = "search")]
pub use search::{Query, topic_of};
pub use settings::{Audience, Settings};
