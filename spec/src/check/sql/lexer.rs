//! Splits SQL into tokens, so that strings and comments are never read as code.
//!
//! sqlparser's tokenizer knows each database's quotes and comments. This adds `:name`, and keeps
//! each token's own text, so that a statement can be put together again as it was written.

use catalogen_rules::Invalid;
use sqlparser::tokenizer::{self, Tokenizer};

use crate::model::Dialect;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// The white space and comments before it.
    pub leading: &'a str,
    pub text: &'a str,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    Word,
    QuotedName,
    /// `:name`
    Parameter,
    Literal,
    /// `::`, or one other character.
    Symbol,
}

impl<'a> Token<'a> {
    /// Whether it is one of `words`, in any letter case.
    pub fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    /// The name in `:name`.
    pub fn parameter(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Parameter).then(|| &self.text[1..])
    }
}

pub(super) fn tokenize<'a>(sql: &'a str, dialect: &Dialect) -> Result<Vec<Token<'a>>, Invalid> {
    let masked = mask(sql);
    let found =
        Tokenizer::new(dialect.tokens, &masked).with_unescape(false).tokenize_with_location();
    let found = found.map_err(|error| {
        Invalid::new(format!("this SQL cannot be read: {error}"), "close each quote and comment")
    })?;
    let mut offsets = Offsets::new(sql);
    let mut tokens: Vec<Token<'a>> = Vec::new();
    let mut previous_end = 0;
    for tokenizer::TokenWithSpan { token, span } in found {
        let mut start = offsets.of(span.start);
        let end = offsets.of(span.end);
        let is_symbols =
            sql[start..end].chars().all(|c| c.is_ascii_punctuation() && !"'$".contains(c));
        let mut kind = match token {
            tokenizer::Token::Whitespace(_) => continue,
            tokenizer::Token::Word(word) if word.quote_style.is_some() => TokenKind::QuotedName,
            tokenizer::Token::Word(_) => TokenKind::Word,
            _ if is_symbols => TokenKind::Symbol,
            _ => TokenKind::Literal,
        };
        if kind == TokenKind::Word
            && start == previous_end
            && let Some(colon) = tokens.pop_if(|last| last.text == ":")
        {
            kind = TokenKind::Parameter;
            start -= 1;
            previous_end = start - colon.leading.len();
        }
        // Dialects differ on which characters join into one operator.
        let width =
            if kind == TokenKind::Symbol && &sql[start..end] != "::" { 1 } else { end - start };
        for start in (start..end).step_by(width) {
            tokens.push(Token {
                leading: &sql[previous_end..start],
                text: &sql[start..start + width],
                kind,
            });
            previous_end = start + width;
        }
    }
    Ok(tokens)
}

/// `sql` without what the tokenizer would misjudge, and with each character in its place.
///
/// It decodes the escapes of `E'…'` and `U&'…'`, and refuses some that PostgreSQL takes. Only `\\`
/// and `\'` matter to where a string ends. It also takes a no-break space for a part of a name.
fn mask(sql: &str) -> String {
    let mut masked = String::with_capacity(sql.len());
    let mut characters = sql.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next_if(|next| matches!(next, '\\' | '\'' | '"')) {
                Some(escaped) => masked.extend([character, escaped]),
                None => masked.push(' '),
            },
            '&' if masked.ends_with(['u', 'U']) && characters.peek() == Some(&'\'') => {
                masked.push(' ')
            }
            _ if character.is_whitespace() && !character.is_ascii() => masked.push(' '),
            _ => masked.push(character),
        }
    }
    masked
}

/// Turns the tokenizer's lines and columns, in ascending order, into byte offsets.
struct Offsets<'a> {
    rest: std::str::CharIndices<'a>,
    location: tokenizer::Location,
}

impl<'a> Offsets<'a> {
    fn new(sql: &'a str) -> Self {
        Self { rest: sql.char_indices(), location: tokenizer::Location::new(1, 1) }
    }

    fn of(&mut self, wanted: tokenizer::Location) -> usize {
        while self.location < wanted
            && let Some((_, character)) = self.rest.next()
        {
            self.location = match character {
                '\n' => tokenizer::Location::new(self.location.line + 1, 1),
                _ => tokenizer::Location::new(self.location.line, self.location.column + 1),
            };
        }
        self.rest.offset()
    }
}
