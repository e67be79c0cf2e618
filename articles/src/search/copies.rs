//! The copies of a page in several languages and versions, of which a search gives one.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use catalogen_backends::Error;
use tantivy::DocId;

use super::analyzer::Analyzer;
use super::index::Index;
use crate::words;

/// The share of its score that an article keeps if it is in another language than the question.
const OTHER_LANGUAGE: f32 = 0.7;
/// The share of the best copy's score that the chosen copy gets at least.
const OTHER_COPY: f32 = 0.5;
/// The share of the best version's score that a newer one needs to be chosen.
const NEAR_BEST: f32 = 0.6;
/// A word that a language lacks counts against it, but does not rule it out.
const MIN_SHARE: f32 = 0.02;
/// How much likelier the main language is, before any word is read.
const MAIN_LANGUAGE_ODDS: f32 = 4.0;
/// Keeps a language with a page or two from claiming every word in them.
const PRIOR_DOCUMENTS: f32 = 3.0;
const MAX_SAMPLED_WORDS: usize = 24;
/// A term in so many articles is slow to count, and there are few such.
const COMMON: u32 = 500;

pub(super) struct Copies {
    /// Each one's code and how many articles are in it, the main one first.
    languages: Vec<(String, usize)>,
    /// By document, an index of `languages`. It is empty unless there are several.
    language_of: Vec<Option<usize>>,
    /// The numbers of each version, the oldest first.
    versions: Vec<Vec<u32>>,
    /// By document, an index of `versions`. A copy with none is the present one.
    version_of: Vec<Option<usize>>,
    pages: Vec<Vec<DocId>>,
    common_rates: Mutex<HashMap<String, Vec<f32>>>,
}

impl Copies {
    pub fn of(index: &Index) -> Result<Self, Error> {
        let mut languages = index.grouped_by("language")?;
        if languages.len() == 1 {
            languages.clear();
        }
        // Where all is translated, the original is most likely the English.
        languages.sort_by_key(|(code, own)| Reverse(own.len() * if code == "en" { 5 } else { 4 }));
        let mut versions = index.grouped_by("version")?;
        versions.sort_by_key(|(version, _)| numbers(version));
        let pages = index.grouped_by("page")?.into_iter().map(|(_, documents)| documents);
        Ok(Self {
            language_of: by_document(&languages, index),
            languages: languages.into_iter().map(|(code, own)| (code, own.len())).collect(),
            version_of: by_document(&versions, index),
            versions: versions.iter().map(|(version, _)| numbers(version)).collect(),
            pages: pages.filter(|documents| documents.len() > 1).collect(),
            common_rates: Mutex::default(),
        })
    }

    /// The code of the language whose articles use the question's words most, if there are several.
    pub fn language_of(
        &self,
        question: &str,
        index: &Index,
        analyzers: &mut [Analyzer],
    ) -> Result<Option<&str>, Error> {
        let mut log_odds = vec![0.0; self.languages.len()];
        let Some(main) = log_odds.first_mut() else { return Ok(None) };
        *main = MAIN_LANGUAGE_ODDS.ln();
        for word in words::split(question).take(MAX_SAMPLED_WORDS) {
            let mut terms =
                Vec::from_iter(analyzers.iter_mut().map(|analyzer| analyzer.term(&word)));
            terms.sort_unstable();
            terms.dedup();
            let mut rates = vec![0.0; self.languages.len()];
            for term in &terms {
                rates.iter_mut().zip(self.rates(term, index)?).for_each(|(sum, rate)| *sum += rate);
            }
            let highest = rates.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            for (log_odds, rate) in log_odds.iter_mut().zip(rates) {
                *log_odds += (rate / highest + MIN_SHARE).ln();
            }
        }
        let all = self.languages.iter().zip(log_odds).rev();
        Ok(all.max_by(|a, b| a.1.total_cmp(&b.1)).map(|((code, _), _)| code.as_str()))
    }

    /// For each language, how often an article has `term`.
    fn rates(&self, term: &str, index: &Index) -> Result<Vec<f32>, Error> {
        let remembered = || self.common_rates.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rates) = remembered().get(term) {
            return Ok(rates.clone());
        }
        let mut rates = vec![0.0; self.languages.len()];
        for field in [&index.title, &index.body] {
            field.each(term, |document, count| {
                if let Some(own) = self.language_of[document] {
                    rates[own] += count / (self.languages[own].1 as f32 + PRIOR_DOCUMENTS);
                }
            })?;
        }
        if index.frequency(term)? >= COMMON {
            remembered().insert(term.to_owned(), rates.clone());
        }
        Ok(rates)
    }

    /// Leaves a score to one copy of each page: in `language`, and in the version that `question`
    /// names or else the newest.
    pub fn choose(
        &self,
        scores: &mut [f32],
        admitted: Option<&[bool]>,
        question: &str,
        language: Option<&str>,
    ) {
        let asked = self.languages.iter().position(|(code, _)| Some(code.as_str()) == language);
        let named = self.named_version(question).map(|(version, _)| version);
        let language = |document: usize| self.language_of.get(document).copied().flatten();
        let version = |document: usize| self.version_of.get(document).copied().flatten();
        for page in &self.pages {
            let copies = page.iter().map(|copy| *copy as usize);
            let best = copies.clone().map(|copy| scores[copy]).fold(0.0, f32::max);
            if best == 0.0 {
                continue;
            }
            let fitness = |copy: &usize| {
                let is_named = named.is_some() && version(*copy) == named;
                let is_main = language(*copy).is_none_or(|language| language == 0);
                let newness = version(*copy).unwrap_or(usize::MAX);
                // The newest may have lost what was asked for, or may only look like a copy.
                let is_rival = |other: &usize| language(*other) == language(*copy);
                let answers = self.versions.is_empty()
                    || copies
                        .clone()
                        .filter(is_rival)
                        .all(|other| scores[*copy] >= NEAR_BEST * scores[other]);
                // The bits of a positive float are in its order.
                (
                    is_named,
                    language(*copy) == asked,
                    is_main,
                    answers,
                    newness,
                    scores[*copy].to_bits(),
                )
            };
            let allowed =
                copies.clone().filter(|copy| admitted.is_none_or(|admitted| admitted[*copy]));
            let Some(chosen) = allowed.max_by_key(fitness) else { continue };
            let score = scores[chosen].max(OTHER_COPY * best);
            copies.for_each(|copy| scores[copy] = 0.0);
            scores[chosen] = score;
        }
        for (score, own) in scores.iter_mut().zip(&self.language_of) {
            if own.is_some() && *own != asked {
                *score *= OTHER_LANGUAGE;
            }
        }
    }

    /// The words of `question` that name a version.
    pub fn version_words(&self, question: &str) -> Vec<String> {
        let named = self.named_version(question).map(|(_, word)| format!("version release {word}"));
        words::split(&named.unwrap_or_default()).map(|word| word.folded().to_string()).collect()
    }

    /// An index of `versions`, and the word for it. "v11" and "version 11" name the newest 11.x, and so does "in 11" unless it is a small number.
    fn named_version(&self, question: &str) -> Option<(usize, String)> {
        if self.versions.is_empty() {
            return None;
        }
        let question = question.to_lowercase();
        let words = question.split(|c: char| !c.is_alphanumeric() && c != '.');
        let words = Vec::from_iter(words.map(|word| word.trim_matches('.')));
        let meant = words.iter().enumerate().filter_map(|(index, word)| {
            let digits = word.strip_prefix('v').unwrap_or(word);
            let is_announced = words[..index]
                .last()
                .is_some_and(|before| before.starts_with("ver") || *before == "release");
            let is_version = digits.starts_with(|c: char| c.is_ascii_digit())
                && (word.len() > 1 || is_announced);
            let named = Some(numbers(digits)).filter(|named| is_version && !named.is_empty())?;
            let is_meant = |own: &Vec<u32>| {
                own.starts_with(&named) || !own.is_empty() && named.starts_with(own)
            };
            let is_bare = !is_announced && word.bytes().all(|c| c.is_ascii_digit());
            Some((is_bare, self.versions.iter().rposition(is_meant)?, *word))
        });
        meant
            .min_by_key(|(is_bare, ..)| *is_bare)
            .map(|(_, version, word)| (version, word.to_owned()))
    }
}

fn by_document(groups: &[(String, Vec<DocId>)], index: &Index) -> Vec<Option<usize>> {
    let mut group_of = vec![None; if groups.is_empty() { 0 } else { index.documents }];
    for (group, (_, documents)) in groups.iter().enumerate() {
        documents.iter().for_each(|document| group_of[*document as usize] = Some(group));
    }
    group_of
}

fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|number| number.parse().ok()).collect()
}
