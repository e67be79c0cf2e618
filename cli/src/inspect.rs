//! `catalogen check`, `manifest` and `diff`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anstream::{eprint, eprintln, println};
use anyhow::ensure;
use catalogen_articles::Article;
use catalogen_backends::Environment;
use catalogen_contract::{self as contract, Impact};
use catalogen_formats::json::items;
use catalogen_rules::Invalid;
use catalogen_spec::{Catalog, Depth, Diagnostic, Diagnostics, Severity};
use serde_json::{Value, json};

use crate::arguments::{Format, Subject};
use crate::{Reported, catalog, counted, remote};

const COSTLIEST_SHOWN: usize = 20;

/// A saved manifest, or the result of `tools/list`. A catalog written as JSON has a version, and is neither.
pub fn saved(file: &Path) -> Option<Value> {
    let mut saved: Value =
        serde_json::from_str(std::fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}'))
            .ok()?;
    let manifest = if saved.get("result").is_some() { saved["result"].take() } else { saved };
    (manifest.get("catalogen").is_none()
        && ["tools", "resources", "prompts"].iter().any(|list| manifest[list].is_array()))
    .then_some(manifest)
}

pub fn manifest(subject: &Subject) -> anyhow::Result<Value> {
    match &subject.file {
        Some(file) => saved(file).map_or_else(|| Ok(catalog::load(file)?.manifest()?), Ok),
        None => remote::manifest(&subject.command),
    }
}

pub fn check(
    subject: &Subject,
    format: Format,
    deny_warnings: bool,
    lists_articles: bool,
    document: Option<&Path>,
) -> anyhow::Result<()> {
    let (diagnostics, notes, listed) =
        match subject.file.as_ref().filter(|file| saved(file).is_none()) {
            Some(file) => {
                let mut checked = catalogen_serve::check(file, Depth::Advice);
                if let Some(catalog) = checked.catalog.as_ref().filter(|_| lists_articles) {
                    list_articles(catalog);
                }
                if let Some((catalog, document)) = checked.catalog.as_ref().zip(document) {
                    let drift = catalogen_import::openapi::drift(catalog, document)?;
                    checked.diagnostics.0.extend(drift.findings);
                    let compared = counted(drift.compared, "request");
                    checked.notes.push(format!("{compared} compared with {}", document.display()));
                }
                (checked.diagnostics, checked.notes, checked.manifest)
            }
            None => {
                let no_requests =
                    Invalid::new("a manifest has no requests to compare", "name the catalog");
                ensure!(document.is_none(), no_requests);
                let listed = manifest(subject)?;
                let lints = contract::lint(&listed)
                    .into_iter()
                    .map(|lint| Diagnostic::new(Severity::Warning, lint.invalid));
                (Diagnostics(lints.collect()), Vec::new(), listed)
            }
        };
    let mut costs: Vec<_> = items(&listed["tools"])
        .iter()
        .map(|tool| (tool["name"].as_str().unwrap_or_default(), contract::tokens(tool)))
        .collect();
    let further = contract::further_tokens(&listed);
    let errors = diagnostics.count(Severity::Error);
    let warnings = diagnostics.count(Severity::Warning);
    if format == Format::Json {
        println!(
            "{:#}",
            json!({ "diagnostics": diagnostics, "notes": notes, "tokens": costs.into_iter().collect::<Value>(), "further_tokens": Value::from_iter(further) })
        );
    } else {
        eprint!("{}", diagnostics.render(true));
        notes.iter().for_each(|note| println!("{note}"));
        costs.sort_by_key(|(_, tokens)| std::cmp::Reverse(*tokens));
        if !costs.is_empty() {
            println!(
                "{}, about {} tokens in all:",
                counted(costs.len(), "tool"),
                costs.iter().chain(&further).map(|(_, tokens)| tokens).sum::<usize>()
            );
        }
        costs
            .iter()
            .take(COSTLIEST_SHOWN)
            .for_each(|(name, tokens)| println!("{tokens:>7}  {}", name.escape_debug()));
        if costs.len() > COSTLIEST_SHOWN {
            println!("         and {} cheaper ones", costs.len() - COSTLIEST_SHOWN);
        }
        for (part, tokens) in further.iter().filter(|(_, tokens)| *tokens > 0 && !costs.is_empty())
        {
            println!("{tokens:>7}  {part}, in hosts that pass them on");
        }
        eprintln!("{}, {}.", counted(errors, "error"), counted(warnings, "warning"));
    }
    ensure!(errors == 0 && !(deny_warnings && warnings > 0), Reported);
    Ok(())
}

fn list_articles(catalog: &Catalog) {
    for (name, settings) in catalog::articles(catalog, &mut Environment::default()) {
        let line = |article: &Article| {
            let link = article.url.as_ref().map(|url| format!("  {url}")).unwrap_or_default();
            format!("{}  {}{link}", article.id, article.title)
        };
        let public = Vec::from_iter(settings.load().pack.iter().map(|article| line(&article)));
        public.iter().for_each(|line| println!("{name}  {line}"));
        let staff = settings.for_staff();
        let public = HashSet::<_>::from_iter(public);
        for article in staff.iter().flat_map(|staff| Vec::from_iter(staff.load().pack.iter())) {
            if !public.contains(&line(&article)) {
                println!("{name}  for staff  {}", line(&article));
            }
        }
        for held in staff.unwrap_or(settings).held_back() {
            println!("{name}  held back  {}  {}", held.place, held.reason);
        }
    }
}

pub fn diff(old: PathBuf, new: PathBuf, format: Format) -> anyhow::Result<()> {
    let [old, new] =
        [old, new].map(|file| manifest(&Subject { file: Some(file), command: Vec::new() }));
    let changes = contract::diff(&old?, &new?);
    if format == Format::Json {
        println!("{:#}", json!(changes));
    } else if changes.is_empty() {
        println!("No changes.");
    } else {
        for group in changes.chunk_by(|a, b| a.impact == b.impact) {
            println!("{:?}:", group[0].impact);
            group.iter().for_each(|change| println!("  {}: {}", change.subject, change.detail));
        }
    }
    ensure!(changes.iter().all(|change| change.impact != Impact::Breaking), Reported);
    Ok(())
}
