//! One statement, with its `:name` parameters as each database takes them.

use super::lexer::{Token, tokenize};
use super::lint::{self, Misuse};

/// Those that can follow `with`, and that count their rows. `call` and the like report none.
pub(super) const ROW_VERBS: [&str; 6] =
    ["select", "insert", "update", "delete", "merge", "replace"];

#[derive(Debug, Default)]
pub(super) struct Statement {
    pub for_postgres: String,
    pub for_sqlite: String,
    /// What `$1`, `$2`… stand for.
    pub placeholders: Vec<Placeholder>,
    /// The word that says what it does, in lower case: its first, or the one after `with …`.
    pub verb: String,
    pub misuses: Vec<Misuse>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Placeholder {
    pub name: String,
    pub role: Role,
}

/// A parameter gets a placeholder for each of its roles, since each needs its own type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Value,
    /// `in (:name)`
    Members,
    /// `:name is null`, from which PostgreSQL can infer no type.
    NullTest,
}

pub(super) fn split(sql: &str) -> Vec<Statement> {
    let tokens = tokenize(sql);
    let statements = tokens.split(|token| token.text == ";").map(Statement::new);
    statements.filter(|statement| !statement.verb.is_empty()).collect()
}

impl Statement {
    fn new(tokens: &[Token<'_>]) -> Self {
        let mut statement =
            Self { verb: verb(tokens), misuses: lint::misuses(tokens), ..Self::default() };
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            statement.push(token.leading, token.leading);
            index += statement.translate(&tokens[..index], &tokens[index..]);
        }
        statement
    }

    /// Writes the start of `rest`, and returns how many tokens that took.
    fn translate(&mut self, before: &[Token<'_>], rest: &[Token<'_>]) -> usize {
        let is_negated = rest[0].is(&["not"]);
        if let Some(name) = membership(&rest[usize::from(is_negated)..])
            && !is_inside_position(before)
        {
            let list = self.placeholder(name, Role::Members);
            // The `+` lets the column's affinity apply, as it does to a written list.
            let members = format!("in (select +value from json_each({list}))");
            if is_negated {
                self.push(&format!("<> all({list})"), &format!("not {members}"));
                return 5;
            }
            self.push(&format!("= any({list})"), &members);
            return 4;
        }
        match rest[0].parameter() {
            Some(name) if starts_expression(before) && is_null_test(&rest[1..]) => {
                let value = self.placeholder(name, Role::NullTest);
                self.push(&format!("{value}::text"), &value);
            }
            Some(name) => {
                let value = self.placeholder(name, Role::Value);
                self.push(&value, &value);
            }
            None => self.push(rest[0].text, rest[0].text),
        }
        1
    }

    fn push(&mut self, for_postgres: &str, for_sqlite: &str) {
        self.for_postgres += for_postgres;
        self.for_sqlite += for_sqlite;
    }

    fn placeholder(&mut self, name: &str, role: Role) -> String {
        let placeholder = Placeholder { name: name.to_owned(), role };
        let known = self.placeholders.iter().position(|known| *known == placeholder);
        let index = known.unwrap_or_else(|| {
            self.placeholders.push(placeholder);
            self.placeholders.len() - 1
        });
        format!("${}", index + 1)
    }
}

/// The name in `in (:name)`, if `tokens` start with that.
fn membership<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let [keyword, open, name, close, ..] = tokens else { return None };
    name.parameter().filter(|_| keyword.is(&["in"]) && open.text == "(" && close.text == ")")
}

/// `position(a in (:b))` looks for text, not for a member.
fn is_inside_position(before: &[Token<'_>]) -> bool {
    lint::word_before_parenthesis(before).is_some_and(|word| word.is(&["position"]))
}

fn starts_expression(before: &[Token<'_>]) -> bool {
    before.last().is_some_and(|last| last.is_word() || last.is(&["(", ","]))
}

fn is_null_test(after: &[Token<'_>]) -> bool {
    let forms: [&[&str]; 4] = [&["is", "null"], &["is", "not", "null"], &["isnull"], &["notnull"]];
    forms.iter().any(|form| {
        after.len() >= form.len() && form.iter().zip(after).all(|(word, token)| token.is(&[word]))
    })
}

fn verb(tokens: &[Token<'_>]) -> String {
    let Some(first) = tokens.iter().find(|token| token.is_word()) else { return String::new() };
    if first.is(&["with"]) {
        let mut depth = 0;
        for [previous, token] in tokens.array_windows() {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            if depth == 0 && previous.text == ")" && token.is(&ROW_VERBS) {
                return token.text.to_lowercase();
            }
        }
    }
    first.text.to_lowercase()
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
            "select :a, ':b;', x::int, $q$:c$q$, E'\\':d', :e, -- :f;\n:a; /* :g */ ; delete :e;",
        );
        assert_eq!(
            statements[0].for_postgres,
            "select $1, ':b;', x::int, $q$:c$q$, E'\\':d', $2, -- :f;\n$1"
        );
        assert_eq!(Vec::from_iter(statements.iter().map(|one| one.placeholders.len())), [2, 1]);
    }

    #[test]
    fn each_role_has_its_own_placeholder() {
        let sql = "select position(a in (:t)) where :n IS NULL or a NOT IN ( :n ) or 1 + :t isnull";
        assert_eq!(
            split(sql)[0].for_postgres,
            "select position(a in ($1)) where $2::text IS NULL or a <> all($3) or 1 + $1 isnull"
        );
    }
}
