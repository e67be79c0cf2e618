//! A source that is a database, and `sql:` on a tool or a resource. Where the database is at hand,
//! it judges the statement.

mod columns;
mod lexer;
mod lint;
mod statement;

use std::path::Path;

use catalogen_backends::sql::{Column, Query};
use catalogen_backends::variables::Piece;
use catalogen_backends::{Environment, keys};
use catalogen_rules::Invalid;

use super::draft::Draft;
use super::{Checker, Location};
use crate::model::database::POSTGRES;
use crate::model::source::Family;
use crate::model::{Action, Database, Source};
use crate::syntax::Sql;
use lexer::Token;
use statement::Compiler;

const WRITING_WORDS: [&str; 9] =
    ["insert", "update", "delete", "replace", "merge", "create", "alter", "drop", "truncate"];
const TRANSACTION_WORDS: [&str; 6] = ["begin", "start", "commit", "end", "rollback", "abort"];

/// Opens the database of this name, whose files are found from this folder.
pub type Connect = fn(&str, Database, &Path) -> Result<Describe, Invalid>;

/// Prepares a query, and gives the columns of its result. `None` if the database cannot be reached.
pub type Describe = Box<dyn Fn(&Query) -> Option<Result<Vec<Column>, Invalid>>>;

impl Checker<'_> {
    pub(super) fn database(&mut self, name: &str, at: Location<'_>, database: &Database) {
        self.duration(at.get("timeout"), database.timeout());
        self.session_settings(at.get("settings"), database);
        let at = at.get(database.key());
        let mistakes = self.outcome.diagnostics.0.len();
        let Some(pieces) = self.setting(at, database.location()) else { return };
        let is_fixed = pieces == [Piece::Text(database.location())];
        if !database.dialect().is_embedded {
            self.no_secret_in_url(at, &pieces);
        } else if is_fixed {
            self.existing(at, database.location());
            // A database changes all the time, and a reload would gain nothing.
            self.outcome.inputs.pop();
        }
        let is_sound = self.outcome.diagnostics.0.len() == mistakes
            && keys::timeout(database.timeout().as_deref()).is_ok();
        // A server's URL can be judged without connecting, but a file is opened only if it is used.
        let is_needed = !database.dialect().is_embedded || self.is_queried(name);
        let Some(connect) = self.connect.filter(|_| is_sound && is_needed) else { return };
        let mut environment = Environment::default();
        let filled = environment.fill(database.clone());
        let describe = match environment.finish().map(|()| connect(name, filled, &self.folder)) {
            Ok(Ok(describe)) => Some(describe),
            Ok(Err(invalid)) if is_fixed => return self.reject(at, invalid),
            // What a variable holds here is no mistake of the catalog's.
            Ok(Err(_)) | Err(_) => None,
        };
        self.databases.insert(name.to_owned(), describe);
    }

    fn is_queried(&self, source: &str) -> bool {
        let mut items =
            ["tools", "resources"].into_iter().flat_map(|section| self.section(section));
        items.any(|(_, item)| item.get("sql").get("source").node.text() == Some(source))
    }

    pub(super) fn query(&mut self, draft: &mut Draft<'_>, sql: &Sql) -> Option<Action> {
        let at = draft.at.get("sql").get("query");
        let mistakes = self.outcome.diagnostics.0.len();
        let source =
            self.source_of_family(draft.at.get("sql").get("source"), &sql.source, Family::Database);
        let dialect = match self.sources.get(&sql.source) {
            Some(Source::Database(database)) => database.dialect(),
            // The source has a mistake of its own, and most of the query's can still be found.
            Some(Source::Articles(_) | Source::Rest(_)) | None => &POSTGRES,
        };
        let is_read_only = *draft.read_only.get_or_insert(true);
        let tokens = self.rule(at, lexer::tokenize(&sql.query, dialect))?;
        let statements = statement::split(&tokens);
        self.sql_parameters(draft, at, &tokens);
        for misuse in statements.iter().flat_map(|tokens| lint::misuses(tokens)) {
            if let Some((name, invalid)) = lint::problem(&misuse, &draft.params, dialect) {
                self.reject(at.word(&format!(":{name}")), invalid);
            }
        }
        self.verbs(draft, at, &statements);

        let compiler = Compiler { dialect, params: &draft.params, types: &self.types };
        let query = match statements[..] {
            [only] if sql.paging && is_read_only => {
                let rows = draft.returns.as_ref().map_or(1, |returns| returns.caps.rows);
                let page = compiler.page(only, rows);
                Query::Read(self.rule(at, page)?)
            }
            [only] if is_read_only => Query::Read(compiler.statement(only)),
            _ => Query::Write(statements.iter().map(|tokens| compiler.step(tokens)).collect()),
        };
        let is_call = statements.last().is_some_and(|last| statement::verb(last) == "call");
        if self.outcome.diagnostics.0.len() == mistakes
            && let Some(described) = self.describe(&sql.source, &query)
            && let Some(columns) = self.rule(at, described)
            && let Some(returns) = &draft.returns
            // In MySQL, a procedure's columns are known only once it runs.
            && !(columns.is_empty() && dialect.counts_by_position && is_call)
        {
            self.columns_fit(at, &columns, &returns.ty, dialect);
        }
        if sql.paging {
            self.paging(draft, draft.at.get("sql").get("paging"));
        }
        source.map(|()| Action::Sql { source: sql.source.clone(), query })
    }

    fn sql_parameters(&mut self, draft: &mut Draft<'_>, at: Location<'_>, tokens: &[Token<'_>]) {
        let bound = || tokens.iter().filter_map(Token::parameter);
        for name in bound() {
            self.mention(draft, at, name, &format!(":{name}"));
        }
        let code: String = tokens.iter().map(|token| token.text).collect();
        let is_pasted = |name: &&String| {
            let has = |form: String| code.contains(&form);
            // Beside a bound `:tags`, PostgreSQL's `'{tags}'` is an array or a JSON path.
            let is_bound = bound().any(|bound| bound == *name);
            has(format!("':{name}'"))
                || has(format!("{{{{ {name} }}}}"))
                || (!is_bound && has(format!("{{{name}}}")))
        };
        if let Some(pasted) = draft.declared.iter().find(is_pasted) {
            self.error(
                at,
                "values are bound, never pasted into SQL",
                format!("write `:{pasted}`, with no quotes or braces"),
            );
            draft.used.push(pasted.clone());
        }
    }

    fn verbs(&mut self, draft: &mut Draft<'_>, at: Location<'_>, statements: &[&[Token<'_>]]) {
        let is_read_only = draft.read_only == Some(true);
        let has_verb = |verbs: &[&str]| {
            statements.iter().any(|tokens| verbs.contains(&statement::verb(tokens).as_str()))
        };
        if statements.is_empty() {
            self.error(at, "the query is empty", "write a statement");
        } else if has_verb(&TRANSACTION_WORDS) {
            self.error(at, "each call is a transaction already", "remove `begin` and `commit`");
        } else if is_read_only && has_verb(&WRITING_WORDS) {
            self.error(
                at,
                "this statement writes, and SQL is read-only by default",
                "use it in a tool with `read_only: false`",
            );
            draft.read_only = Some(false);
        } else if is_read_only && statements.len() > 1 {
            self.error(at, "a read is one statement", "remove the others");
        }
    }

    fn describe(&mut self, source: &str, query: &Query) -> Option<Result<Vec<Column>, Invalid>> {
        let described = self.databases.get(source)?.as_ref().and_then(|describe| describe(query));
        if described.is_none() {
            self.databases.remove(source);
            self.outcome.notes.push(format!(
                "{source}: the database is not at hand, so its queries were not checked"
            ));
        }
        described
    }
}
