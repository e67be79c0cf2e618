//! `catalogen docs`

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::Path;

use anyhow::ensure;
use catalogen_backends::rest::is_secret_name;
use catalogen_formats::json::{items, text};
use catalogen_rules::Invalid;
use catalogen_spec::Catalog;
use catalogen_spec::model::{Expectation, Role, Test, Verb};
use serde_json::{Value, json};

use crate::arguments::Docs;
use crate::{catalog, hosts, inspect, write};

const LISTS: [&str; 4] = ["tools", "resources", "resourceTemplates", "prompts"];

pub fn docs(arguments: &Docs) -> anyhow::Result<()> {
    let subject = &arguments.subject;
    let file = subject.file.as_ref().filter(|file| inspect::saved(file).is_none());
    let catalog = file.map(|file| catalog::load(file)).transpose()?;
    let mut manifest = match &catalog {
        Some(catalog) => documented(catalog)?,
        None => inspect::manifest(subject)?,
    };
    if let Some(catalog) = &catalog {
        catalog::check_scopes(catalog, &arguments.scope)?;
    }
    let is_partial = arguments.public || !arguments.scope.is_empty();
    if is_partial {
        keep_only(&mut manifest, &arguments.scope)?;
    }
    let name = text(&manifest["serverInfo"]["name"]).to_owned();
    if let Some(url) = &arguments.url {
        let mut names = url.split(['?', '&']).skip(1).filter_map(|pair| pair.split('=').next());
        let has_user = url.split('/').nth(2).is_some_and(|host| host.contains('@'));
        ensure!(
            !has_user && !names.any(is_secret_name),
            Invalid::new("`--url` has credentials, which the page would show", "leave them out")
        );
        manifest["hosts"] = hosts::remote_entries(&name, url)?;
    } else if is_partial {
        // Whoever starts the server needs the variables of what was left out too.
    } else if let Some((catalog, file)) = catalog.as_ref().zip(file) {
        // One with Rust of its own is served only by its generated program.
        let command = match catalog.has_own_rust() {
            true => vec![elsewhere(Path::new(&name))],
            false => vec![elsewhere(Path::new("catalogen")), "serve".to_owned(), elsewhere(file)],
        };
        manifest["hosts"] = hosts::local_entries(&name, &command, &catalog.variables());
        manifest["variables"] = variables(catalog);
    } else if !subject.command.is_empty() {
        manifest["hosts"] = hosts::local_entries(&name, &shareable(&subject.command), &[]);
    }
    let files = catalogen_codegen::docs::files(&manifest, arguments.templates.as_deref())?;
    write::write(&arguments.out, "docs", &files, arguments.check)
}

/// Its manifest, with the arguments of the tests that succeed, and the claims that parameters take.
fn documented(catalog: &Catalog) -> anyhow::Result<Value> {
    let mut manifest = catalog.manifest()?;
    // A test that something is not found names that thing.
    let is_negative = |expected: &Expectation| match expected {
        Expectation::Finds { ids, .. } => ids.is_empty(),
        other => matches!(other, Expectation::Fails(_)),
    };
    let succeeds =
        |test: &&Test| test.verb == Verb::Call && !test.expectations.iter().any(is_negative);
    let mut examples = HashMap::<&str, Vec<_>>::new();
    for test in catalog.tests.iter().filter(succeeds) {
        examples.entry(&test.target).or_default().push(test.arguments.clone());
    }
    let tools = catalog.items.iter().filter(|item| matches!(item.role, Role::Tool(_)));
    let tools = HashMap::<_, _>::from_iter(tools.map(|item| (item.name.as_str(), item)));
    for tool in manifest["tools"].as_array_mut().into_iter().flatten() {
        let item = tools.get(text(&tool["name"])).copied();
        let params = item.into_iter().flat_map(|item| &item.params);
        let claims = params.filter_map(|param| param.from.as_deref());
        let claims = BTreeSet::from_iter(claims.chain(items(&tool["claims"]).iter().map(text)));
        let claims = Value::from_iter(claims);
        // Its tests can be about articles that are only for staff.
        let mut sources = item.into_iter().flat_map(|item| item.action.sources());
        if sources.all(|source| catalog::internal_scopes(catalog, source).is_empty()) {
            tool["exampleArguments"] =
                examples.remove(text(&tool["name"])).unwrap_or_default().into();
        }
        tool["claims"] = claims;
    }
    Ok(manifest)
}

/// Removes what a caller with only `scopes` would not see.
fn keep_only(manifest: &mut Value, scopes: &[String]) -> anyhow::Result<()> {
    let unknown =
        Invalid::new("a server does not list which scopes its items need", "name its catalog");
    ensure!(manifest["hasPolicies"] == true, unknown);
    let is_held = |scope: &Value| scopes.iter().any(|held| scope == held);
    for list in LISTS {
        if let Some(listed) = manifest[list].as_array_mut() {
            listed.retain(|item| items(&item["scopes"]).iter().all(is_held));
        }
    }
    Ok(())
}

/// Without their defaults, which can name the author's own machines.
fn variables(catalog: &Catalog) -> Value {
    let variables = catalog.all_variables().into_iter();
    variables
        .map(|own| json!({ "name": own.name, "is_required": own.default.is_none(), "is_secret": own.is_secret, "purpose": own.purpose }))
        .collect()
}

fn elsewhere(path: &Path) -> String {
    format!("/path/to/{}", path.file_name().unwrap_or_default().display())
}

/// `command` without the paths of this machine, and without what may be a secret.
fn shareable(command: &[OsString]) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for word in command.iter().map(|word| word.to_string_lossy()) {
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) if !flag.contains(':') => (&word[..=flag.len()], value),
            _ => ("", &*word),
        };
        let before = words
            .last()
            .filter(|before| flag.is_empty() && before.starts_with('-') && !before.contains('='));
        let name = before.map_or(flag, String::as_str).trim_matches(['-', '=']);
        let path = Path::new(value);
        let shown = match () {
            () if is_secret_name(name) || (value.contains("://") && value.contains(['@', '?'])) => {
                "…".to_owned()
            }
            () if path.is_absolute() || path.exists() => elsewhere(path),
            () => value.to_owned(),
        };
        words.push(format!("{flag}{shown}"));
    }
    words
}
