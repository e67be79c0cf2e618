//! Each language's stop words, and the language that they show a text to be in.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use crate::words;

/// Words that fill English questions, beyond the usual list.
const ENGLISH_FILLERS: [&str; 9] =
    ["please", "would", "could", "cannot", "hi", "hello", "thanks", "tell", "im"];
const MAX_SAMPLED_WORDS: usize = 2000;
/// Fewer words than these prove nothing.
const MIN_SAMPLED_WORDS: usize = 20;

pub(crate) struct Language {
    pub code: &'static str,
    stop_words: OnceLock<HashSet<String>>,
}

static LANGUAGES: LazyLock<[Language; super::LANGUAGES.len()]> = LazyLock::new(|| {
    super::LANGUAGES.map(|(code, _)| Language { code, stop_words: OnceLock::new() })
});

impl Language {
    pub fn of(locale: &str) -> Option<&'static Self> {
        let code = super::code_of(locale)?;
        LANGUAGES.iter().find(|language| language.code == code)
    }

    fn english() -> &'static Self {
        &LANGUAGES[0]
    }

    /// The language with the most stop words in `text`; English unless another clearly wins.
    pub fn detect(text: &str) -> &'static Self {
        Sample::of(text).language()
    }

    /// Whether `text` is plainly in another language than that of `locale`.
    pub fn rules_out(locale: &str, text: &str) -> bool {
        let sample = Sample::of(text);
        // Without a list of its own, a language would be taken for its kin, as Catalan for Spanish.
        let (own, rival) = match Self::of(locale) {
            Some(language) => (sample.count(language), sample.count(sample.language())),
            None => (0, sample.count(Self::english())),
        };
        let length = sample.words.len();
        length >= MIN_SAMPLED_WORDS && rival * 6 > length && is_clearly_more(rival, own)
    }

    /// Chinese, Japanese and Korean text is told by its script; the Latin words in it are mostly English.
    pub fn has_english_words(&self) -> bool {
        matches!(self.code, "en" | "ja" | "ko" | "zh")
    }

    /// Whether it writes a compound as one word, as in "Lieferadresse".
    pub fn joins_words(&self) -> bool {
        matches!(self.code, "da" | "de" | "fi" | "hu" | "nl" | "no" | "sv")
    }

    /// `word` is folded.
    pub fn is_stop_word(&self, word: &str) -> bool {
        let list = || {
            let own = stop_words::lookup(self.code).unwrap_or_default().iter();
            let english = stop_words::get("en").iter().chain(&ENGLISH_FILLERS);
            let english = english.filter(|_| self.has_english_words());
            own.chain(english).map(|word| words::fold(word).into_owned()).collect()
        };
        self.stop_words.get_or_init(list).contains(word)
    }
}

/// The start of a text.
struct Sample {
    /// Folded.
    words: Vec<String>,
}

impl Sample {
    fn of(text: &str) -> Self {
        let words = words::split(text).take(MAX_SAMPLED_WORDS);
        Self { words: words.map(|word| word.folded().into_owned()).collect() }
    }

    /// How many of its words are stop words of `language`.
    fn count(&self, language: &Language) -> usize {
        self.words.iter().filter(|word| word.len() > 1 && language.is_stop_word(word)).count()
    }

    fn language(&self) -> &'static Language {
        let english = Language::english();
        let in_english = self.count(english);
        if in_english * 5 > self.words.len() {
            return english;
        }
        let others = LANGUAGES.iter().filter(|language| !language.has_english_words());
        let counts = others.map(|language| (self.count(language), language));
        let best = counts.max_by_key(|(count, _)| *count);
        best.filter(|(count, _)| is_clearly_more(*count, in_english))
            .map_or(english, |(_, language)| language)
    }
}

fn is_clearly_more(count: usize, other: usize) -> bool {
    count > 2 * other + 1
}
