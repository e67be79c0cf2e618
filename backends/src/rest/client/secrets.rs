//! Keeps an echo of a credential from getting further.

use catalogen_rules::Invalid;
use catalogen_rules::raw;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::rest::is_secret_name;

/// A shorter "secret" would match ordinary data.
const MIN_SECRET_LENGTH: usize = 6;

/// What a service might echo, and must not get further.
#[derive(Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn add_all(&mut self, secrets: impl IntoIterator<Item = String>) {
        for secret in secrets.into_iter().filter(|secret| secret.len() >= MIN_SECRET_LENGTH) {
            let quoted = raw::quote(&secret);
            let in_json = &quoted[1..quoted.len() - 1];
            self.0.extend([
                catalogen_rules::encode_segment(&secret),
                in_json.replace('/', r"\/"),
                in_json.to_owned(),
                secret,
            ]);
        }
        self.0.dedup();
    }

    pub fn redact(&self, text: String) -> String {
        self.0.iter().fold(text, |text, secret| {
            if text.contains(secret) { text.replace(secret, "[redacted]") } else { text }
        })
    }
}

pub(super) fn set_header(
    headers: &mut HeaderMap,
    name: &str,
    value: &str,
    secrets: &mut Secrets,
) -> Result<(), Invalid> {
    let invalid = || {
        Invalid::because(format!(
            "The header `{name}` cannot hold line breaks or control characters."
        ))
    };
    let mut header = HeaderValue::from_bytes(value.trim().as_bytes()).map_err(|_| invalid())?;
    if is_secret_name(name) {
        header.set_sensitive(true);
        secrets.add_all(value.split_whitespace().last().map(String::from));
    }
    headers.insert(
        HeaderName::try_from(name)
            .map_err(|_| Invalid::because(format!("`{name}` is not a header name")))?,
        header,
    );
    Ok(())
}
