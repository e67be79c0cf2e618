//! The other spellings of a word that the articles have: without a typing slip, in two parts, or
//! within a compound.

use std::cmp::Reverse;
use std::sync::OnceLock;

use catalogen_backends::Error;

use super::index::Index;

const GUESSES_PER_WORD: usize = 3;
/// How much a term counts in place of the word itself.
const GUESS: f32 = 0.7;
const COMPOUND: f32 = 0.5;
/// Shorter words are within many others by chance.
const MIN_PART_BYTES: usize = 4;
const MIN_REST_BYTES: usize = 3;
const MAX_COMPOUNDS: usize = 40;

/// The likeliest terms for a word that no article has: it may be mistyped, or only begun.
pub(super) fn guesses(index: &Index, word: &str, stem: &str) -> Result<Vec<(String, f32)>, Error> {
    let letters = word.chars().count();
    let Some(first) =
        word.chars().next().filter(|_| letters >= 3 && word.chars().all(char::is_alphabetic))
    else {
        return Ok(Vec::new());
    };
    let allowed = match letters {
        ..5 => 0,
        5..9 => 1,
        _ => 2,
    };
    let slips = |term: &str| {
        let is_begun = term.starts_with(word)
            || (term.len() >= 6 && word.starts_with(term) && word.len() - term.len() <= 3);
        let near = [word, stem]
            .into_iter()
            .filter(|form| allowed > 0 && form.len().abs_diff(term.len()) <= allowed)
            .filter(|form| fewest_slips(form, term) <= allowed);
        if is_begun {
            Some(1)
        } else {
            near.map(|form| strsim::osa_distance(form, term))
                .min()
                .filter(|slips| *slips <= allowed)
        }
    };
    // People rarely get the first letter wrong, and trusting it saves most of the work.
    let start = if allowed == 0 { word } else { &word[..first.len_utf8()] };
    let mut candidates = Vec::new();
    for field in [&index.title, &index.body] {
        field.starting_with(start, |term, documents| {
            if let Some(slips) =
                slips(term).filter(|_| !term.contains(|c: char| c.is_ascii_digit()))
            {
                candidates.push((slips, Reverse(documents), term.to_owned()));
            }
        })?;
    }
    candidates.sort();
    let mut guesses: Vec<(String, f32)> = Vec::new();
    for (_, _, term) in candidates.iter().take_while(|(slips, ..)| *slips == candidates[0].0) {
        if guesses.len() < GUESSES_PER_WORD && guesses.iter().all(|(known, _)| known != term) {
            guesses.push((term.clone(), GUESS));
        }
    }
    Ok(guesses)
}

/// A quick lower bound on the distance: each letter that only one of them has takes a slip.
fn fewest_slips(a: &str, b: &str) -> usize {
    let letters = |word: &str| word.chars().fold(0_u64, |set, c| set | 1 << (c as u32 % u64::BITS));
    let [a, b] = [a, b].map(letters);
    (a & !b).count_ones().max((b & !a).count_ones()) as usize
}

/// The ways to read `word` as two: `xr500` as `xr` and `500`, and else the most even halves first.
pub(super) fn halves(word: &str) -> Vec<(&str, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut halves = Vec::from_iter(word.char_indices().skip(1).map(|(at, _)| word.split_at(at)));
    if word.contains(is_digit) {
        halves.retain(|(head, tail)| {
            head.len() > 1 && head.ends_with(is_digit) != tail.starts_with(is_digit)
        });
    } else {
        halves.retain(|(head, tail)| head.len().min(tail.len()) >= MIN_PART_BYTES);
    }
    halves.sort_by_key(|(head, tail)| head.len().abs_diff(tail.len()));
    halves
}

/// Finds the long terms that start or end with a shorter one.
#[derive(Default)]
pub(super) struct Compounds {
    /// Each long term, spelt backwards and in order, with how many documents have it.
    backwards: OnceLock<Result<Vec<(String, u32)>, Error>>,
}

impl Compounds {
    /// The most used ones that hold `part`.
    pub fn with(&self, part: &str, index: &Index) -> Result<Vec<(String, f32)>, Error> {
        if part.len() < MIN_PART_BYTES {
            return Ok(Vec::new());
        }
        let backwards = self.backwards.get_or_init(|| backwards(index));
        let backwards = backwards.as_ref().map_err(Error::clone)?;
        let ending = reversed(part);
        let first = backwards.partition_point(|(term, _)| *term < ending);
        let ending_so = backwards[first..].iter().take_while(|(term, _)| term.starts_with(&ending));
        let mut found = Vec::from_iter(ending_so.map(|(term, uses)| (reversed(term), *uses)));
        for field in [&index.title, &index.body] {
            field.starting_with(part, |term, uses| found.push((term.to_owned(), uses)))?;
        }
        found.retain(|(term, _)| term.len() >= part.len() + MIN_REST_BYTES);
        found.sort_unstable_by(|a, b| b.cmp(a));
        found.dedup_by(|a, b| a.0 == b.0);
        found.sort_by_key(|(_, uses)| Reverse(*uses));
        Ok(found.into_iter().take(MAX_COMPOUNDS).map(|(term, _)| (term, COMPOUND)).collect())
    }
}

fn backwards(index: &Index) -> Result<Vec<(String, u32)>, Error> {
    let mut terms = Vec::new();
    for field in [&index.title, &index.body] {
        field.starting_with("", |term, uses| {
            if term.len() >= MIN_PART_BYTES + MIN_REST_BYTES {
                terms.push((reversed(term), uses));
            }
        })?;
    }
    terms.sort_unstable();
    Ok(terms)
}

fn reversed(term: &str) -> String {
    term.chars().rev().collect()
}
