//! Reads articles from the files that teams keep them in, and keeps only the public ones.
//!
//! `files` finds them, and each format's reader yields records. `layout` makes an article of a record,
//! `visibility` and `helpdesk` decide whether it is public, `links` gives it its address, and
//! `collector` packs what passes. `fetched` does the same for the copy of a site or a help desk.

mod advice;
mod ambiguous;
mod anchors;
mod cached;
mod clutter;
mod collector;
mod columns;
mod comments;
mod data;
mod dates;
mod delimited;
mod document;
mod editions;
mod edits;
mod fetched;
mod files;
mod folder;
mod format;
mod front_matter;
mod helpdesk;
mod hidden;
mod html;
mod layout;
mod links;
mod liquid;
mod markup;
mod nesting;
mod package;
mod pdf;
mod published;
mod site;
mod table;
mod visibility;
mod word;
mod workbook;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use catalogen_formats::text::{Encoding, Place, Problem};
use catalogen_rules::Invalid;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Inventory, Pack, Settings};
use collector::Collector;
use files::{Listing, SourceFile};
use folder::Folder;
use format::Format;
#[cfg(feature = "remote")]
pub(crate) use helpdesk::TRANSLATION_KEY;
use links::PageLinks;
pub use links::UrlTemplate;

/// One row, object or document. Numbers in it are text, as they were written.
#[derive(Clone, Debug)]
pub struct Record {
    /// Where it starts.
    pub place: Place,
    /// Its values by name.
    pub values: Map<String, Value>,
}

/// A file or a record that is not served.
#[derive(Clone, Debug)]
pub struct HeldBack {
    /// Where it is.
    pub place: Place,
    /// Why.
    pub reason: String,
}

/// The `url` for a source that has none.
pub struct Suggestion {
    /// Such as `https://help.example.com/{path}/`.
    pub url: String,
    /// Whether the site's settings name its host. If not, the host is an example.
    pub is_certain: bool,
}

/// What became of a source's records.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// How many are served.
    pub loaded: usize,
    /// How many of those have no link.
    pub unlinked: usize,
    /// How many are not served, by reason.
    pub held_back: BTreeMap<String, usize>,
    /// What the served ones have.
    pub inventory: Inventory,
    /// What was wrong with the files and rows that are held back for it.
    pub flaws: Vec<Problem>,
    /// What could be better, such as an export that lacks pages.
    pub advice: Vec<Problem>,
    /// Whether a flaw is in a row, or leaves nothing to serve. `check` reports such flaws as errors.
    pub is_unsound: bool,
    /// When the next article is due or expires, in seconds since 1970. The report is valid until then.
    valid_until: Option<i64>,
}

impl Report {
    /// The first flaw, if flaws have left nothing to serve.
    pub(crate) fn fatal_flaw(&self) -> Option<Invalid> {
        let flaw = self.flaws.first().filter(|_| self.loaded == 0)?;
        Some(flaw.invalid.clone().within(&flaw.place))
    }

    /// Whether the value of some column or key holds an article back, and so might be misread.
    pub fn has_held_back_by_value(&self) -> bool {
        self.held_back.keys().any(|reason| reason.starts_with('`'))
    }
}

/// Such as "3 articles loaded, none held back".
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} article{} loaded, ", self.loaded, if self.loaded == 1 { "" } else { "s" })?;
        let line =
            |(reason, count): (&String, _)| format!("{count} × {}", reason.replace("; ", ": "));
        let reasons: Vec<_> = self.held_back.iter().map(line).collect();
        match self.held_back.values().sum::<usize>() {
            0 => f.write_str("none held back"),
            held => write!(f, "{held} held back: {}", reasons.join(", ")),
        }
    }
}

/// The public articles of a source.
pub struct Loaded {
    /// The articles.
    pub pack: Pack,
    /// The account of all records.
    pub report: Report,
    /// Files beyond its paths that decide what is public.
    pub other_inputs: Vec<PathBuf>,
}

/// Mistakes after which none of a source's articles can be known to be public.
struct Problems(Vec<Problem>);

impl From<Problems> for Loaded {
    fn from(Problems(flaws): Problems) -> Self {
        Self {
            pack: Vec::new().into(),
            report: Report { flaws, is_unsound: true, ..Report::default() },
            other_inputs: Vec::new(),
        }
    }
}

impl Settings {
    /// Loads the articles that its audience may surely read, and those of a remote source from its last copy.
    /// A large source comes from the cache while its files are unchanged.
    pub fn load(&self) -> Loaded {
        match self.remote() {
            Some(_) => self.load_copy(),
            None => self.try_load().unwrap_or_else(Loaded::from),
        }
    }

    /// Each file and record that is not served. It reads them all again.
    pub fn held_back(&self) -> Vec<HeldBack> {
        if self.remote().is_some() {
            return self.held_back_in_copy();
        }
        let mut named = Vec::new();
        // What fails a whole source is reported by `load`.
        let _ = Listing::of(self)
            .and_then(|listing| self.collect(&listing, &mut std::io::sink(), Some(&mut named)));
        named
    }

    /// Works out a `url` from the site's settings, or else from the kind of files.
    pub fn suggest_url(&self) -> Suggestion {
        const EXAMPLE: &str = "https://help.example.com";
        let listing = Listing::of(self).unwrap_or_default();
        let implied = listing.folders.iter().find_map(|(folder, _)| {
            let project = folder.projects.iter().max_by_key(|project| project.origin.is_some())?;
            let url = PageLinks::new(folder, None, self).implied(project, Some(EXAMPLE))?;
            Some(Suggestion { url, is_certain: project.origin.is_some() })
        });
        let is_file =
            |file: &SourceFile| file.format == Format::Html && !file.id().ends_with("index");
        let rest = match listing.files().any(|file| file.format.is_document()) {
            true if 2 * listing.files().filter(|file| is_file(file)).count()
                > listing.files().count() =>
            {
                "{path}.html"
            }
            true => "{path}/",
            false => "articles/{id}",
        };
        implied
            .unwrap_or_else(|| Suggestion { url: format!("{EXAMPLE}/{rest}"), is_certain: false })
    }

    /// The patterns of `exclude`.
    pub fn excluded(&self) -> Result<Gitignore, Invalid> {
        let invalid = |error| {
            Invalid::new(format!("{error}"), "write a pattern as in .gitignore, such as `old/**`")
        };
        let mut builder = GitignoreBuilder::new("");
        for pattern in &self.exclude {
            // Unlike Git, people write a path from here with `./`.
            let pattern = pattern
                .strip_prefix("./")
                .map_or_else(|| pattern.clone(), |path| format!("/{path}"));
            builder.add_line(None, &pattern).map_err(invalid)?;
        }
        builder.build().map_err(invalid)
    }

    /// The encoding that the catalog names, if it is a known one.
    pub fn known_encoding(&self) -> Option<&'static Encoding> {
        Encoding::for_label(self.encoding.as_ref()?.as_bytes())
    }

    fn url_template(&self) -> Option<UrlTemplate> {
        self.url.as_ref()?.parse().ok()
    }

    fn try_load(&self) -> Result<Loaded, Problems> {
        let listing = Listing::of(self)?;
        let collect = |out: &mut dyn Write| self.collect(&listing, out, None);
        let (pack, report) = cached::or_in_memory(self.load_cached(&listing, &collect), &collect)?;
        Ok(Loaded { pack, report, other_inputs: listing.site_files })
    }

    fn collect(
        &self,
        listing: &Listing,
        out: &mut dyn Write,
        named: Option<&mut Vec<HeldBack>>,
    ) -> Result<Report, Problems> {
        let template = self.url_template();
        let mut collector =
            Collector::new(self, template.as_ref(), &mut *out, named.map(|named| &mut *named));
        listing
            .skipped
            .iter()
            .for_each(|skipped| collector.hold_back(&skipped.reason, &skipped.place));
        let inline = usize::from(!self.inline.is_empty());
        let has_several_files = listing.files().count() + inline > 1;
        let has_several_tables =
            listing.files().filter(|file| !file.format.is_attachment()).count() + inline > 1;
        for (folder, files) in &listing.folders {
            let links = PageLinks::new(folder, template.as_ref(), self);
            for file in files {
                collector.begin(has_several_tables.then(|| file.id()));
                match self.read(file, folder, &links, &mut collector) {
                    Ok(()) => {}
                    Err(problem) if has_several_files => collector.hold_back_file(problem),
                    Err(problem) => collector.report(problem),
                }
            }
        }
        collector.begin(None);
        self.inline.iter().for_each(|record| collector.add(record.clone()));
        let folder = self.paths.first().map(|path| Place::of(path));
        let advice = std::mem::take(&mut collector.advice).problems(
            folder,
            &listing.unread,
            listing.files().count(),
        );
        Ok(Report { advice, ..collector.finish()? })
    }

    fn read(
        &self,
        file: &SourceFile,
        folder: &Folder,
        links: &PageLinks<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<(), Problem> {
        match file.format {
            Format::Markdown | Format::Mdx | Format::Html | Format::Word | Format::Pdf => {
                let page = folder.page(&folder.real.join(&file.relative), file.format);
                let (record, mut document) = document::read(&file.path, page, links, self)?;
                collector.consider(&record, Some(&mut document))
            }
            Format::Delimited => delimited::read(&file.path, self, collector),
            Format::Workbook => workbook::read(&file.path, self, collector),
            Format::Json => data::read_json(&file.path, self, collector),
            Format::JsonLines => data::read_json_lines(&file.path, self, collector),
            Format::Yaml => data::read_yaml(&file.path, self, collector),
            Format::Packed => {
                let place = Place::of(&file.path);
                let pack = std::fs::File::open(&file.path).and_then(Pack::try_from);
                collector.unpack(&pack.map_err(|error| place.unreadable(error))?, &place)
            }
        }
    }
}
