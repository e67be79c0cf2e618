//! A folder that a catalog names, and what each document in it is to its site.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use catalogen_formats::text;

use super::editions::{Edition, Editions};
use super::format::Format;
use super::site::{ContentFolder, Generator, Project};

/// The length of the id that Notion ends a name with.
const NOTION_ID_LENGTH: usize = 32;
/// Enough of a page to tell its language.
const START_BYTES: u64 = 16 << 10;

#[derive(Default)]
pub(super) struct Folder {
    pub real: PathBuf,
    pub projects: Vec<Project>,
    editions: Editions,
    /// Each document by its file's name; `None` where several have that.
    by_name: HashMap<OsString, Option<PathBuf>>,
    /// Whether any page has a locale or a version, and so may have copies.
    has_editions: bool,
}

/// A document within its site.
pub(super) struct Page<'a> {
    pub real: PathBuf,
    pub format: Format,
    /// Its path below the catalog's folder, with no extension.
    pub id: String,
    pub project: Option<&'a Project>,
    pub content: Option<&'a ContentFolder>,
    /// Its path below `content`, or else below the catalog's folder.
    pub below_content: PathBuf,
    pub edition: Edition,
    may_have_copies: bool,
}

/// `path` with `/` on every platform.
pub(super) fn slashed(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}

/// `name` without the id that Notion's export ends it with, if it has one.
pub(super) fn without_notion_id(name: &str) -> Option<&str> {
    let (title, id) = name.rsplit_once(' ')?;
    (id.len() == NOTION_ID_LENGTH && id.bytes().all(|c| c.is_ascii_hexdigit())).then_some(title)
}

/// Empty unless `file` is a page that can be read. Loading it reports any mistake.
fn start_of(file: &Path) -> String {
    let mut bytes = Vec::new();
    if Format::of(file).is_some_and(Format::is_page) {
        let _ =
            text::open(file, None).and_then(|text| text.take(START_BYTES).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy_owned(bytes)
}

impl Folder {
    /// `documents` are relative to `real`.
    pub fn new<'a>(
        real: PathBuf,
        projects: Vec<Project>,
        documents: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let mut folder = Self { real, projects, ..Self::default() };
        let documents = Vec::from_iter(documents);
        for document in &documents {
            let same_name =
                folder.by_name.entry(document.file_name().unwrap_or_default().to_owned());
            same_name
                .and_modify(|earlier| *earlier = None)
                .or_insert_with(|| Some(document.to_path_buf()));
        }
        let below_content = |relative| {
            let page = folder.page(&folder.real.join(relative), Format::Markdown);
            slashed(&page.below_content.with_extension(""))
        };
        let paths = Vec::from_iter(documents.iter().copied().map(below_content));
        let declared =
            Vec::from_iter(folder.projects.iter().flat_map(|project| project.locales.clone()));
        let text_of = |index: usize| start_of(&folder.real.join(documents[index]));
        folder.editions = Editions::among(&paths, &declared, &text_of);
        let mut contents = folder.projects.iter().flat_map(|project| &project.folders);
        let is_edition = |edition: Edition| edition.locale.is_some() || edition.version.is_some();
        folder.has_editions = contents
            .any(|content| content.locale.is_some() || content.version.is_some())
            || paths.iter().any(|path| is_edition(folder.editions.of(path)));
        folder
    }

    /// The only document with this name.
    pub fn named(&self, name: &str) -> Option<PathBuf> {
        Some(self.real.join(self.by_name.get(OsStr::new(name))?.as_ref()?))
    }

    pub fn page(&self, real: &Path, format: Format) -> Page<'_> {
        let claims =
            self.projects.iter().filter_map(|project| Some((project, project.folder_of(real)?)));
        let (project, content) =
            claims.max_by_key(|(_, content)| content.path.as_os_str().len()).unzip();
        let below = |folder: &Path| real.strip_prefix(folder).unwrap_or(real);
        let below_content = below(content.map_or(&self.real, |content| &content.path));
        let mut edition = self.editions.of(&slashed(&below_content.with_extension("")));
        if let Some(content) = content {
            edition.locale = edition.locale.or(content.locale.clone());
            edition.version = edition.version.or(content.version.clone());
        }
        Page {
            real: real.to_owned(),
            format,
            id: slashed(&below(&self.real).with_extension("")),
            project,
            content,
            below_content: below_content.to_owned(),
            edition,
            may_have_copies: self.has_editions,
        }
    }
}

impl Page<'_> {
    pub fn generator(&self) -> Option<Generator> {
        self.project.map(|project| project.generator)
    }

    /// What it has in common with its copies in other languages and versions.
    pub fn key(&self) -> Option<String> {
        // Two sites, or a site's docs and its blog, can have pages of the same name.
        let site = self.project.and_then(|project| project.root.file_name()).unwrap_or_default();
        let route = self.content.map_or("", |content| &content.route);
        let version =
            self.content.and_then(|content| content.version.as_deref()).unwrap_or_default();
        let part = route.strip_suffix(version).unwrap_or(route).trim_matches('/');
        self.may_have_copies.then(|| format!("{}/{part}/{}", site.display(), self.edition.page))
    }

    /// Its first folder that is neither a locale nor a version.
    pub fn category(&self) -> Option<&str> {
        let is_edition = self.edition.locale.is_some() || self.edition.version.is_some();
        let path = if is_edition && self.edition.page.len() < self.id.len() {
            &self.edition.page
        } else {
            &self.id
        };
        let (folder, _) = path.split_once('/')?;
        Some(without_notion_id(folder).unwrap_or(folder))
    }

    pub fn title_in_navigation(&self) -> Option<&str> {
        let entry = self.project?.navigation.get(&self.edition.path)?;
        let translated =
            self.edition.locale.as_ref().and_then(|locale| entry.translations.get(locale));
        Some(translated.unwrap_or(&entry.title).as_str()).filter(|title| !title.is_empty())
    }

    /// `route` with the locale where its folder is. That of `page.de.md` comes first, as on most sites.
    pub fn with_locale_as_filed(&self, route: &str) -> String {
        let Some(locale) = &self.edition.locale else { return route.to_owned() };
        let mut names = Vec::from_iter(route.split('/').filter(|name| !name.is_empty()));
        let place = self.id.split('/').position(|name| name == locale).unwrap_or(0);
        names.insert(place.min(names.len()), locale);
        names.join("/")
    }
}
