//! Reads articles from the files that teams keep them in, and keeps only the public ones.
//!
//! Each format's reader yields records. `layout` makes an article of a record, `marks` and
//! `helpdesk` decide whether it is public, and `collector` packs what passes.

mod collector;
mod columns;
mod data;
mod dates;
mod delimited;
mod document;
mod doubts;
mod files;
mod helpdesk;
mod html;
mod layout;
mod marks;
mod table;
mod unseen;
mod workbook;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Pack, cache};
use crate::Error;
use crate::text::{Encoding, Place, Problem};
use collector::Collector;
use files::{Format, Listing, SourceFile};

pub use columns::ROLES;

/// Change it with anything that changes what is loaded from the same files.
const LAYOUT: u32 = 2;
/// Below this, loading is quicker than a cache is worth.
const CACHED_FROM_BYTES: u64 = 256 << 10;

/// Where articles are, and how to read them.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    /// Articles written in the catalog.
    pub inline: Vec<Record>,
    /// The column for each of the [`ROLES`] whose name is unusual.
    pub fields: BTreeMap<String, String>,
    /// Other columns to keep.
    pub extra: Vec<String>,
    /// For a column that marks articles, the values that mean public; `any` stands for all.
    pub public: BTreeMap<String, Vec<String>>,
    /// Accepts an export that cannot show who may read its articles.
    pub assume_public: bool,
    /// For files that are not UTF-8 and have no byte-order mark.
    pub encoding: Option<&'static Encoding>,
}

/// One row, object or document. Numbers in it are text, as they were written.
#[derive(Clone, Debug)]
pub struct Record {
    /// Where it starts.
    pub place: Place,
    /// Its values by name.
    pub values: Map<String, Value>,
}

/// What became of a source's records.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// How many are served.
    pub loaded: usize,
    /// How many are not, by reason.
    pub held_back: BTreeMap<String, usize>,
    /// The values of each filter, unless they are too many to list.
    pub facets: BTreeMap<String, Option<Vec<String>>>,
    /// The other columns that were asked for and found.
    pub extra: Vec<String>,
    /// Set if an article may only be waiting for its date, so that this holds for one day.
    only_on: Option<dates::Day>,
}

/// The public articles of a source.
pub struct Loaded {
    /// The articles.
    pub pack: Pack,
    /// The account of all records.
    pub report: Report,
}

/// All that is wrong with a source.
pub struct Problems(pub Vec<Problem>);

impl From<Error> for Problems {
    fn from(error: Error) -> Self {
        Self(vec![Place::default().problem(error)])
    }
}

impl Source {
    /// Loads the articles. A large source comes from the cache while its files are unchanged.
    pub fn load(&self) -> Result<Loaded, Problems> {
        let listing = Listing::of(&self.paths)?;
        if listing.bytes() >= CACHED_FROM_BYTES
            && let Ok(fingerprint) = listing.fingerprint()
            && let paths = Vec::from_iter(self.paths.iter().flat_map(fs::canonicalize))
            && let settings =
                (&self.fields, &self.extra, &self.public, self.assume_public, self.encoding)
            && let inline = Vec::from_iter(self.inline.iter().map(|record| &record.values))
            && let Some(entry) = cache::Entry::new(
                "articles",
                cache::digest(paths),
                cache::digest((LAYOUT, fingerprint, settings, inline)),
            )
            && let Some(Ok(loaded)) =
                entry.open_or_make(open_cached, |folder| self.write_cached(&listing, folder))
        {
            return Ok(loaded);
        }
        let mut lines = Vec::new();
        let report = self.collect(&listing, &mut lines)?;
        Ok(Loaded { pack: lines.into(), report })
    }

    fn collect(&self, listing: &Listing, out: &mut dyn Write) -> Result<Report, Problems> {
        let mut collector = Collector::new(self, out);
        listing.skipped.iter().for_each(|reason| collector.hold_back(reason));
        let has_several_tables = listing.files.len() + usize::from(!self.inline.is_empty()) > 1;
        for file in &listing.files {
            collector.begin(has_several_tables.then(|| file.id()));
            if let Err(problem) = self.read(file, &mut collector) {
                collector.report(problem);
            }
        }
        collector.begin(None);
        self.inline.iter().for_each(|record| collector.add(record.clone()));
        collector.finish()
    }

    fn read(&self, file: &SourceFile, collector: &mut Collector<'_>) -> Result<(), Problem> {
        match file.format {
            Format::Markdown | Format::Mdx | Format::Html => document::read(file, self, collector),
            Format::Delimited => delimited::read(&file.path, self, collector),
            Format::Workbook => workbook::read(&file.path, self, collector),
            Format::Json => data::read_json(&file.path, self, collector),
            Format::JsonLines => data::read_json_lines(&file.path, self, collector),
            Format::Yaml => data::read_yaml(&file.path, self, collector),
        }
    }

    fn write_cached(&self, listing: &Listing, folder: &Path) -> Result<(), Problems> {
        let path = folder.join("articles.jsonl");
        let mut out = BufWriter::new(File::create(&path).map_err(Error::from)?);
        let report = self.collect(listing, &mut out)?;
        let mut finish = || {
            out.flush()?;
            let digest = Pack::try_from(File::open(&path)?)?.digest()?;
            fs::write(folder.join("report.json"), serde_json::to_vec(&(digest, &report))?)
        };
        Ok(finish().map_err(Error::from)?)
    }
}

fn open_cached(folder: &Path) -> Result<Loaded, Error> {
    let (digest, report): (u128, Report) =
        serde_json::from_slice(&fs::read(folder.join("report.json"))?).map_err(Error::internal)?;
    let pack = Pack::try_from(File::open(folder.join("articles.jsonl"))?)?;
    if pack.digest()? == digest && report.only_on.is_none_or(|day| day == dates::today()) {
        Ok(Loaded { pack, report })
    } else {
        Err(Error::internal("the cached articles are damaged or out of date"))
    }
}
