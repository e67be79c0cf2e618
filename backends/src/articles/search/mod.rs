//! Ranked search. tantivy keeps the index; the ranking is ours, since it weighs the title and the
//! body together and must also tell when a question is off topic.

mod analyzer;
mod concepts;
mod index;
mod language;
mod passage;
mod rank;
#[cfg(feature = "semantic")]
mod semantic;
mod words;

use std::collections::HashMap;

use tantivy::DocId;

use super::{Article, Pack};
use crate::Error;
use analyzer::Analyzer;
use concepts::{Concept, Synonyms};
use index::Index;
use language::Language;

pub use language::named as language_named;
pub(super) use passage::clip;

/// How a source is searched.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Tells this source's cached index from those of others.
    pub name: String,
    /// The language of articles that name none. By default it is told from their words.
    pub language: Option<String>,
    /// Groups of words or phrases that mean the same.
    pub synonyms: Vec<Vec<String>>,
    /// An embedding model, by its name on the model hub or its folder. Needs the feature `semantic`.
    pub model: Option<String>,
}

/// One search.
#[derive(Clone, Debug, Default)]
pub struct Query<'a> {
    /// Plain text; nothing in it is an operator.
    pub text: &'a str,
    /// The most hits to return.
    pub limit: i64,
    /// `next_cursor` from the page before.
    pub cursor: Option<&'a str>,
    /// Only articles in this category.
    pub category: Option<&'a str>,
    /// Only articles in this locale; `de` includes `de-AT`.
    pub locale: Option<&'a str>,
    /// Only articles with all these tags.
    pub tags: Option<&'a [String]>,
}

pub(super) struct Engine {
    pack: Pack,
    index: Index,
    synonyms: Synonyms,
    #[cfg(feature = "semantic")]
    meanings: Option<semantic::Meanings>,
}

pub(super) struct Found {
    /// The best first.
    pub documents: Vec<DocId>,
    /// For each term that counts, its concept and that one's weight.
    terms: HashMap<String, (usize, f32)>,
    analyzers: Vec<Analyzer>,
}

impl Engine {
    pub fn open(pack: Pack, settings: &Settings) -> Result<Self, Error> {
        let index = Index::open(&pack, settings)?;
        #[cfg(not(feature = "semantic"))]
        if settings.model.is_some() {
            return Err(Error::internal("semantic search needs the feature `semantic`"));
        }
        Ok(Self {
            synonyms: Synonyms::new(&settings.synonyms, &mut analyzers(&index.languages)),
            #[cfg(feature = "semantic")]
            meanings: settings
                .model
                .as_ref()
                .map(|model| semantic::Meanings::open(model, &settings.name, &pack, &index))
                .transpose()?,
            pack,
            index,
        })
    }

    pub fn search(&self, query: &Query<'_>, most: usize) -> Result<Found, Error> {
        let mut analyzers = analyzers(&self.index.languages);
        let concepts = Concept::all_in(query.text, &mut analyzers, &self.index, &self.synonyms)?;
        #[cfg_attr(not(feature = "semantic"), expect(unused_mut))]
        let (mut ranking, weights) =
            rank::by_words(&self.index, &concepts, self.index.admitted(query)?)?;
        #[cfg(feature = "semantic")]
        if let Some(meanings) = &self.meanings {
            meanings.fuse(query.text, &mut ranking)?;
        }
        let terms =
            concepts.iter().zip(weights).enumerate().filter(|(_, (concept, _))| !concept.is_weak);
        let terms = terms.flat_map(|(index, (concept, weight))| {
            concept.terms.iter().map(move |(term, _)| (term.clone(), (index, weight)))
        });
        Ok(Found {
            documents: ranking.best(&self.index, &self.index.named_in(query.text)?, most),
            terms: terms.collect(),
            analyzers,
        })
    }

    pub fn article(&self, document: DocId) -> Result<Article, Error> {
        self.pack.article(self.index.range(document))
    }

    pub fn by_id(&self, id: &str) -> Result<Option<Article>, Error> {
        self.index.with_id(id)?.map(|document| self.article(document)).transpose()
    }

    pub fn ids(&self, prefix: &str) -> Result<Vec<String>, Error> {
        self.index.ids(prefix)
    }
}

fn analyzers(languages: &[&'static Language]) -> Vec<Analyzer> {
    languages.iter().copied().map(Analyzer::new).collect()
}

impl Found {
    /// The part of `text` that answers best.
    pub fn passage(&mut self, text: &str) -> String {
        passage::best(text, &self.terms, &mut self.analyzers)
    }
}

impl From<tantivy::TantivyError> for Error {
    fn from(error: tantivy::TantivyError) -> Self {
        Self::internal(error)
    }
}
