//! REST services.

#[cfg(feature = "rest")]
mod client;
mod placeholder;
mod request;
mod settings;
mod validators;

pub use catalogen_rules::name::is_secret as is_secret_name;
#[cfg(feature = "rest")]
pub use client::{Download, Fetched, Service, is_refusal_path};
pub use placeholder::{Part, Pattern};
pub use request::{Body, CLEAR, File, Pages, Request, Style};
#[cfg(feature = "url")]
pub use settings::base_url;
pub use settings::{ApiKey, Auth, Basic, FailureRule, OAuth, Settings};
pub use validators::Validators;
