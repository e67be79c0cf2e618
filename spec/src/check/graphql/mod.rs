//! `graphql:` on a tool or a resource, which becomes a request like any other.

mod document;

use std::collections::HashSet;

use catalogen_backends::rest::{Pages, Request};
use catalogen_rules::Invalid;

use super::draft::Draft;
use super::{Checker, Location};
use crate::model::source::Family;
use crate::model::{Action, Field, Kind, Type};
use crate::syntax::GraphQl;
use document::{Document, Selected, Variable, VariableType};

/// The usual names of the variable that takes a connection's cursor.
const CURSORS: [&str; 2] = ["cursor", "after"];

impl Checker<'_> {
    pub(super) fn graphql(
        &mut self,
        draft: &mut Draft<'_>,
        written: &GraphQl,
        idempotent: Option<bool>,
    ) -> Option<Action> {
        let at = draft.at.get("graphql");
        let source = self.source_of_family(at.get("source"), &written.source, Family::Rest);
        let document = self.rule(at.get("query"), Document::parse(&written.query))?;
        let is_read_only = *draft.read_only.get_or_insert(!document.is_mutation);
        if is_read_only && document.is_mutation {
            let remedy = "use it only in a tool, without `read_only: true`";
            self.error(at.get("query"), "a mutation changes data", remedy);
        }
        let path = written.path.as_deref().unwrap_or_default();
        if path.contains(['{', '?', '#']) || !(path.is_empty() || path.starts_with('/')) {
            self.error(at.get("path"), "this is not a plain path", "write one such as /graphql");
        }
        let select = written.select.as_deref().unwrap_or_default();
        let selected = self.rule(at.get("select"), document.data().at(select));
        if let Some((selected, returns)) = selected.zip(draft.returns.as_ref()) {
            self.asks_for(draft.at.get("returns"), &selected, &returns.ty, &mut HashSet::new());
        }
        let pages = self.graphql_pages(draft, written, &document);
        let turned = pages.as_ref().and_then(Pages::parameter);
        for variable in &document.variables {
            let is_turned = turned == Some(variable.name) || (written.paging && pages.is_none());
            if !is_turned || draft.declared.iter().any(|name| name == variable.name) {
                self.variable(draft, at.get("query"), variable);
            } else if turned == Some(variable.name) && is_required(variable) {
                let at = at.get("query").word(&format!("${}", variable.name));
                self.error(at, "the first page is asked for without this", "remove its `!`");
            }
        }
        let request = Request {
            source: written.source.clone(),
            post: Some(path.into()),
            graphql: Some(written.query.trim().to_owned()),
            select: Some(in_data(select)),
            pages: pages.map(within_request),
            paging: written.paging,
            parameters: draft.params.iter().map(|param| param.name.clone()).collect(),
            idempotent: idempotent.or(is_read_only.then_some(true)),
            ..Request::default()
        };
        if request.pages.is_some() {
            self.pages(draft, at, &request);
        }
        self.room_for_notes(draft, &request.source);
        source.map(|()| Action::Rest(request.into()))
    }

    fn variable(&mut self, draft: &mut Draft<'_>, at: Location<'_>, variable: &Variable<'_>) {
        let name = variable.name;
        let spelt = format!("${name}");
        let param = draft.params.iter().find(|param| param.name == name).cloned();
        if param.is_some() || variable.default_value.is_none() {
            self.mention(draft, at, name, &spelt);
        }
        let Some(param) = param else { return };
        if is_required(variable) && param.may_be_absent() {
            let problem = format!("the query cannot do without `{name}`");
            self.error(at.word(&spelt), problem, "make it required, or give it a default");
        }
        if let Some(wanted) = self.other_type(&param.ty, &variable.var_type) {
            let problem = format!("`{spelt}` is `{}`, and its parameter is not", variable.var_type);
            self.error(at.word(&spelt), problem, format!("declare it as {wanted}"));
        }
    }

    /// The catalog's type for a variable, if a service would refuse a `ty` for it.
    fn other_type(&self, ty: &Type, variable: &VariableType<'_>) -> Option<&'static str> {
        let kind = &ty.plain(&self.types).kind;
        let name = match (variable, kind) {
            (_, Kind::Any) => return None,
            (VariableType::ListType(inner), Kind::List(item)) => {
                return self.other_type(item, inner);
            }
            (VariableType::NonNullType(inner) | VariableType::ListType(inner), _) => {
                return self.other_type(ty, inner);
            }
            (VariableType::NamedType(name), _) => *name,
        };
        let is_text = matches!(kind, Kind::String | Kind::Decimal | Kind::Date | Kind::DateTime)
            || (matches!(kind, Kind::Named(_)) && ty.fields(&self.types).is_none());
        let (fits, wanted) = match name {
            "Int" => (matches!(kind, Kind::Integer), "integer"),
            "Float" => (matches!(kind, Kind::Integer | Kind::Number), "number"),
            "Boolean" => (matches!(kind, Kind::Boolean), "boolean"),
            "String" => (is_text, "string"),
            "ID" => (is_text || matches!(kind, Kind::Integer), "string"),
            _ => return None,
        };
        (!fits).then_some(wanted)
    }

    /// Checks that the query asks for each field that `ty` cannot do without.
    fn asks_for(
        &mut self,
        at: Location<'_>,
        selected: &Selected<'_, '_>,
        ty: &Type,
        seen: &mut HashSet<String>,
    ) {
        let ty = ty.plain(&self.types).clone();
        if let Kind::List(item) = &ty.kind {
            return self.asks_for(at, selected, item, seen);
        }
        // A type can hold itself, and so can a fragment.
        let Some(name) = ty.innermost_name().filter(|name| seen.insert((*name).to_owned())) else {
            return;
        };
        let fields = ty.fields(&self.types).map(<[Field]>::to_vec);
        for field in fields.unwrap_or_default() {
            match selected.at(field.from.as_ref().unwrap_or(&field.name)) {
                Ok(inner) => self.asks_for(at, &inner, &field.ty, seen),
                // One type can serve several queries, each with some of its optional fields.
                Err(_) if field.is_optional => {}
                Err(invalid) => self.reject(at, invalid.within("`returns`")),
            }
        }
        seen.remove(name);
    }

    /// As written, or else by the convention of connections. Paths start below `data`.
    fn graphql_pages(
        &mut self,
        draft: &Draft<'_>,
        written: &GraphQl,
        document: &Document<'_>,
    ) -> Option<Pages> {
        let at = draft.at.get("graphql");
        self.misplaced(at.get("pages"), &["next", "link_header"], "does not go with GraphQL");
        let is_variable = |name: &str| document.variables.iter().any(|own| own.name == name);
        let is_free =
            |name: &&str| is_variable(name) && draft.declared.iter().all(|own| own != name);
        let (pages, at) = match &written.pages {
            Some(pages) => (pages.clone(), at.get("pages")),
            None if written.paging => {
                let list = written.select.as_deref().unwrap_or_default();
                let connection = list.rsplit_once('.').map_or(list, |(connection, _)| connection);
                let pages = Pages {
                    cursor: Some(format!("{connection}.pageInfo.endCursor")),
                    more: Some(format!("{connection}.pageInfo.hasNextPage")),
                    param: CURSORS.into_iter().find(is_free).map(String::from),
                    ..Pages::default()
                };
                (pages, at.get("paging"))
            }
            None => return None,
        };
        let remedy = "select a connection's `nodes` or `edges`, give it `after: $cursor`, and ask \
                      for its `pageInfo { hasNextPage endCursor }`; or describe another way under `pages`";
        let mut paths = pages.cursor.iter().chain(&pages.more);
        let problem = match paths.find_map(|path| document.data().at(path).err()) {
            Some(unasked) => unasked.problem,
            None if pages.parameter().is_none_or(is_variable) => return Some(pages),
            None => format!("the query has no variable `${}`", pages.parameter()?),
        };
        self.reject(at.key(), Invalid::new(problem, remedy));
        None
    }
}

fn is_required(variable: &Variable<'_>) -> bool {
    matches!(variable.var_type, VariableType::NonNullType(_)) && variable.default_value.is_none()
}

fn in_data(path: &str) -> String {
    if path.is_empty() { "data".to_owned() } else { format!("data.{path}") }
}

/// With its paths from the top of the answer, and its parameter as a place in the body.
fn within_request(pages: Pages) -> Pages {
    let parameter = pages.parameter().map(|name| format!("variables.{name}"));
    Pages {
        param: pages.cursor.as_ref().and(parameter.clone()),
        number: pages.number.and(parameter.clone()),
        offset: pages.offset.and(parameter),
        cursor: pages.cursor.as_deref().map(in_data),
        more: pages.more.as_deref().map(in_data),
        in_body: true,
        ..pages
    }
}
