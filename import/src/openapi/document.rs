//! Reading the document, and finding its operations.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use catalogen_formats::json::{items, members, text};
use catalogen_formats::yaml::Content;
use catalogen_formats::{text as files, yaml};
use catalogen_rules::Invalid;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::swagger;
use crate::prose;

pub(super) const METHODS: [&str; 8] =
    ["get", "head", "options", "post", "put", "patch", "delete", "trace"];
const MAX_HOPS: usize = 32;

pub(super) struct Document(pub Value);

pub(super) struct Operation<'a> {
    pub name: String,
    pub method: &'static str,
    pub path: &'a str,
    pub spec: &'a Value,
    /// The path's own entry, with the parameters and servers that its operations share.
    pub shared: &'a Value,
}

impl Operation<'_> {
    pub fn writes(&self) -> bool {
        !matches!(self.method, "get" | "head" | "options")
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Value> {
        items(&self.shared["parameters"]).iter().chain(items(&self.spec["parameters"]))
    }
}

impl fmt::Display for Operation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method.to_uppercase(), self.path.escape_debug())
    }
}

/// Why an operation, or a part of one, cannot be imported.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Unsupported(String);

impl Unsupported {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// `is_choice` keeps a version such as `1.10` from becoming the number 1.1.
fn to_json(node: &yaml::Node, is_choice: bool) -> Value {
    let member = |(key, value): &(yaml::Node, yaml::Node)| {
        let key = key.text().unwrap_or_default();
        let is_of_text = node
            .entry("type")
            .is_none_or(|(_, ty)| !matches!(ty.text(), Some("number" | "integer")));
        (key.to_owned(), to_json(value, is_of_text && ["enum", "const", "default"].contains(&key)))
    };
    match &node.content {
        Content::Map(entries) => entries.iter().map(member).collect(),
        Content::List(items) => items.iter().map(|item| to_json(item, is_choice)).collect(),
        _ => match (serde_json::to_value(node.to_value()).unwrap_or_default(), node.text()) {
            (Value::Number(number), Some(written))
                if is_choice && number.to_string() != written =>
            {
                written.into()
            }
            (value, _) => value,
        },
    }
}

impl Document {
    pub fn read(file: &Path) -> Result<Self, Invalid> {
        if file.to_string_lossy().contains("://") {
            return Err(Invalid::new(
                "nothing is fetched",
                "save the document as a file, and name that",
            ));
        }
        let source =
            files::read(file, None).map_err(|problem| problem.invalid.within(problem.place))?;
        // JSON is read as YAML too where it can be, since only that keeps how a number was written.
        let root = match yaml::parse(&source) {
            Ok((documents, _)) => {
                documents.first().map(|root| to_json(root, false)).unwrap_or_default()
            }
            Err(mistake) => serde_json::from_str(&source).map_err(|_| {
                mistake.invalid.within(format_args!("{}:{}", file.display(), mistake.position.line))
            })?,
        };
        let is_version =
            |key: &str, start: &str| root[key].to_string().trim_matches('"').starts_with(start);
        if is_version("swagger", "2") {
            Ok(Self(swagger::upgrade(&Self(root))))
        } else if is_version("openapi", "3.") {
            Ok(Self(root))
        } else {
            Err(Invalid::new(
                format!("`{}` is not an OpenAPI document", file.display()),
                "it needs `openapi: 3.x` or `swagger: \"2.0\"` at its top",
            ))
        }
    }

    /// Follows `$ref`s within the document.
    pub fn resolve<'a>(&'a self, mut value: &'a Value) -> Result<&'a Value, Unsupported> {
        for _ in 0..MAX_HOPS {
            let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
            value = self.target(reference)?;
        }
        Err(Unsupported::new("its `$ref`s go round in a circle"))
    }

    pub fn target(&self, reference: &str) -> Result<&Value, Unsupported> {
        let shown = reference.escape_debug();
        let pointer = reference.strip_prefix('#').ok_or_else(|| {
            Unsupported::new(format!("`{shown}` is in another document, which is not fetched"))
        })?;
        let decoded = || self.0.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        self.0
            .pointer(pointer)
            .or_else(decoded)
            .ok_or_else(|| Unsupported::new(format!("`{shown}` is not in the document")))
    }

    /// All of them are named, chosen or not, so that a name never depends on the choice.
    pub fn operations(
        &self,
        longest_name: usize,
        left_out: &mut Vec<String>,
    ) -> Vec<Operation<'_>> {
        let mut operations = Vec::new();
        for (path, shared) in members(&self.0["paths"]).filter(|(path, _)| !path.starts_with("x-"))
        {
            let Ok(shared) = self.resolve(shared).map_err(|reason| {
                left_out.push(format!("{} is not imported: {reason}", path.escape_debug()))
            }) else {
                continue;
            };
            for method in METHODS.into_iter().filter(|method| shared[method].is_object()) {
                let id = prose::snake(text(&shared[method]["operationId"]));
                // FastAPI adds the path and the method to each function's name.
                let id = id
                    .strip_suffix(&format!("_{}", prose::snake(&format!("{path} {method}"))))
                    .map_or(id.clone(), String::from);
                let name = if id.is_empty() {
                    prose::snake(&format!("{method} {}", path.replace('{', " by ")))
                } else {
                    id
                };
                let name = if name.starts_with(|c: char| c.is_ascii_digit()) {
                    format!("{method}_{name}")
                } else {
                    name
                };
                operations.push(Operation { name, method, path, spec: &shared[method], shared });
            }
        }
        let mut uses = HashMap::<String, usize>::new();
        operations
            .iter()
            .for_each(|operation| *uses.entry(operation.name.clone()).or_default() += 1);
        for operation in operations
            .iter_mut()
            .filter(|operation| uses[&operation.name] > 1 || operation.name.len() > longest_name)
        {
            // From the method and the path, so that it stays when other operations come and go.
            let [a, b, c] = Sha256::digest(operation.to_string())[..3] else { continue };
            let start = &operation.name[..operation.name.len().min(longest_name - 7)];
            operation.name = format!("{}_{a:02x}{b:02x}{c:02x}", start.trim_end_matches('_'));
        }
        operations
    }
}
