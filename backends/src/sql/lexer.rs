//! Splits SQL into tokens, so that strings and comments are never read as code.

/// A word, a literal, a parameter or one other character.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// The white space and comments before it.
    pub leading: &'a str,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    /// Whether it is one of `words`, in any letter case.
    pub fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_name_start)
    }

    /// The name in `:name`.
    pub fn parameter(&self) -> Option<&'a str> {
        self.text.strip_prefix(':').filter(|name| name.starts_with(is_name_start))
    }
}

pub(super) fn tokenize(sql: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut previous_end = 0;
    let mut start = 0;
    while let Some(first) = sql[start..].chars().next() {
        let end = start + token_length(&sql[start..], first);
        let text = &sql[start..end];
        if !first.is_whitespace() && !text.starts_with("--") && !text.starts_with("/*") {
            tokens.push(Token { leading: &sql[previous_end..start], text });
            previous_end = end;
        }
        start = end;
    }
    tokens
}

fn is_name_start(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn token_length(sql: &str, first: char) -> usize {
    let through = |from: usize, closing: &str| {
        sql[from..].find(closing).map_or(sql.len(), |at| from + at + closing.len())
    };
    let word = |from: usize| {
        sql[from..]
            .find(|c: char| !c.is_alphanumeric() && c != '_')
            .map_or(sql.len(), |at| from + at)
    };
    match first {
        '\'' | '"' | '`' => through(1, &sql[..1]),
        '-' if sql.starts_with("--") => through(2, "\n"),
        '/' if sql.starts_with("/*") => through(2, "*/"),
        ':' if sql.starts_with("::") => 2,
        ':' => word(1),
        '$' if sql[word(1)..].starts_with('$') => through(word(1) + 1, &sql[..=word(1)]),
        'e' | 'E' if sql[1..].starts_with('\'') => {
            let mut is_escaped = false;
            let closes = |c: char| {
                let is_closing = c == '\'' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_closing
            };
            sql[2..].find(closes).map_or(sql.len(), |at| at + 3)
        }
        _ => word(0).max(first.len_utf8()),
    }
}
