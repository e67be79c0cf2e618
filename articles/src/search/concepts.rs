//! What a question asks about: each word, with the terms that can stand for it.

use std::collections::HashSet;

use catalogen_backends::Error;

use super::analyzer::Analyzer;
use super::index::Index;
use super::spelling::{self, Compounds};
use crate::language::Language;
use crate::words::{self, Kind, Word};

const MAX_WORDS: usize = 256;
const MAX_GUESSED_WORDS: usize = 6;
/// How much a term counts in place of the word itself.
const SYNONYM: f32 = 0.9;
const JOINED: f32 = 0.9;

pub(super) struct Concept {
    /// The terms that match, each with its weight. It is empty if no article has any.
    pub terms: Vec<(String, f32)>,
    /// Such a word helps to rank, but says nothing about the topic.
    pub is_weak: bool,
    /// Whether one match makes the question on topic, as an error code does.
    pub is_code: bool,
    /// How much it tells of the topic if no article has it.
    pub strangeness: f32,
}

/// Groups of phrases, each phrase as its terms.
pub(super) struct Synonyms(Vec<Vec<Vec<String>>>);

impl Synonyms {
    pub fn new(groups: &[Vec<String>], analyzers: &mut [Analyzer]) -> Self {
        let mut analyzed = Vec::new();
        for analyzer in analyzers {
            let mut terms = |phrase: &String| {
                words::split(phrase).map(|word| analyzer.term(&word)).collect::<Vec<_>>()
            };
            analyzed.extend(groups.iter().map(|group| {
                let mut seen = HashSet::new();
                let phrases = group.iter().map(&mut terms);
                phrases.filter(|terms| !terms.is_empty() && seen.insert(terms.clone())).collect()
            }));
        }
        Self(analyzed)
    }

    /// Gives each word of a phrase that has synonyms the terms of those.
    fn widen(&self, concepts: &mut [Concept], is_stop_word: impl Fn(&str) -> bool) {
        for group in &self.0 {
            for phrase in group {
                let is_own = |(concept, term): (&Concept, &String)| {
                    // A word's own terms come before its synonyms, which may be thousands.
                    let mut own = concept.terms.iter().take_while(|(_, weight)| *weight == 1.0);
                    own.any(|(own, _)| own == term)
                };
                let Some(start) = concepts
                    .windows(phrase.len())
                    .position(|window| window.iter().zip(phrase).all(is_own))
                else {
                    continue;
                };
                let is_all_weak =
                    concepts[start..start + phrase.len()].iter().all(|concept| concept.is_weak);
                for concept in concepts[start..start + phrase.len()]
                    .iter_mut()
                    .filter(|concept| is_all_weak || !concept.is_weak)
                {
                    concept.is_weak = false;
                    for other in group.iter().filter(|other| *other != phrase) {
                        let telling: Vec<_> = other
                            .iter()
                            .filter(|term| !is_stop_word(term) && !phrase.contains(term))
                            .collect();
                        concept.terms.extend(
                            telling
                                .iter()
                                .map(|term| ((*term).clone(), SYNONYM / telling.len() as f32)),
                        );
                    }
                }
            }
        }
    }
}

/// Finds the concepts of one question.
pub(super) struct Reader<'a> {
    pub index: &'a Index,
    pub synonyms: &'a Synonyms,
    pub compounds: &'a Compounds,
    /// One for each language of the articles.
    pub analyzers: Vec<Analyzer>,
    /// Those that the question may be in.
    pub languages: Vec<&'static Language>,
    /// The words that choose among the copies of a page, such as `v11`, and so are not its topic.
    pub asides: Vec<String>,
}

impl Reader<'_> {
    pub fn concepts(&mut self, text: &str) -> Result<Vec<Concept>, Error> {
        let words: Vec<_> = words::split(text).take(MAX_WORDS).collect();
        let mut concepts: Vec<_> = words.iter().map(|word| self.concept(word)).collect();
        self.synonyms.widen(&mut concepts, |word| self.is_stop_word(word));
        self.join_neighbours(&words, &mut concepts);

        let mut distinct = Vec::new();
        let mut seen = Vec::new();
        let mut guessed = 0;
        let mut code_is_known = false;
        for (word, mut concept) in words.iter().zip(concepts) {
            let own = concept.terms[0].0.clone();
            let is_plain = word.kind == Kind::Plain && !concept.is_weak;
            if is_plain && !seen.contains(&own) {
                self.add_compounds(word, &mut concept)?;
            }
            concept.terms.retain(|(term, _)| self.is_known(term));
            match word.kind {
                Kind::Code => code_is_known = !concept.terms.is_empty(),
                // `E-404` must not find what only has `E-500`, nor `KB` alone.
                Kind::Part if code_is_known || word.text.len() < 4 => concept.is_weak = true,
                _ => {}
            }
            if seen.contains(&own) {
                continue;
            }
            let mut second_half = None;
            if is_plain && concept.terms.is_empty() && guessed < MAX_GUESSED_WORDS {
                guessed += 1;
                concept.terms = spelling::guesses(self.index, &word.folded(), &own)?;
                if concept.terms.is_empty()
                    && let Some([head, tail]) = self.halves(word)
                {
                    concept = head;
                    second_half = Some(tail);
                }
            }
            seen.push(own);
            distinct.push(concept);
            distinct.extend(second_half);
        }
        Ok(distinct)
    }

    fn is_stop_word(&self, word: &str) -> bool {
        self.languages.iter().any(|language| language.is_stop_word(word))
    }

    fn is_known(&self, term: &str) -> bool {
        self.index.frequency(term).is_ok_and(|documents| documents > 0)
    }

    /// The concept of a word that the question does not have as such, if some article has it.
    fn known(&mut self, text: &str) -> Option<Concept> {
        let mut concept = self.concept(&Word { text, kind: Kind::Plain });
        concept.terms.retain(|(term, _)| self.is_known(term));
        (!concept.terms.is_empty() && !concept.is_weak).then_some(concept)
    }

    /// Lets "XR 500" find `XR500`, and "log in" find "login".
    fn join_neighbours(&mut self, words: &[Word<'_>], concepts: &mut [Concept]) {
        for (index, pair) in words.windows(2).enumerate() {
            let is_initial = pair[0].text.len() == 1 && pair[1].text.len() < 4;
            if pair.iter().any(|word| word.kind != Kind::Plain)
                || (concepts[index].is_weak && !is_initial)
                || pair.iter().all(|word| word.text.starts_with(|c: char| c.is_ascii_digit()))
            {
                continue;
            }
            let Some(joined) = self.known(&[pair[0].text, pair[1].text].concat()) else { continue };
            // "use d" is not "used".
            if joined.terms.iter().any(|term| concepts[index].terms.contains(term)) {
                continue;
            }
            for concept in &mut concepts[index..index + 2] {
                concept.terms.extend(joined.terms.iter().map(|(term, _)| (term.clone(), JOINED)));
            }
        }
    }

    fn add_compounds(&mut self, word: &Word<'_>, concept: &mut Concept) -> Result<(), Error> {
        // A word that no article has tells nothing of the question's language.
        let is_unknown =
            self.analyzers.len() > 1 && !concept.terms.iter().any(|(term, _)| self.is_known(term));
        let is_asked_in =
            |code| is_unknown || self.languages.iter().any(|language| language.code == code);
        let joins_words = |analyzer: &&mut Analyzer| {
            analyzer.language.joins_words() && is_asked_in(analyzer.language.code)
        };
        if let Some(analyzer) = self.analyzers.iter_mut().find(joins_words) {
            concept.terms.extend(self.compounds.with(&analyzer.term(word), self.index)?);
        }
        Ok(())
    }

    /// `word` as two that the articles have.
    fn halves(&mut self, word: &Word<'_>) -> Option<[Concept; 2]> {
        let folded = word.folded();
        let both = |(head, tail)| Some([self.known(head)?, self.known(tail)?]);
        spelling::halves(&folded).into_iter().find_map(both)
    }

    fn concept(&mut self, word: &Word<'_>) -> Concept {
        let folded = word.folded();
        let mut terms: Vec<_> =
            self.analyzers.iter_mut().map(|analyzer| (analyzer.term(word), 1.0)).collect();
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup();
        let has_digit = folded.contains(|c: char| c.is_ascii_digit());
        Concept {
            terms,
            is_weak: word.is_grammar()
                || self.is_stop_word(&folded)
                || self.asides.iter().any(|aside| *aside == *folded),
            is_code: word.kind == Kind::Code
                || (has_digit && folded.len() > 3 && folded.contains(char::is_alphabetic)),
            // Most pairs of characters straddle two words, and a number is rarely the topic.
            strangeness: if word.kind == Kind::Pair || folded.parse::<u64>().is_ok() {
                0.2
            } else {
                1.0
            },
        }
    }
}
