use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::{Argument, Error};

/// A call's arguments, as placeholders name them.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub names: &'a [String],
    pub values: &'a [&'a dyn Argument],
}

impl<'a> Arguments<'a> {
    /// `None` if it is absent.
    pub fn get(self, name: &str) -> Option<Cow<'a, Value>> {
        let position = self.names.iter().position(|known| known == name)?;
        Some(self.values[position].value()).filter(|value| !value.is_null())
    }

    /// What an argument has as Base64, which may be broken into lines.
    pub fn bytes(self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let Some(encoded) = self.get(name) else { return Ok(None) };
        let bytes = STANDARD.decode(encoded.as_str().unwrap_or_default().replace(['\r', '\n'], ""));
        bytes.map(Some).map_err(|_| Error::Explained(format!("`{name}` must be Base64.")))
    }
}
