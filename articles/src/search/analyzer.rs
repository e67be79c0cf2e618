//! From words to the terms of the index.

use std::collections::HashMap;

use tantivy::tokenizer::{
    AsciiFoldingFilter, Language as Stemming, RawTokenizer, Stemmer, TextAnalyzer,
};

use crate::language::Language;
use crate::words::{Kind, Word, split};

const MAX_REMEMBERED: usize = 200_000;

/// Finds the terms of one language's words.
pub(super) struct Analyzer {
    pub language: &'static Language,
    stemmer: TextAnalyzer,
    /// Stemming costs many times a lookup, and most words come again.
    terms: HashMap<Box<str>, Box<str>, xxhash_rust::xxh3::Xxh3DefaultBuilder>,
}

impl Analyzer {
    pub fn new(language: &'static Language) -> Self {
        let folding = TextAnalyzer::builder(RawTokenizer::default()).filter(AsciiFoldingFilter);
        let stemmer = match stemming(language) {
            Some(stemming) => folding.filter(Stemmer::new(stemming)).build(),
            None => folding.build(),
        };
        Self { language, stemmer, terms: HashMap::default() }
    }

    /// Appends the term of `word` to `out`.
    pub fn write_term(&mut self, word: &Word<'_>, out: &mut String) {
        if let Some(term) = self.terms.get(word.text) {
            return out.push_str(term);
        }
        let folded = word.folded();
        let start = out.len();
        if matches!(word.kind, Kind::Plain | Kind::Part)
            && !folded.contains(|c: char| c.is_ascii_digit())
        {
            self.stemmer.token_stream(&folded).process(&mut |token| out.push_str(&token.text));
        } else {
            out.push_str(&folded);
        }
        if self.terms.len() < MAX_REMEMBERED {
            self.terms.insert(word.text.into(), out[start..].into());
        }
    }

    pub fn term(&mut self, word: &Word<'_>) -> String {
        let mut term = String::new();
        self.write_term(word, &mut term);
        term
    }

    /// All the terms of `text`, with spaces between them.
    pub fn terms(&mut self, text: &str) -> String {
        let mut terms = String::with_capacity(text.len());
        for word in split(text) {
            self.write_term(&word, &mut terms);
            terms.push(' ');
        }
        terms
    }
}

fn stemming(language: &Language) -> Option<Stemming> {
    Some(match language.code {
        _ if language.has_english_words() => Stemming::English,
        "ar" => Stemming::Arabic,
        "da" => Stemming::Danish,
        "de" => Stemming::German,
        "el" => Stemming::Greek,
        "es" => Stemming::Spanish,
        "fi" => Stemming::Finnish,
        "fr" => Stemming::French,
        "hu" => Stemming::Hungarian,
        "it" => Stemming::Italian,
        "nl" => Stemming::Dutch,
        "no" => Stemming::Norwegian,
        "pt" => Stemming::Portuguese,
        "ro" => Stemming::Romanian,
        "ru" => Stemming::Russian,
        "sv" => Stemming::Swedish,
        "ta" => Stemming::Tamil,
        "tr" => Stemming::Turkish,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(language: &str, text: &str) -> String {
        Analyzer::new(Language::of(language).unwrap()).terms(text).trim_end().to_owned()
    }

    #[test]
    fn spellings_of_a_word_share_a_term() {
        assert_eq!(terms("en", "Resetting CAFÉ cafe\u{301} ｃａｆｅ"), "reset cafe cafe cafe");
        assert_eq!(terms("de", "Straßen"), terms("de", "strasse"));
    }

    #[test]
    fn codes_stay_whole_beside_their_parts() {
        assert_eq!(terms("en", "KB-101, sign-in 1.8.19."), "kb101 kb 101 sign in 1.8.19 1 8 19");
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        assert_eq!(terms("zh", "改密码USB"), "改密 改 密码 密 码 usb");
    }
}
