//! Ranked search. tantivy keeps the index; the ranking is ours, since it weighs whole articles and
//! their chunks together and must also tell when a question is off topic.

mod analyzer;
mod bm25;
mod chunks;
mod concepts;
mod copies;
mod evidence;
mod index;
mod rank;
#[cfg(feature = "semantic")]
mod semantic;
mod spelling;
mod topic;

use std::sync::{Arc, Weak};
use std::time::UNIX_EPOCH;

use catalogen_backends::Error;
use tantivy::DocId;

use super::progress::progress;
use super::{Article, Pack, Settings};
use crate::language::Language;
use analyzer::Analyzer;
use concepts::{Concept, Reader, Synonyms};
use copies::Copies;
use evidence::Evidence;
use index::Index;
use spelling::Compounds;

pub(super) use evidence::Confidence;
pub use topic::topic_of;

/// So many of the best articles are ranked again by their best chunk.
const CANDIDATES: usize = 20;
/// What a similarity of 1 is worth in the scores of words, where a rare word gives about 8.
const MEANING_WEIGHT: f32 = 100.0;
/// Less, since the chunks of one article are all alike in meaning.
const MEANING_WEIGHT_OF_CHUNK: f32 = 20.0;
/// Hits below this share of the best score are dropped.
const TAIL: f32 = 0.2;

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

/// Tells indexing whether anyone still has the library that it is for.
#[derive(Clone)]
pub(super) struct StillWanted(pub Weak<()>);

impl StillWanted {
    pub fn get(&self) -> bool {
        self.0.strong_count() > 0
    }

    fn check(&self) -> Result<(), Error> {
        self.get().then_some(()).ok_or_else(|| Error::internal("the articles were replaced"))
    }
}

pub(super) struct Engine {
    pack: Arc<Pack>,
    /// The end, document and id of each article that has an end date, the earliest first.
    expiring: Vec<(i64, DocId, String)>,
    index: Index,
    synonyms: Synonyms,
    compounds: Compounds,
    copies: Copies,
    #[cfg(feature = "semantic")]
    semantic: Option<semantic::Semantic>,
}

pub(super) struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    pub confidence: Confidence,
}

pub(super) struct Hit {
    pub document: DocId,
    pub score: f32,
    /// The score of each of its chunks.
    pub chunks: Vec<f32>,
}

/// How near a question is in meaning to each article and chunk. What is unrelated has about 0,
/// and a plain answer about 1.
struct Similarities {
    /// By document.
    articles: Vec<f32>,
    /// Those of all chunks, in the order of their documents.
    chunks: Vec<f32>,
    /// By document, where its chunks start.
    starts: Arc<[usize]>,
}

impl Similarities {
    fn highest(&self, documents: &[DocId]) -> f32 {
        documents.iter().map(|document| self.articles[*document as usize]).fold(0.0, f32::max)
    }

    fn of_chunks(&self, document: DocId) -> &[f32] {
        &self.chunks[self.starts[document as usize]..self.starts[document as usize + 1]]
    }
}

impl Engine {
    pub fn open(pack: Pack, settings: &Settings, wanted: &StillWanted) -> Result<Self, Error> {
        let index = Index::open(&pack, settings, wanted)?;
        let mut expiring = Vec::new();
        for document in index.expiring()? {
            let article = pack.article(index.range(document))?;
            expiring.extend(article.until.map(|end| (end, document, article.id)));
        }
        expiring.sort_unstable();
        let pack = Arc::new(pack);
        Ok(Self {
            synonyms: Synonyms::new(&settings.synonyms, &mut analyzers(&index.languages)),
            compounds: Compounds::default(),
            copies: Copies::of(&index)?,
            #[cfg(feature = "semantic")]
            semantic: semantic::Semantic::start(settings, &pack, &index, wanted),
            pack,
            expiring,
            index,
        })
    }

    /// Waits until searches rank by meaning too, if they are to.
    pub fn wait_for_embeddings(&self) -> Result<(), Error> {
        #[cfg(feature = "semantic")]
        if let Some(semantic) = &self.semantic {
            semantic.wait()?;
        }
        Ok(())
    }

    #[cfg_attr(not(feature = "semantic"), expect(unused_variables))]
    fn similarities(&self, question: &str) -> Result<Option<Similarities>, Error> {
        #[cfg(feature = "semantic")]
        if let Some(semantic) = &self.semantic {
            return semantic.compare(question);
        }
        Ok(None)
    }

    /// The articles whose end has come since they were loaded.
    fn expired(&self) -> &[(i64, DocId, String)] {
        let now = UNIX_EPOCH.elapsed().map_or(i64::MAX, |since| since.as_secs() as i64);
        &self.expiring[..self.expiring.partition_point(|(end, ..)| *end <= now)]
    }

    /// The question's concepts, and its language if the articles are in several.
    fn read(&self, question: &str) -> Result<(Vec<Concept>, Option<&str>), Error> {
        let mut analyzers = analyzers(&self.index.languages);
        let language = self.copies.language_of(question, &self.index, &mut analyzers)?;
        let mut reader = Reader {
            index: &self.index,
            synonyms: &self.synonyms,
            compounds: &self.compounds,
            analyzers,
            asides: self.copies.version_words(question),
            languages: match language.and_then(Language::of) {
                Some(language) => vec![language],
                None => self.index.languages.clone(),
            },
        };
        Ok((reader.concepts(question)?, language))
    }

    /// For each document, whether it may be a hit; `None` if all may.
    fn admitted(&self, query: &Query<'_>) -> Result<Option<Vec<bool>>, Error> {
        let mut admitted = self.index.admitted(query)?;
        for (_, document, _) in self.expired() {
            admitted.get_or_insert_with(|| vec![true; self.index.documents])[*document as usize] =
                false;
        }
        Ok(admitted)
    }

    pub fn search(&self, query: &Query<'_>, max: usize) -> Result<Found, Error> {
        let (concepts, language) = self.read(query.text)?;
        let admitted = self.admitted(query)?;
        let is_admitted = |document: usize| admitted.as_ref().is_none_or(|all| all[document]);
        let (mut scores, weights) = rank::by_words(&self.index, &concepts)?;
        let similarities = self.similarities(query.text)?;
        for (document, score) in scores.iter_mut().enumerate() {
            match &similarities {
                _ if !is_admitted(document) => *score = 0.0,
                Some(all) => *score += MEANING_WEIGHT * all.articles[document].max(0.0),
                None => {}
            }
        }
        self.copies.choose(&mut scores, admitted.as_deref(), query.text, language);

        let mut named = self.index.named_in(query.text)?;
        named.retain(|document| is_admitted(*document as usize));
        let above_all = 2.0 * scores.iter().copied().fold(1.0, f32::max);
        named.iter().for_each(|document| scores[*document as usize] = above_all);

        let ranked = rank::best(&self.index, &scores, max.max(CANDIDATES));
        let scored = chunks::score(&self.index, &concepts, &weights, &ranked)?;
        let candidates = ranked.len().min(CANDIDATES);
        let similarity = similarities.as_ref().map(|all| all.highest(&ranked[..candidates]));
        let evidence =
            Evidence::of(&concepts, &weights, &scored[..candidates], self.index.documents);
        let confidence = match named.is_empty() {
            true => evidence.confidence(similarity),
            false => Confidence::Strong,
        };
        if confidence == Confidence::OffTopic {
            return Ok(Found { hits: Vec::new(), confidence });
        }

        let mut hits = Vec::new();
        for (document, own) in ranked.into_iter().zip(scored) {
            let mut hit = Hit { document, score: scores[document as usize], chunks: own.scores };
            // Any further ones only follow, so that every page of hits has the same order.
            if hits.len() < CANDIDATES && !named.contains(&document) {
                hit.score += hit.chunks.iter().copied().fold(0.0, f32::max);
            }
            if let Some(all) = &similarities {
                for (score, similarity) in hit.chunks.iter_mut().zip(all.of_chunks(document)) {
                    *score += MEANING_WEIGHT_OF_CHUNK * similarity.max(0.0);
                }
            }
            hits.push(hit);
        }
        hits.sort_by(|a, b| {
            let is_named = |hit: &Hit| named.contains(&hit.document);
            is_named(b).cmp(&is_named(a)).then(b.score.total_cmp(&a.score))
        });
        let best = hits.iter().find(|hit| !named.contains(&hit.document));
        let floor = best.map_or(0.0, |best| TAIL * scores[best.document as usize]);
        hits.retain(|hit| scores[hit.document as usize] >= floor);
        hits.truncate(max);
        Ok(Found { hits, confidence })
    }

    pub fn article(&self, document: DocId) -> Result<Article, Error> {
        self.pack.article(self.index.range(document))
    }

    pub fn by_id(&self, id: &str) -> Result<Option<Article>, Error> {
        let is_current =
            |document: &DocId| self.expired().iter().all(|(_, other, _)| other != document);
        self.index
            .with_id(id)?
            .filter(is_current)
            .map(|document| self.article(document))
            .transpose()
    }

    pub fn ids(&self, prefix: &str) -> Result<Vec<String>, Error> {
        let mut ids = self.index.ids(prefix)?;
        let expired = self.expired();
        ids.retain(|id| expired.iter().all(|(.., other)| other != id));
        Ok(ids)
    }
}

fn analyzers(languages: &[&'static Language]) -> Vec<Analyzer> {
    languages.iter().copied().map(Analyzer::new).collect()
}
