//! Loading a catalog for a command that needs a sound one.

use std::path::Path;

use catalogen_articles::Settings;
use catalogen_backends::Environment;
use catalogen_rules::{Invalid, name};
use catalogen_serve::check;
use catalogen_spec::model::Source;
use catalogen_spec::{Catalog, Checked, Depth, Severity};

use crate::log::tell;
use crate::{Reported, counted};

pub fn load(file: &Path) -> anyhow::Result<Catalog> {
    sound(check(file, Depth::Errors))
}

/// The catalog, or else a failure, once its mistakes and warnings are shown.
pub fn sound(checked: Checked) -> anyhow::Result<Catalog> {
    if !checked.diagnostics.0.is_empty() {
        tell(checked.diagnostics.render(true).trim_end());
    }
    checked.catalog.ok_or_else(|| {
        tell(format!(
            "The catalog has {}.",
            counted(checked.diagnostics.count(Severity::Error), "error")
        ));
        Reported.into()
    })
}

/// As [`sound`], and says what was loaded and held back.
pub fn sound_with_notes(checked: Checked) -> anyhow::Result<Catalog> {
    checked.notes.iter().for_each(tell);
    sound(checked)
}

/// The sources of articles that are used, with their variables filled in.
pub fn articles<'a>(
    catalog: &'a Catalog,
    environment: &mut Environment,
) -> Vec<(&'a str, Settings)> {
    let of_articles = |(name, source): (&'a String, &Source)| {
        let Source::Articles(settings) = source else { return None };
        Some((name.as_str(), environment.fill(Settings::clone(settings))))
    };
    catalog.used_sources().filter_map(of_articles).collect()
}

/// The scopes that let a caller see more of the source `name`.
pub fn internal_scopes<'a>(catalog: &'a Catalog, name: &str) -> &'a [String] {
    match catalog.sources.get(name) {
        Some(Source::Articles(settings)) => &settings.internal_scopes,
        _ => &[],
    }
}

/// Fails if one of `scopes` is not in `catalog`.
pub fn check_scopes(catalog: &Catalog, scopes: &[String]) -> Result<(), Invalid> {
    let of_sources = catalog.sources.keys().flat_map(|name| internal_scopes(catalog, name));
    let known =
        Vec::from_iter(catalog.items.iter().flat_map(|item| &item.scopes).chain(of_sources));
    scopes.iter().find(|scope| !known.contains(scope)).map_or(Ok(()), |unknown| {
        let advice = name::suggest(unknown, known.iter().map(|scope| scope.as_str()));
        Err(Invalid::new(format!("the catalog has no scope `{unknown}`"), advice))
    })
}
