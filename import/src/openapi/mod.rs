//! A Swagger 2.0 or OpenAPI 3 document as an ordinary catalog.

mod bodies;
mod document;
mod drift;
mod paging;
mod parts;
mod requests;
mod responses;
mod selection;
mod shapes;
mod sources;
mod swagger;
mod tools;

use std::path::Path;

use catalogen_contract::MAX_PAIR_LENGTH;
use catalogen_formats::json::{items, text};
use catalogen_rules::Invalid;
use serde_json::{Map, json};

use crate::{prose, yaml_writer};
use document::Document;
use parts::Side;
use shapes::Shapes;
use sources::Sources;
use tools::{share_headers, tool};

pub use drift::{Drift, drift};
pub use selection::Selection;

/// An operation that became a tool.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The tool's name.
    pub name: String,
    /// Such as `GET /pets/{id}`.
    pub operation: String,
    /// Its tags.
    pub tags: Vec<String>,
}

/// The outcome of [`import`].
#[derive(Clone, Debug, Default)]
pub struct Import {
    /// The catalog's text.
    pub yaml: String,
    /// What it holds.
    pub tools: Vec<Imported>,
    /// Each operation, parameter or rule that could not be expressed, with the reason.
    pub left_out: Vec<String>,
    /// How many operations match, but write and were not asked for.
    pub unasked_writes: usize,
}

/// Converts the document in `file`. Nothing is fetched, and none of its text becomes code or a variable.
pub fn import(file: &Path, selection: &Selection) -> Result<Import, Invalid> {
    let document = Document::read(file)?;
    let server = prose::server_name(text(&document.0["info"]["title"]));
    let mut import = Import::default();
    let operations = document.operations(MAX_PAIR_LENGTH - server.len(), &mut import.left_out);
    selection.check(&operations)?;

    let mut shapes = Shapes::new(&document);
    let mut sources = Sources::new(&document, &server, selection.scheme.as_deref())?;
    let mut drafts = Vec::new();
    for operation in operations.iter().filter(|operation| selection.matches(operation)) {
        if operation.writes() && !selection.writes {
            import.unasked_writes += 1;
            continue;
        }
        let drafted = requests::of(operation, &mut shapes).and_then(|mut request| {
            let answer = responses::of(operation, &mut shapes)?;
            let returns = answer.map(|answer| {
                paging::detect(operation, &mut request, &answer, &mut shapes).unwrap_or(answer)
            });
            Ok((operation, sources.for_operation(operation, &mut shapes.notes)?, request, returns))
        });
        let notes = indexmap::IndexSet::<_>::from_iter(std::mem::take(&mut shapes.notes));
        match drafted {
            Ok(draft) => {
                drafts.push(draft);
                import
                    .left_out
                    .extend(notes.into_iter().map(|note| format!("{operation}: {note}")));
            }
            Err(reason) => import.left_out.push(format!("{operation} is not imported: {reason}")),
        }
    }
    if drafts.is_empty() {
        let advice = if import.unasked_writes > 0 {
            "all that match write, so pass --writes".to_owned()
        } else if import.left_out.is_empty() {
            "the document has none under `paths`".to_owned()
        } else {
            import.left_out.join("\n")
        };
        return Err(Invalid::new("there is no operation to import", advice));
    }

    if sources.alternatives.len() > 1 {
        let names =
            Vec::from_iter(sources.alternatives.iter().map(|name| name.escape_debug().to_string()));
        import.left_out.push(format!(
            "there are several ways to sign in; --auth chooses one of {}",
            names.join(", ")
        ));
    }
    let mut sources = sources.to_catalog();
    let mut tools = Map::new();
    for (operation, source, mut request, returns) in drafts {
        // Only now, since the examples of later operations can add to a shared type.
        shapes.fit_budget(&mut request.params);
        import.left_out.extend(shapes.notes.drain(..).map(|note| format!("{operation}: {note}")));
        let returns = returns.map(|returns| shapes.spec(&returns, Side::Response));
        tools.insert(
            operation.name.clone(),
            tool(operation, &source, request, returns, &mut shapes),
        );
        let tags =
            items(&operation.spec["tags"]).iter().map(|tag| prose::plain(text(tag), 60)).collect();
        import.tools.push(Imported {
            name: operation.name.clone(),
            operation: operation.to_string(),
            tags,
        });
    }
    share_headers(&mut sources, &mut tools);
    let mut catalog = json!({ "catalogen": 1, "name": server, "sources": sources, "types": shapes.into_types(), "tools": tools });
    if let Some(members) = catalog.as_object_mut() {
        members.retain(|_, section| *section != json!({}));
    }
    let advice = "# Imported from an OpenAPI document. Keep the tools that a model needs, and cut each `returns`\n# down to the fields that may leave the server.\n";
    import.yaml = advice.to_owned() + &yaml_writer::document(&catalog);
    Ok(import)
}
