//! `server.json`, which lists a bundle in the MCP registry.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Context, ensure};
use catalogen_formats::json::{items, text};
use catalogen_rules::{Invalid, Pattern};
use catalogen_spec::Catalog;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::manifest::{clipped, summary};
use crate::arguments::Bundle;

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const NAMES: &str = "^[a-zA-Z0-9.-]{1,100}/[a-zA-Z0-9._-]{1,99}$";
/// The registry takes a bundle from nowhere else.
const RELEASES: &str = r"^https://(www\.)?(github\.com/[^/]+/[^/]+/releases/download/[^/]+/[^/]+|gitlab\.com/.+/-/(releases|package_files)/.+)$";

pub(super) struct Listing<'a> {
    url: &'a str,
    file: PathBuf,
    /// What the file has already, which may be the user's own words.
    document: Value,
}

impl<'a> Listing<'a> {
    /// `None` unless it is asked for.
    pub fn of(arguments: &'a Bundle) -> anyhow::Result<Option<Self>> {
        let (Some(name), Some(url)) = (&arguments.registry, &arguments.url) else {
            return Ok(None);
        };
        ensure!(
            Pattern::new(NAMES)?.is_match(name),
            Invalid::new(
                format!("`{name}` is no name in the registry"),
                "write one such as io.github.acme/support"
            )
        );
        ensure!(
            Pattern::new(RELEASES)?.is_match(url),
            Invalid::new(
                "the registry takes a bundle only from a release on GitHub or GitLab",
                "write a URL such as https://github.com/acme/support/releases/download/v1/support.mcpb"
            )
        );
        let file = arguments.out.with_file_name("server.json");
        let document = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                json!({ "$schema": SCHEMA, "name": name })
            }
            read => serde_json::from_str(read?.trim_start_matches('\u{feff}')).unwrap_or_default(),
        };
        ensure!(
            document["name"] == **name,
            Invalid::new(
                format!("`{}` exists, and is not the listing of `{name}`", file.display()),
                "write the bundle to another folder"
            )
        );
        Ok(Some(Self { url, file, document }))
    }

    /// Sets the version and this bundle's package. Those of other platforms stay.
    pub fn write(mut self, catalog: &Catalog, bundle: &Path) -> anyhow::Result<()> {
        let digest = String::from_iter(
            Sha256::digest(fs::read(bundle)?).iter().map(|byte| format!("{byte:02x}")),
        );
        let document = &mut self.document;
        let words = [
            ("title", catalog.title.as_deref().map(clipped)),
            ("description", Some(summary(catalog))),
        ];
        for (key, value) in words {
            if let Some(value) = value.filter(|_| document.get(key).is_none()) {
                document[key] = value.into();
            }
        }
        document["version"] = catalog.version.as_str().into();
        let is_other = |package: &&Value| {
            text(&package["identifier"]).rsplit('/').next() != self.url.rsplit('/').next()
        };
        let own = json!({ "registryType": "mcpb", "identifier": self.url, "fileSha256": digest, "transport": { "type": "stdio" } });
        document["packages"] =
            items(&document["packages"]).iter().filter(is_other).cloned().chain([own]).collect();
        fs::write(&self.file, format!("{document:#}\n"))
            .with_context(|| format!("cannot write `{}`", self.file.display()))?;
        eprintln!("Wrote {}.", self.file.display());
        Ok(())
    }
}
