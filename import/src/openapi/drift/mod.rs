//! Finds where a catalog's requests no longer fit an OpenAPI document.

mod comparison;
mod matching;
mod received;
mod sent;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use catalogen_rules::Invalid;
use catalogen_spec::model::Action;
use catalogen_spec::{Catalog, Diagnostic};

use super::document::Document;
use super::shapes::Shapes;
use super::{requests, responses};
use comparison::Comparison;
use matching::operation_of;

/// The outcome of [`drift`].
pub struct Drift {
    /// An error is a call that would fail or mislead.
    pub findings: Vec<Diagnostic>,
    /// How many requests go to a source that the document describes.
    pub compared: usize,
}

/// Compares the requests to each source that has any of its operations in the document at `file`.
pub fn drift(catalog: &Catalog, file: &Path) -> Result<Drift, Invalid> {
    let document = Document::read(file)?;
    let operations = document.operations(usize::MAX, &mut Vec::new());
    let mut shapes = Shapes::new(&document);
    // An import widens shared types by the examples of any operation, so all are read first.
    let mut declared = HashMap::new();
    for operation in &operations {
        let read = requests::of(operation, &mut shapes)
            .ok()
            .zip(responses::of(operation, &mut shapes).ok());
        declared.insert(operation.to_string(), read);
    }
    let base = document.0["servers"][0]["url"].as_str().unwrap_or_default().trim_end_matches('/');
    let mut requests = Vec::new();
    for item in &catalog.items {
        if let Action::Rest(request) = &item.action
            && request.graphql.is_none()
        {
            requests.push((item, request, operation_of(request, &operations, base)));
        }
    }
    let described: HashSet<_> = requests
        .iter()
        .filter(|(.., found)| found.is_some())
        .map(|(_, request, _)| request.source.clone())
        .collect();
    requests.retain(|(_, request, _)| described.contains(&request.source));
    if requests.is_empty() {
        return Err(Invalid::new(
            format!("no request of the catalog is in `{}`", file.display()),
            "name the document of a service that it calls",
        ));
    }
    let mut findings = Vec::new();
    for (item, request, operation) in &requests {
        let mut comparison = Comparison {
            catalog,
            shapes: &shapes,
            item,
            findings: &mut findings,
            seen: HashSet::new(),
        };
        match operation {
            None => comparison.gone(request, &operations),
            Some(operation) => {
                comparison.operation(request, operation, declared[&operation.to_string()].as_ref())
            }
        }
    }
    Ok(Drift { findings, compared: requests.len() })
}
