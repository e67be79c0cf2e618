//! Loading a catalog for a command that needs a sound one.

use std::path::Path;

use catalogen_articles::Settings;
use catalogen_backends::Environment;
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
