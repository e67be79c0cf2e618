//! What a site generator's own files say of which pages it does not publish.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use catalogen_rules::Pattern;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use pulldown_cmark::{Event, Tag};
use serde_json::Value;

use super::front_matter;
use super::marks::{Mark, Public};
use crate::articles::markdown;
use crate::text::{self, Place, Problem};

/// A site's settings are at most this many folders above its pages.
const MAX_LEVELS_UP: usize = 3;

/// The rules for one folder of pages. All paths are real ones.
pub(super) struct Site<'a> {
    folder: &'a Path,
    public: &'a Public,
    rules: Vec<Rule>,
    /// The files above the folder that rules may come from.
    pub outer_files: Vec<PathBuf>,
}

struct Rule {
    /// It applies to the pages below this.
    root: PathBuf,
    test: Test,
    reason: String,
}

enum Test {
    Always,
    Matches(Gitignore),
    MatchesRegex(Pattern),
    /// The published pages, without their extensions.
    IsNotAmong(HashSet<PathBuf>),
}

/// The tests that a file gives, each with its root.
type Tests = Vec<(PathBuf, Test)>;

#[derive(Clone, Copy)]
enum Settings {
    Docusaurus,
    GitBook,
    Hugo,
    HugoSection,
    Jekyll,
    Mintlify,
    MintlifyIgnore,
    MkDocs,
    MkDocsFolder,
}

impl Settings {
    fn of(file: &Path) -> Option<Self> {
        Some(match file.file_name()?.to_str()?.rsplit_once('.')? {
            ("docusaurus.config", _) => Self::Docusaurus,
            ("SUMMARY", "md") => Self::GitBook,
            ("hugo" | "config", "toml" | "yaml" | "yml") => Self::Hugo,
            (name, "md" | "html") if matches!(name.split('.').next(), Some("_index" | "index")) => {
                Self::HugoSection
            }
            ("_config", "yml" | "yaml") => Self::Jekyll,
            ("docs" | "mint", "json") => Self::Mintlify,
            ("", "mintignore") => Self::MintlifyIgnore,
            ("mkdocs", "yml" | "yaml") => Self::MkDocs,
            (".meta", "yml" | "yaml") => Self::MkDocsFolder,
            _ => return None,
        })
    }

    /// A file with none of these words has no rule, and is not parsed.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Hugo => &["ignoreFiles", "cascade"],
            Self::HugoSection => &["cascade", "draft", "headless"],
            Self::Mintlify => &["\"navigation\""],
            Self::MkDocs => &["exclude_docs", "draft_docs"],
            _ => &[""],
        }
    }
}

impl<'a> Site<'a> {
    pub fn around(folder: &'a Path, public: &'a Public) -> Self {
        let mut site = Self { folder, public, rules: Vec::new(), outer_files: Vec::new() };
        for above in folder.ancestors().skip(1).take(MAX_LEVELS_UP) {
            let files = above.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            for file in files.filter(|file| Settings::of(file).is_some()) {
                site.notice(&file);
                site.outer_files.push(file);
            }
        }
        site
    }

    /// Takes in the rules of `file`, if it is a generator's.
    pub fn notice(&mut self, file: &Path) {
        let (Some(settings), Some(root)) = (Settings::of(file), file.parent()) else { return };
        let name = file.file_name().unwrap_or_default().display();
        let (tests, reason) = match self.read(settings, file, root) {
            Ok(tests) => (tests, format!("left unpublished by `{name}`")),
            Err(problem) => (
                vec![(root.to_owned(), Test::Always)],
                format!(
                    "`{name}` may leave it unpublished, and cannot be read: {}",
                    problem.message
                ),
            ),
        };
        for (root, test) in tests {
            let rule = Rule { root, test, reason: reason.clone() };
            // A folder that the catalog names, such as the built `_site`, is wanted all the same.
            if rule.root.starts_with(self.folder) || !rule.holds_back(self.folder, true) {
                self.rules.push(rule);
            }
        }
    }

    /// Why `page` is not published.
    pub fn objection(&self, page: &Path) -> Option<&str> {
        self.rules.iter().find(|rule| rule.holds_back(page, false)).map(|rule| rule.reason.as_str())
    }

    fn read(&self, settings: Settings, file: &Path, root: &Path) -> Result<Tests, Problem> {
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
        let text = text::with_plain_newlines(text);
        let text = text.trim_start_matches('\u{feff}');
        if !settings.words().iter().any(|word| text.contains(word)) {
            return Ok(Vec::new());
        }
        let place = Place::of(file);
        let values = || match file.extension().is_some_and(|extension| extension == "toml") {
            true => front_matter::toml(text, &place),
            false => front_matter::yaml(text, &place),
        };
        let everything_if =
            |is_so: bool| Vec::from_iter(is_so.then(|| (root.to_owned(), Test::Always)));
        Ok(match settings {
            Settings::Docusaurus => vec![matching(root, ["_*"])],
            Settings::GitBook => Vec::from_iter(table_of_contents(root, text)),
            Settings::Hugo => self.hugo(root, &values()?),
            Settings::HugoSection => {
                let values = Value::from(front_matter::split(text, &place)?.0);
                let is_section =
                    file.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'_');
                let flag = if is_section { "draft" } else { "headless" };
                let is_flagged =
                    Mark::PrivateFlag.objection(flag, &values[flag], self.public).is_some();
                everything_if(
                    is_flagged || items(&values["cascade"]).any(|one| self.is_private(one)),
                )
            }
            Settings::Jekyll => self.jekyll(root, &values()?),
            Settings::Mintlify => {
                let values: Value =
                    serde_json::from_str(text).map_err(|error| place.problem(error))?;
                vec![navigation(root, &values["navigation"])]
            }
            Settings::MintlifyIgnore => vec![matching(root, text.lines())],
            Settings::MkDocs => {
                let values = values()?;
                let pages = root.join(values["docs_dir"].as_str().unwrap_or("docs"));
                let list = |key: &str| matching(&pages, texts(&values[key]).flat_map(str::lines));
                vec![list("exclude_docs"), list("draft_docs")]
            }
            Settings::MkDocsFolder => everything_if(self.is_private(&values()?)),
        })
    }

    /// Whether these values, in a page's front matter, would hold it back.
    fn is_private(&self, values: &Value) -> bool {
        Mark::Wrapper.objection("", values, self.public).is_some()
    }

    fn hugo(&self, root: &Path, settings: &Value) -> Tests {
        let ignored = texts(&settings["ignoreFiles"]).filter_map(|regex| Pattern::new(regex).ok());
        let mut tests: Tests =
            ignored.map(|regex| (root.to_owned(), Test::MatchesRegex(regex))).collect();
        for cascade in items(&settings["cascade"]).filter(|cascade| self.is_private(cascade)) {
            let target = cascade["target"]["path"].as_str().or(cascade["_target"]["path"].as_str());
            tests.push(matching(&root.join("content"), [target.unwrap_or("*")]));
        }
        tests
    }

    fn jekyll(&self, root: &Path, settings: &Value) -> Tests {
        let anchored =
            |path: &str| format!("/{}", path.trim_start_matches("./").trim_start_matches('/'));
        let mut patterns = vec!["_*".to_owned(), "!_posts".to_owned()];
        for (name, collection) in settings["collections"].as_object().into_iter().flatten() {
            patterns.extend((collection["output"] == "true").then(|| format!("!_{name}")));
        }
        let excluded = texts(&settings["exclude"]);
        patterns.extend(
            excluded
                .map(|path| if path.starts_with('*') { path.to_owned() } else { anchored(path) }),
        );
        patterns.extend(texts(&settings["include"]).map(|path| format!("!{path}")));
        for default in
            items(&settings["defaults"]).filter(|default| self.is_private(&default["values"]))
        {
            patterns.push(
                match (default["scope"]["path"].as_str(), default["scope"]["type"].as_str()) {
                    (Some(path), _) if !path.is_empty() => anchored(path),
                    (_, Some(kind)) if kind != "pages" => format!("_{kind}"),
                    _ => "*".to_owned(),
                },
            );
        }
        vec![matching(root, patterns)]
    }
}

impl Rule {
    fn holds_back(&self, path: &Path, is_folder: bool) -> bool {
        let Ok(relative) = path.strip_prefix(&self.root) else { return false };
        match &self.test {
            Test::Always => true,
            Test::Matches(patterns) => {
                patterns.matched_path_or_any_parents(relative, is_folder).is_ignore()
            }
            Test::MatchesRegex(regex) => regex.is_match(&path.to_string_lossy()),
            Test::IsNotAmong(pages) if is_folder => {
                !pages.iter().any(|page| page.starts_with(relative))
            }
            Test::IsNotAmong(pages) => !pages.contains(&relative.with_extension("")),
        }
    }
}

/// A list's items, or the one value.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).filter_map(Value::as_str)
}

/// Patterns as in `.gitignore`.
fn matching(root: &Path, patterns: impl IntoIterator<Item: AsRef<str>>) -> (PathBuf, Test) {
    let mut builder = GitignoreBuilder::new("");
    let is_valid =
        patterns.into_iter().all(|pattern| builder.add_line(None, pattern.as_ref().trim()).is_ok());
    let test = builder.build().ok().filter(|_| is_valid).map_or(Test::Always, Test::Matches);
    (root.canonicalize().unwrap_or_else(|_| root.to_owned()), test)
}

fn page_path(link: &str) -> PathBuf {
    Path::new(link).components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// GitBook and mdBook publish only what `SUMMARY.md` links to. In MkDocs it is only a menu.
fn table_of_contents(root: &Path, summary: &str) -> Option<(PathBuf, Test)> {
    let is_menu =
        root.ancestors().take(1 + MAX_LEVELS_UP).any(|folder| folder.join("mkdocs.yml").exists());
    let opens_with_list = |line: &str| ["* [", "- ["].iter().any(|start| line.starts_with(start));
    if is_menu || !summary.lines().any(opens_with_list) {
        return None;
    }
    let mut pages = HashSet::new();
    for event in markdown::parser(summary) {
        if let Event::Start(Tag::Link { dest_url, .. }) = event {
            let link = dest_url.split('#').next().unwrap_or_default();
            let page = page_path(&percent_encoding::percent_decode_str(link).decode_utf8_lossy());
            pages.extend(root.join(&page).is_file().then(|| page.with_extension("")));
        }
    }
    (!pages.is_empty()).then(|| (root.to_owned(), Test::IsNotAmong(pages)))
}

/// In Mintlify, a page is hidden if it is not in the navigation, or only in a hidden part of it.
fn navigation(root: &Path, tree: &Value) -> (PathBuf, Test) {
    let mut pages = HashSet::new();
    let mut open = vec![tree];
    while let Some(part) = open.pop() {
        match part {
            Value::String(page) => pages.extend([
                page_path(page),
                page_path(page).join("index"),
                page_path(page).with_extension(""),
            ]),
            Value::Array(parts) => open.extend(parts),
            // The rest of it is in another file, so nothing shows that a page is missing.
            Value::Object(members) if members.contains_key("$ref") => {
                return matching(root, [""; 0]);
            }
            Value::Object(members) if part["hidden"] != true => {
                let parts =
                    members.iter().filter(|(key, value)| !value.is_string() || *key == "root");
                open.extend(parts.map(|(_, value)| value));
            }
            _ => {}
        }
    }
    (root.to_owned(), Test::IsNotAmong(pages))
}
