//! Finds the statements and the `:name` parameters in SQL, outside strings and comments.

/// Those that can follow `with`, and that count their rows. `call` and the like report none.
pub(super) const ROW_VERBS: [&str; 6] =
    ["select", "insert", "update", "delete", "merge", "replace"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Statement {
    /// With `$1`, `$2`… for the parameters, which both databases take.
    pub sql: String,
    pub parameters: Vec<String>,
    /// The word that says what it does, in lower case: its first, or the one after `with …`.
    pub verb: String,
}

pub(super) fn split(mut sql: &str) -> Vec<Statement> {
    let (mut statements, mut current, mut depth) = (Vec::new(), Statement::default(), 0);
    let mut previous = "";
    while let Some(first) = sql.chars().next() {
        let (token, rest) = sql.split_at(token_length(sql, first));
        match token.strip_prefix(':').filter(|name| name.starts_with(is_name_start)) {
            Some(name) => {
                let known = current.parameters.iter().position(|known| known == name);
                let index = known.unwrap_or(current.parameters.len());
                current.parameters.extend(known.is_none().then(|| name.to_owned()));
                current.sql += &format!("${}", index + 1);
            }
            None if first == ';' => statements.push(std::mem::take(&mut current)),
            None => current.sql += token,
        }
        depth += i32::from(first == '(') - i32::from(first == ')');
        let is_main_verb = || {
            depth == 0
                && previous == ")"
                && ROW_VERBS.iter().any(|verb| token.eq_ignore_ascii_case(verb))
        };
        if (current.verb.is_empty() && first.is_alphanumeric())
            || (current.verb == "with" && is_main_verb())
        {
            current.verb = token.to_lowercase();
        }
        if !first.is_whitespace() && !token.starts_with("--") && !token.starts_with("/*") {
            previous = token;
        }
        sql = rest;
    }
    statements.push(current);
    statements.retain(|statement| !statement.verb.is_empty());
    statements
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verb_is_found_after_with() {
        let statements =
            split("WITH merge as (select 1) /* */ UPDATE a set n = (select 2); (select 3)");
        assert_eq!([&statements[0].verb, &statements[1].verb], ["update", "select"]);
    }

    #[test]
    fn only_code_has_parameters() {
        let statements = split(
            "select :a, ':b;', x::int, $q$:c$q$, E'\\':d', :e, :a -- :f;\n; /* :g */ ; delete :e;",
        );
        assert_eq!(
            statements[0].sql,
            "select $1, ':b;', x::int, $q$:c$q$, E'\\':d', $2, $1 -- :f;\n"
        );
        assert_eq!(
            statements.iter().map(|statement| statement.parameters.join(",")).collect::<Vec<_>>(),
            ["a,e", "e"]
        );
    }
}
