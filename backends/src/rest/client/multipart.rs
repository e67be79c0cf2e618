//! A body of `multipart/form-data`.

use futures_util::{FutureExt as _, TryStreamExt as _};
use reqwest::multipart::{Form, Part};

use super::arguments::Arguments;
use super::encode::filled;
use super::styles;
use crate::Error;
use crate::rest::{File, Request};

/// The body's type and its bytes. `fields` are encoded as for a plain form.
pub(super) fn body(
    request: &Request,
    fields: &str,
    arguments: Arguments<'_>,
) -> Result<(String, Vec<u8>), Error> {
    let mut form = Form::new().percent_encode_noop();
    for (name, value) in form_urlencoded::parse(fields.as_bytes()) {
        form = form.text(quotable(&name), value.into_owned());
    }
    for (name, file) in &request.files {
        if let Some(part) = part(name, file, arguments)? {
            form = form.part(quotable(name), part);
        }
    }
    let media_type = format!("multipart/form-data; boundary={}", form.boundary());
    // As bytes and not as a stream, so that a retry or a redirect can send it again.
    let append = async |mut all: Vec<u8>, chunk| {
        all.extend(chunk);
        Ok(all)
    };
    let bytes = form.into_stream().try_fold(Vec::new(), append).now_or_never();
    Ok((media_type, bytes.expect("every part is in memory").map_err(Error::internal)?))
}

/// `None` if its contents are absent.
fn part(field: &str, file: &File, arguments: Arguments<'_>) -> Result<Option<Part>, Error> {
    let contents = match (&file.bytes, &file.text) {
        (Some(name), _) => arguments.bytes(name)?,
        (None, name) => {
            let text = name.as_ref().and_then(|name| arguments.get(name));
            text.map(|text| styles::items(&text).concat().into_bytes())
        }
    };
    let Some(contents) = contents else { return Ok(None) };
    let name = filled(&file.name.parts, arguments)?;
    let name = name.map_or_else(|| field.to_owned(), |name| styles::items(&name).concat());
    // Some services save a file under the name that it is sent with.
    if name.contains(['/', '\\']) || name.trim_matches(['.', ' ']).is_empty() {
        return Err(Error::Explained(
            "A file's name cannot be empty, or hold `/` or `\\`.".to_owned(),
        ));
    }
    let media_type = mime_guess::from_path(&name).first_or_octet_stream();
    let part = Part::bytes(contents).file_name(quotable(&name));
    part.mime_str(media_type.as_ref()).map(Some).map_err(Error::internal)
}

/// As a browser writes a name between quotes.
fn quotable(name: &str) -> String {
    name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A").replace('\\', "%5C")
}
