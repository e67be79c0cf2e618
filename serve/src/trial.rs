//! Trims a catalog for `catalogen call` and `catalogen test`.

use std::path::Path;

use catalogen_backends::OpenError;
use catalogen_rules::{Invalid, name};
use catalogen_spec::Catalog;
use catalogen_spec::model::{Action, Item, Role, ToolOptions};

use crate::sources::{self, Sandbox, Writes};

fn tools(catalog: &mut Catalog) -> impl Iterator<Item = &mut ToolOptions> {
    catalog.items.iter_mut().filter_map(|item| match &mut item.role {
        Role::Tool(options) => Some(options),
        Role::Resource { .. } | Role::Prompt => None,
    })
}

/// Fits the tools to a client that has neither tasks nor apps.
pub fn answer_directly(catalog: &mut Catalog) {
    for options in tools(catalog) {
        options.task = None;
        options.app = None;
    }
}

/// Lets the catalog's own tests call its internal tools.
pub fn expose_internal_tools(catalog: &mut Catalog) {
    for options in tools(catalog) {
        options.is_internal = false;
    }
}

/// Drops all but one tool and those of its steps, so that only its sources are opened.
pub fn keep_only_tool(catalog: &mut Catalog, wanted: &str) -> Result<(), Invalid> {
    catalog.items.retain(|item| matches!(item.role, Role::Tool(_)));
    match catalog.items.iter().find(|tool| tool.name == wanted) {
        Some(tool) if tool.is_internal() => Err(Invalid::new(
            format!("`{wanted}` is internal, so no client can call it"),
            "try it under `tests:`, with `catalogen test`",
        )),
        Some(tool) => {
            let steps = if let Action::Steps(steps) = &tool.action { Some(steps) } else { None };
            let called = Vec::from_iter(
                steps.iter().flat_map(|steps| steps.all()).map(|step| step.tool.clone()),
            );
            catalog.items.retain(|tool| tool.name == wanted || called.contains(&tool.name));
            Ok(())
        }
        None => {
            let listed = catalog.items.iter().filter(|tool| !tool.is_internal());
            let advice = name::suggest(wanted, listed.map(|tool| tool.name.as_str()));
            Err(Invalid::new(format!("unknown tool `{wanted}`"), advice))
        }
    }
}

/// Makes it safe to test: REST calls go to `mock` with no credentials, and SQLite writes go to
/// copies in `scratch`. Returns the tools that would still change real data, and must not be called.
pub fn isolate(
    catalog: &mut Catalog,
    mock: &str,
    scratch: &Path,
) -> Result<Vec<String>, OpenError> {
    let mut unsafe_tools = Vec::new();
    for (name, source) in &mut catalog.sources {
        let writes_here = |item: &&Item| item.written_sources().contains(&name.as_str());
        let writers: Vec<_> = catalog.items.iter().filter(writes_here).collect();
        let sandbox = Sandbox { mock, copy: &scratch.join(name), folder: &catalog.folder };
        if sources::isolate(name, source, !writers.is_empty(), &sandbox)? == Writes::RealData {
            unsafe_tools.extend(writers.iter().map(|item| item.name.clone()));
        }
    }
    for item in &mut catalog.items {
        drop_credentials(&mut item.action);
        item.claims.retain(|claim| claim != name::TOKEN_CLAIM);
    }
    Ok(unsafe_tools)
}

fn drop_credentials(action: &mut Action) {
    match action {
        Action::Rest(request) => request.headers.retain(|_, value| !value.as_str().contains("${")),
        Action::Search { .. }
        | Action::Get { .. }
        | Action::Article { .. }
        | Action::Sql { .. }
        | Action::Steps(_)
        | Action::Rust
        | Action::Text(_)
        | Action::File { .. }
        | Action::Template(_) => {}
    }
}
