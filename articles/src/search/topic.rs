//! What a question is about, for telling which questions are alike.

use std::collections::BTreeSet;

use super::analyzer::Analyzer;
use crate::language::Language;
use crate::words::{Kind, split};

/// The stems of the words that carry a question's meaning; or of all its words, if none does.
pub fn topic_of(question: &str) -> BTreeSet<String> {
    let language = Language::detect(question);
    let words = Vec::from_iter(split(question).filter(|word| word.kind != Kind::Part));
    let mut telling = words.clone();
    telling.retain(|word| !word.is_grammar() && !language.is_stop_word(&word.folded()));
    let mut analyzer = Analyzer::new(language);
    let words = if telling.is_empty() { words } else { telling };
    words.iter().map(|word| analyzer.term(word)).collect()
}
