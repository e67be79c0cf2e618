//! Tells a page's locale and version from its path, as in `de/page.md`, `page.de.md` and `v11/page.md`.

use std::collections::{HashMap, HashSet};

use crate::language::Language;
use crate::markdown;

/// As a folder's name, these mean a language, unless its pages show that they mean a country.
const CLEAR: [&str; 10] = ["de", "en", "fr", "ja", "ko", "nl", "pt", "ru", "sv", "zh"];
/// These can also be a department, a country or a product, such as `hr`, `uk` and `es`.
const AMBIGUOUS: [&str; 36] = [
    "ar", "bg", "bn", "ca", "cs", "da", "el", "es", "et", "eu", "fa", "fi", "he", "hi", "hr", "hu",
    "id", "it", "lt", "lv", "ms", "nb", "no", "pl", "ro", "si", "sk", "sl", "sr", "ta", "th", "tr",
    "uk", "ur", "uz", "vi",
];
/// So many of its pages elsewhere too show that an ambiguous folder holds translations.
const MIN_COPIES: usize = 3;
/// So many pages are read to tell whether a name is that of their language.
const MAX_SAMPLED_PAGES: usize = 15;
/// Folders named by version in these are about that release. They are no copies of one another.
const HISTORIES: [&str; 6] = ["blog", "change", "migrat", "news", "release", "upgrad"];
const PRESENT: [&str; 3] = ["current", "latest", "stable"];

/// Which copy of which page a file is.
#[derive(Default)]
pub(super) struct Edition {
    pub locale: Option<String>,
    pub version: Option<String>,
    /// Its path with no locale or extension.
    pub path: String,
    /// The same with no version either, which its copies share.
    pub page: String,
}

/// The folders that hold one language or one version.
#[derive(Default)]
pub(super) struct Editions {
    locales: HashSet<String>,
    versions: HashSet<String>,
    /// The locales that files' names end with.
    suffixes: HashSet<String>,
}

impl Editions {
    /// `paths` have no extensions. `declared` are the locales that the site's settings name.
    /// `text_of` gives the Markdown or HTML of the page at an index of `paths`.
    pub fn among(paths: &[String], declared: &[String], text_of: &dyn Fn(usize) -> String) -> Self {
        let tree = Tree::new(paths, text_of);
        let is_declared = |name: &str| declared.iter().any(|own| own.eq_ignore_ascii_case(name));
        let mut editions = Self::default();
        for folder in tree.folders.keys() {
            let (parent, name) = parent_and_name(folder);
            if is_declared(name) || tree.is_locale_folder(folder) {
                editions.locales.insert((*folder).to_owned());
            }
            let is_history = || HISTORIES.iter().any(|word| parent.to_lowercase().contains(word));
            if (version(name).is_some() || PRESENT.contains(&name)) && !is_history() {
                editions.versions.insert((*folder).to_owned());
            }
        }
        for suffix in tree.suffixes.keys() {
            if is_declared(suffix) || tree.is_locale_suffix(suffix) {
                editions.suffixes.insert((*suffix).to_owned());
            }
        }
        editions
    }

    /// `path` has no extension.
    pub fn of(&self, path: &str) -> Edition {
        let mut edition = Edition::default();
        let mut start = 0;
        for (end, _) in path.match_indices('/') {
            let name = &path[start..end];
            if edition.locale.is_none() && self.locales.contains(&path[..end]) {
                edition.locale = Some(name.to_owned());
            } else if edition.version.is_none() && self.versions.contains(&path[..end]) {
                edition.version = version(name).map(String::from);
                edition.path += &path[start..=end];
            } else {
                edition.path += &path[start..=end];
                edition.page += &path[start..=end];
            }
            start = end + 1;
        }
        let mut name = &path[start..];
        if let Some((stem, suffix)) = name
            .rsplit_once('.')
            .filter(|(stem, suffix)| !stem.is_empty() && self.suffixes.contains(*suffix))
        {
            edition.locale = Some(suffix.to_owned());
            name = stem;
        }
        edition.path += name;
        edition.page += name;
        edition
    }
}

/// All the pages, as evidence of what a name means.
struct Tree<'a> {
    paths: &'a [String],
    all: HashSet<&'a str>,
    /// For each folder, the indices of the paths below it.
    folders: HashMap<&'a str, Vec<usize>>,
    /// For what follows a last dot, the indices of the paths that end so.
    suffixes: HashMap<&'a str, Vec<usize>>,
    text_of: &'a dyn Fn(usize) -> String,
}

impl<'a> Tree<'a> {
    fn new(paths: &'a [String], text_of: &'a dyn Fn(usize) -> String) -> Self {
        let mut folders = HashMap::<_, Vec<_>>::new();
        let mut suffixes = HashMap::<_, Vec<_>>::new();
        for (index, path) in paths.iter().enumerate() {
            for (end, _) in path.match_indices('/') {
                folders.entry(&path[..end]).or_default().push(index);
            }
            if let Some((_, suffix)) = path.rsplit_once('.') {
                suffixes.entry(suffix).or_default().push(index);
            }
        }
        Self { paths, all: paths.iter().map(String::as_str).collect(), folders, suffixes, text_of }
    }

    fn is_locale_folder(&self, folder: &str) -> bool {
        let (parent, name) = parent_and_name(folder);
        let Some(code) = language(name) else { return false };
        if code != name {
            return true;
        }
        let pages = &self.folders[folder];
        let has_sibling = |name: &str| self.folders.contains_key(&*format!("{parent}{name}"));
        let is_copy = |page: &&usize| {
            let rest = &self.paths[**page][folder.len() + 1..];
            self.all.contains(&*format!("{parent}{rest}"))
        };
        let has_copies = pages.iter().filter(is_copy).count() >= MIN_COPIES;
        let is_likely = CLEAR.contains(&code)
            || !has_sibling("us") && (has_copies || CLEAR.into_iter().any(has_sibling));
        // Beside the originals, its pages may only not be translated yet.
        let has_originals = has_copies || ["en", "en-US", "en-us"].into_iter().any(has_sibling);
        is_likely && (has_originals || !self.are_in_another_language(pages, code))
    }

    fn is_locale_suffix(&self, suffix: &str) -> bool {
        let Some(code) = language(suffix) else { return false };
        if code != suffix {
            return true;
        }
        let pages = &self.suffixes[suffix];
        let has_copy = |page: &usize| {
            let path = &self.paths[*page];
            let stem = &path[..path.len() - suffix.len() - 1];
            self.all.contains(stem)
                || CLEAR.iter().any(|other| self.all.contains(&*format!("{stem}.{other}")))
        };
        let is_likely = CLEAR.contains(&code) || pages.iter().any(has_copy);
        is_likely && !self.are_in_another_language(pages, code)
    }

    /// Whether most are, as where `amazon.de` and `co.uk` are about a shop and a domain.
    fn are_in_another_language(&self, pages: &[usize], code: &str) -> bool {
        let sample = pages.iter().step_by(pages.len().div_ceil(MAX_SAMPLED_PAGES));
        let half = sample.len().div_ceil(2);
        let may_agree =
            |page: &&usize| !Language::rules_out(code, &markdown::plain(&(self.text_of)(**page)));
        // Every start runs this, so it stops reading once half of them agree.
        sample.filter(may_agree).take(half).count() < half
    }
}

/// The parent keeps its last slash.
fn parent_and_name(folder: &str) -> (&str, &str) {
    folder.split_at(folder.rfind('/').map_or(0, |slash| slash + 1))
}

/// The language of `de`, `pt-BR` and `zh_Hans`.
fn language(name: &str) -> Option<&str> {
    let (code, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
    let is_region = match region.to_lowercase().as_str() {
        "" => code == name,
        "hans" | "hant" | "419" => true,
        // `it-qa` is rather a team.
        region => {
            region.len() == 2
                && (CLEAR.contains(&code) || ["es", code].contains(&region) || code == "es")
        }
    };
    (is_region && (CLEAR.contains(&code) || AMBIGUOUS.contains(&code))).then_some(code)
}

/// The number of `v11`, `version-2.1`, `2.1` and `11.x`. A number alone is rather a year or a step.
fn version(name: &str) -> Option<&str> {
    let number = name.trim_start_matches("version").trim_start_matches(['v', '-', '_']);
    let is_number = |part: &str| part == "x" || part.parse::<u16>().is_ok();
    let is_version =
        number.starts_with(|c: char| c.is_ascii_digit()) && number.split('.').all(is_number);
    (is_version && (number != name || name.contains('.'))).then_some(number)
}
