//! Compiles one statement's `:name` parameters into what its database takes.

use catalogen_backends::sql::{self, Effect, Placeholder, Statement};
use catalogen_rules::Invalid;

use super::lexer::Token;
use super::lint;
use crate::model::{Body, Dialect, Field, Kind, Type, Types};

/// Those that can follow `with`, and that count their rows.
const ROW_VERBS: [&str; 6] = ["select", "insert", "update", "delete", "merge", "replace"];

pub(super) struct Compiler<'a> {
    pub dialect: &'a Dialect,
    pub params: &'a [Field],
    pub types: &'a Types,
}

/// The tokens of each statement that is not empty.
pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let statements = tokens.split(|token| token.text == ";");
    statements.filter(|statement| statement.iter().any(Token::is_word)).collect()
}

impl Compiler<'_> {
    /// Compiles a statement.
    pub fn statement(&self, tokens: &[Token<'_>]) -> Statement {
        let mut statement = Statement::default();
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let (text, taken) =
                self.translate(&tokens[..index], &tokens[index..], &mut statement.placeholders);
            statement.text.extend([token.leading, &text]);
            index += taken;
        }
        statement.text = statement.text.trim_start().to_owned();
        statement
    }

    /// Compiles a statement that reads one page of `rows` rows.
    pub fn page(&self, tokens: &[Token<'_>], rows: usize) -> Result<Statement, Invalid> {
        let mut depth = 0;
        let outermost = tokens.iter().filter(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0
        });
        let outermost = Vec::from_iter(outermost);
        let is_order =
            |[first, second]: &[&Token<'_>; 2]| first.is(&["order"]) && second.is(&["by"]);
        let order = outermost.array_windows().position(is_order).ok_or_else(|| {
            Invalid::new(
                "without an order, pages could miss rows or repeat them",
                "end the query with `order by`, and that with a unique column",
            )
        })?;
        let is_later_clause = |token: &&&Token<'_>| token.is(&["limit", "offset", "fetch", "for"]);
        if let Some(clause) = outermost[order..].iter().find(is_later_clause) {
            return Err(Invalid::new(
                format!("`paging` adds its own limit, and cannot follow `{}`", clause.text),
                "remove that clause, and give the size of a page as `max_rows`",
            ));
        }
        let mut statement = self.statement(tokens);
        statement.placeholders.push(Placeholder::Offset);
        let offset = (self.dialect.placeholder)(statement.placeholders.len());
        let limit = rows.saturating_add(sql::ROWS_AROUND_A_PAGE);
        statement.text += &format!(" limit {limit} offset {offset}");
        Ok(statement)
    }

    /// Compiles a statement of a write, whose effect decides whether the write has done anything.
    pub fn step(&self, tokens: &[Token<'_>]) -> Statement {
        let effect = match verb(tokens).as_str() {
            "update" => Some(Effect::Update),
            "call" | "do" => Some(Effect::Procedure),
            verb => ROW_VERBS.contains(&verb).then_some(Effect::Rows),
        };
        Statement { effect, ..self.statement(tokens) }
    }

    /// The text for the start of `rest`, and how many tokens that stands for.
    fn translate(
        &self,
        before: &[Token<'_>],
        rest: &[Token<'_>],
        placeholders: &mut Vec<Placeholder>,
    ) -> (String, usize) {
        let mut spell = |placeholder| {
            if self.dialect.counts_by_position || !placeholders.contains(&placeholder) {
                placeholders.push(placeholder);
            }
            let index = placeholders.iter().position(|known| *known == placeholder);
            (self.dialect.placeholder)(index.unwrap_or_default() + 1)
        };
        let is_negated = rest[0].is(&["not"]);
        if let Some(name) = membership(&rest[usize::from(is_negated)..])
            && !is_inside_position(before)
        {
            let list = spell(match self.declared(name) {
                (position, ty, true) => Placeholder::Members(position, ty),
                (position, ty, false) => Placeholder::Member(position, ty),
            });
            return if is_negated {
                ((self.dialect.is_not_in)(&list), 5)
            } else {
                ((self.dialect.is_in)(&list), 4)
            };
        }
        let text = match rest[0].parameter().map(|name| self.declared(name)) {
            Some((position, ..)) if starts_expression(before) && is_null_test(&rest[1..]) => {
                (self.dialect.before_null_test)(&spell(Placeholder::NullTest(position)))
            }
            Some((position, ty, true)) => spell(Placeholder::List(position, ty)),
            Some((position, ty @ sql::Type::Number, false)) => {
                (self.dialect.as_number)(&spell(Placeholder::Value(position, ty)))
            }
            Some((position, ty, false)) => spell(Placeholder::Value(position, ty)),
            None => rest[0].text.to_owned(),
        };
        (text, 1)
    }

    /// A parameter's position, its type or that of its items, and whether it is a list.
    fn declared(&self, name: &str) -> (usize, sql::Type, bool) {
        let Some(position) = self.params.iter().position(|param| param.name == name) else {
            // It is reported as unknown, so this statement never runs.
            return (0, sql::Type::Text, false);
        };
        let (ty, is_list) = self.sql_type(&self.params[position].ty);
        (position, ty, is_list)
    }

    fn sql_type(&self, ty: &Type) -> (sql::Type, bool) {
        let single = match &ty.kind {
            Kind::List(item) => return (self.sql_type(item).0, true),
            Kind::Named(name) => match self.types.get(name).map(|named| &named.body) {
                Some(Body::Newtype(inner)) => return self.sql_type(inner),
                Some(Body::Record { .. }) => sql::Type::Json,
                Some(Body::Enum(_) | Body::Union(_)) | None => sql::Type::Text,
            },
            Kind::String => sql::Type::Text,
            Kind::Integer => sql::Type::Integer,
            Kind::Number | Kind::Decimal => sql::Type::Number,
            Kind::Boolean => sql::Type::Boolean,
            Kind::Date => sql::Type::Date,
            Kind::DateTime => sql::Type::DateTime,
            Kind::Any | Kind::Map(_) => sql::Type::Json,
        };
        (single, false)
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

/// The word that says what a statement does, in lower case: its first, or the one after `with …`.
pub(super) fn verb(tokens: &[Token<'_>]) -> String {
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
    use catalogen_backends::{postgres, sqlite};

    use super::super::lexer::tokenize;
    use super::*;
    use crate::model::Database;

    fn compile(sql: &str, database: Database) -> Vec<Statement> {
        let params = ["a", "e", "n", "t"].map(|name| Field::new(name, Kind::String));
        let compiler =
            Compiler { dialect: database.dialect(), params: &params, types: &Types::new() };
        let tokens = tokenize(sql, compiler.dialect).unwrap();
        split(&tokens).into_iter().map(|tokens| compiler.statement(tokens)).collect()
    }

    fn for_postgres(sql: &str) -> Vec<Statement> {
        compile(sql, Database::Postgres(postgres::Settings::default()))
    }

    #[test]
    fn the_verb_is_found_after_with() {
        let sql = "WITH merge as (select 1) /* */ UPDATE a set n = (select 2); (select 3)";
        let tokens = tokenize(sql, &crate::model::database::POSTGRES).unwrap();
        assert_eq!(Vec::from_iter(split(&tokens).into_iter().map(verb)), ["update", "select"]);
    }

    #[test]
    fn only_code_has_parameters() {
        let statements = for_postgres(
            "select :a, ':b;', x::int, $q$:c$q$, E'\\':d', :e, -- :f;\n:a; /* :g */ ; delete :e;",
        );
        assert_eq!(
            statements[0].text,
            "select $1, ':b;', x::int, $q$:c$q$, E'\\':d', $2, -- :f;\n$1"
        );
        assert_eq!(Vec::from_iter(statements.iter().map(|one| one.placeholders.len())), [2, 1]);
    }

    #[test]
    fn each_role_has_its_own_placeholder() {
        let sql = "select position(a in (:t)) where :n IS NULL or a NOT IN ( :n ) or 1 + :t isnull";
        assert_eq!(
            for_postgres(sql)[0].text,
            "select position(a in ($1)) where $2::text IS NULL or a <> all($3) or 1 + $1 isnull"
        );
    }

    #[test]
    fn each_database_has_its_own_comments_and_quotes() {
        for (sql, compiled) in [
            ("select /* a /* :n; */ :t; */ :a", "select /* a /* :n; */ :t; */ $1"),
            (
                "select x[:a], 'é\r\n'||:e, j ?| :n, j->>:t",
                "select x[$1], 'é\r\n'||$2, j ?| $3, j->>$4",
            ),
            (
                "select 1 +/* :n */ :a, 2 <-- it's :t\n :e",
                "select 1 +/* :n */ $1, 2 <-- it's :t\n $2",
            ),
            (
                "select f(x := :a), '', \"\"\"\", $$$$, :a::int",
                "select f(x := $1), '', \"\"\"\", $$$$, $1::int",
            ),
        ] {
            assert_eq!(
                Vec::from_iter(for_postgres(sql).into_iter().map(|one| one.text)),
                [compiled]
            );
        }
        let escapes =
            r"select E'\xe2\x82\xac\303\uD83D\uDE00\\', U&'\D83D\DE00', U&'d!0061t\' UESCAPE '!',";
        assert_eq!(
            for_postgres(&format!("{escapes} :a\u{a0}v"))[0].text,
            format!("{escapes} $1\u{a0}v")
        );
        let sql = "select [it's :n;], `:t`, '\\' /* /* */ from t where a=:a and b<-:e";
        assert_eq!(
            compile(sql, Database::Sqlite(sqlite::Settings::default()))[0].text,
            "select [it's :n;], `:t`, '\\' /* /* */ from t where a=$1 and b<-$2"
        );
    }
}
