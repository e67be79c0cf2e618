//! The inverted index: one tantivy segment, in memory or in the cache.
//!
//! A document is an article. In place of a term's position it holds the number of the chunk that the
//! term is in, so one index ranks both, and chunks cost nothing until an article is a candidate.

mod terms;
mod write;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use catalogen_backends::Error;
use tantivy::columnar::{Column, ColumnValues};
use tantivy::directory::{MmapDirectory, RamDirectory};
use tantivy::schema::{
    FAST, Field, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{DocId, InvertedIndexReader, SegmentReader};

use super::{Settings, StillWanted};
use crate::language::Language;
use crate::words;
use crate::{Pack, Query, cache};
use terms::{Terms, postings};
use write::write;

/// Below this, indexing is quicker than a cache is worth.
const CACHED_FROM_BYTES: u64 = 256 << 10;
const MAX_COMPLETIONS: usize = 1000;

const TITLE: Field = Field::from_field_id(0);
const BODY: Field = Field::from_field_id(1);
/// For each chunk, the headings above it.
const HEADINGS: Field = Field::from_field_id(2);
/// Exact values, each after its name and a colon: ids, and what filters look for.
const KEYS: Field = Field::from_field_id(3);
const START: Field = Field::from_field_id(4);
const END: Field = Field::from_field_id(5);
/// For each chunk, how many terms it has.
const CHUNKS: Field = Field::from_field_id(6);
/// The key of the articles that have an end date.
const EXPIRING: &str = "expiring:";
/// The name of the key for the language whose stemmer an article got.
const READ_AS: &str = "read-as";
const CHUNK_TOKENIZER: &str = "chunks";

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(CHUNK_TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let terms = TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    schema.add_text_field("title", terms.clone());
    schema.add_text_field("body", terms.clone());
    schema.add_text_field("headings", terms);
    schema.add_text_field("keys", STRING);
    schema.add_u64_field("start", FAST);
    schema.add_u64_field("end", FAST);
    schema.add_u64_field("chunks", FAST);
    schema.build()
}

pub(super) struct Index {
    pub documents: usize,
    pub languages: Vec<&'static Language>,
    pub title: Terms,
    pub body: Terms,
    pub headings: Terms,
    keys: Arc<InvertedIndexReader>,
    ranges: [Arc<dyn ColumnValues<u64>>; 2],
    chunks: Column<u64>,
}

fn key(name: &str, value: &str) -> String {
    format!("{name}:{}", words::fold(value.trim()).replace('_', "-"))
}

impl Index {
    pub fn open(pack: &Pack, settings: &Settings, wanted: &StillWanted) -> Result<Self, Error> {
        let open = |folder: &Path| {
            Self::read(&tantivy::Index::open_in_dir(folder).map_err(Error::internal)?)
        };
        let make = |folder: &Path| {
            let directory = MmapDirectory::open(folder).map_err(Error::internal)?;
            write(directory, pack, settings, wanted).map(drop)
        };
        if let Some(subject) = cache::Subject::new("indexes", &settings.cache_name) {
            if pack.len() < CACHED_FROM_BYTES {
                subject.forget();
            } else if let Some(index) =
                subject.open_or_make((pack.digest()?, &settings.language), open, make)
            {
                return Ok(index);
            }
        }
        Self::read(&write(RamDirectory::create(), pack, settings, wanted)?)
    }

    fn read(index: &tantivy::Index) -> Result<Self, Error> {
        let segments = index.searchable_segments().map_err(Error::internal)?;
        let is_intact = index.validate_checksum().map_err(Error::internal)?.is_empty();
        let Some(segment) = segments.first().filter(|_| segments.len() == 1 && is_intact) else {
            return Err(Error::internal("the index is empty or damaged"));
        };
        let segment = SegmentReader::open(segment).map_err(Error::internal)?;
        let column = |name| segment.fast_fields().u64(name).map_err(Error::internal);
        let single = |name| column(name).map(|column| column.first_or_default_col(0));
        let mut index = Self {
            documents: segment.max_doc() as usize,
            languages: Vec::new(),
            title: Terms::open(&segment, TITLE)?,
            body: Terms::open(&segment, BODY)?,
            headings: Terms::open(&segment, HEADINGS)?,
            keys: segment.inverted_index(KEYS).map_err(Error::internal)?,
            ranges: [single("start")?, single("end")?],
            chunks: column("chunks")?,
        };
        let codes = index.values(READ_AS, "", usize::MAX)?;
        index.languages.extend(codes.iter().filter_map(|code| Language::of(code)));
        Ok(index)
    }

    /// Where the document's article is in the pack.
    pub fn range(&self, document: DocId) -> Range<u64> {
        self.ranges[0].get_val(document)..self.ranges[1].get_val(document)
    }

    /// How many terms each of the document's chunks has.
    pub fn chunk_lengths(&self, document: DocId) -> impl Iterator<Item = f32> {
        self.chunks.values_for_doc(document).map(|length| length as f32)
    }

    pub fn mean_chunk_length(&self) -> f32 {
        (self.body.inverted.total_num_tokens() as f32 / self.chunks.values.num_vals() as f32)
            .max(1.0)
    }

    /// A lower bound on how many documents have `term`.
    pub fn frequency(&self, term: &str) -> Result<u32, Error> {
        let within = |field: &Terms| {
            Ok::<_, Error>(field.inverted.terms().get(term)?.map_or(0, |info| info.doc_freq))
        };
        Ok(within(&self.title)?.max(within(&self.body)?))
    }

    fn keyed(&self, key: &str) -> Result<Vec<DocId>, Error> {
        let mut documents = Vec::new();
        postings(&self.keys, key, |document, _| documents.push(document))?;
        Ok(documents)
    }

    /// Each value of the key `name`, with the documents that have it.
    pub fn grouped_by(&self, name: &str) -> Result<Vec<(String, Vec<DocId>)>, Error> {
        let group = |value: String| Ok((value.clone(), self.keyed(&format!("{name}:{value}"))?));
        self.values(name, "", usize::MAX)?.into_iter().map(group).collect()
    }

    /// The articles that have an end date.
    pub fn expiring(&self) -> Result<Vec<DocId>, Error> {
        self.keyed(EXPIRING)
    }

    /// The article with this id, or the only one whose id differs in case alone.
    pub fn with_id(&self, id: &str) -> Result<Option<DocId>, Error> {
        let exact = self.keyed(&format!("id:{id}"))?;
        let alike = self.keyed(&key("name", id))?;
        Ok(exact.first().or(alike.first().filter(|_| alike.len() == 1)).copied())
    }

    /// The articles whose ids are in `text`. A short number within a sentence is just a number.
    pub fn named_in(&self, text: &str) -> Result<Vec<DocId>, Error> {
        let is_id_like = |word: &&str| {
            word.contains(|c: char| c.is_ascii_digit())
                && (word.len() > 4 || word.contains(char::is_alphabetic))
        };
        let words = text
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
            .filter(is_id_like);
        let found = [text].into_iter().chain(words).map(|id| self.keyed(&key("name", id)));
        Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub fn ids(&self, prefix: &str) -> Result<Vec<String>, Error> {
        self.values("id", prefix, MAX_COMPLETIONS)
    }

    /// The first `max` values of the key `name` that start with `prefix`.
    fn values(&self, name: &str, prefix: &str, max: usize) -> Result<Vec<String>, Error> {
        let mut values = Vec::new();
        let start = format!("{name}:{prefix}");
        let mut keys = self.keys.terms().range().ge(&start).into_stream()?;
        while keys.advance() && keys.key().starts_with(start.as_bytes()) && values.len() < max {
            values.push(String::from_utf8_lossy(&keys.key()[name.len() + 1..]).into_owned());
        }
        Ok(values)
    }

    /// For each document, whether it passes the query's filters; `None` if there are none.
    pub fn admitted(&self, query: &Query<'_>) -> Result<Option<Vec<bool>>, Error> {
        let tags = query.tags.unwrap_or_default().iter().map(|tag| key("tags", tag));
        let category = query.category.map(|name| key("category", name));
        let locale = query.locale.map(|name| key("locale", name));
        let wanted: Vec<_> = tags.chain(category).chain(locale).collect();
        if wanted.is_empty() {
            return Ok(None);
        }
        let mut passed = vec![0; self.documents];
        for key in &wanted {
            postings(&self.keys, key, |document, _| passed[document as usize] += 1)?;
        }
        Ok(Some(passed.into_iter().map(|passed: usize| passed == wanted.len()).collect()))
    }
}
