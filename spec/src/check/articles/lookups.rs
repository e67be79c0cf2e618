//! `search:` and `get:`, which bring their own parameters and result.

use catalogen_articles::{DEFAULT_LIMIT, FIELDS, FILTERS, Inventory, View};
use catalogen_backends::{Caps, Envelope};
use catalogen_rules::{Invalid, name};
use serde_json::json;

use crate::check::draft::Draft;
use crate::check::types::Usage;
use crate::check::{Checker, Location};
use crate::model::source::Family;
use crate::model::{Action, Body, Field, Item, Kind, Returns, Role, Source, Type};
use crate::syntax::{self, TypeSpec};

/// ChatGPT cannot read on, so it gets a long article at once.
const CHATGPT_FETCH_BYTES: usize = 100_000;

impl Checker<'_> {
    /// `key` is `search` or `get`.
    pub(in crate::check) fn lookup(
        &mut self,
        draft: &mut Draft<'_>,
        key: &str,
        written: &syntax::Lookup,
        tool: &syntax::Tool,
        resources: &[Item],
    ) -> Option<Action> {
        let common = tool.common();
        let at = draft.at.get(key);
        let source = written.source();
        let is_search = key == "search";
        self.misplaced(
            draft.at,
            &["returns", "max_rows"],
            &format!("does not go with `{key}`, whose `fields` say what is returned"),
        );
        draft.read_only.get_or_insert(true);
        let found = self.source_of_family(at.get("source"), source, Family::Articles);
        let inventory = self.inventories.get(source).cloned();

        let own_fields = written.details().and_then(|details| details.fields.clone());
        let is_for_chatgpt = written.details().is_some_and(|details| details.chatgpt);
        if is_for_chatgpt {
            self.chatgpt_rules(draft, at, if is_search { "search" } else { "fetch" });
        }
        if tool.max_bytes == Some(0) {
            self.error(draft.at.get("max_bytes"), "nothing would fit", "give a number above 0");
        }
        let mut names = match &own_fields {
            _ if is_for_chatgpt => vec![if is_search { "query" } else { "id" }],
            _ if is_search => vec!["query", "limit"],
            Some(fields) if !fields.iter().any(|field| field == "body") => vec!["id"],
            _ => vec!["id", "section", "cursor"],
        };
        if is_search && let Some(details) = written.details() {
            for (index, filter) in details.filters.iter().enumerate() {
                let known = FILTERS.into_iter().find(|known| known == filter);
                names.extend(self.rule(
                    at.get("filters").item(index),
                    known.ok_or_else(|| {
                        Invalid::new(
                            format!("`{filter}` is not a filter"),
                            name::suggest(filter, FILTERS),
                        )
                    }),
                ));
            }
            names.extend(details.paging.then_some("cursor"));
        } else {
            self.misplaced(at, &["filters", "paging"], "goes only with `search`");
        }
        let possible = if is_search && !is_for_chatgpt {
            [&["query", "limit", "cursor"][..], &FILTERS].concat()
        } else {
            names.clone()
        };
        for param in common.params.keys() {
            let known = possible.iter().copied().find(|known| known == param);
            let unknown = || {
                Invalid::new(
                    format!("`{key}` has no parameter `{param}`"),
                    name::suggest(param, possible.iter().copied()),
                )
            };
            names.extend(
                self.rule(draft.at.get("params").get(param).key(), known.ok_or_else(unknown)),
            );
        }
        for name in indexmap::IndexSet::<_>::from_iter(names) {
            let param =
                self.built_in_parameter(draft, name, common.params.get(name), inventory.as_ref());
            draft.params.push(param);
        }
        draft.declared = draft.params.iter().map(|param| param.name.clone()).collect();
        draft.used.clone_from(&draft.declared);

        let uri = resources.iter().find_map(|resource| match (&resource.action, &resource.role) {
            (Action::Article { source: own }, Role::Resource { uri, .. }) if own == source => {
                Some(uri.clone())
            }
            _ => None,
        });
        let fields = match own_fields {
            Some(fields) => {
                self.chosen_fields(at.get("fields"), fields, inventory.as_ref(), source)
            }
            None if is_for_chatgpt => ["id", "title", "text", "url"].map(String::from).into(),
            None if is_search => ["id", "title", "section", "passage", "url"]
                .into_iter()
                .chain(uri.as_ref().map(|_| "uri"))
                .map(String::from)
                .collect(),
            None => ["id", "title", "body", "url"].map(String::from).into(),
        };
        let uri = uri.filter(|_| fields.iter().any(|field| field == "uri"));
        let max_bytes =
            tool.max_bytes.or((is_for_chatgpt && !is_search).then_some(CHATGPT_FETCH_BYTES));
        let view =
            View { uri, fields, is_paged: is_search && is_paged(draft), max_bytes, is_for_chatgpt };
        draft.returns = Some(self.hits(draft, &view, is_search));
        let source = source.to_owned();
        found.map(|()| {
            if is_search { Action::Search { source, view } } else { Action::Get { source, view } }
        })
    }

    fn chatgpt_rules(&mut self, draft: &Draft<'_>, at: Location<'_>, required_name: &str) {
        self.misplaced(
            at,
            &["fields", "filters", "paging"],
            "does not go with `chatgpt`, whose shape is fixed",
        );
        if draft.name != required_name {
            self.error(
                draft.at.key(),
                format!("ChatGPT calls this tool `{required_name}`"),
                "give it that name",
            );
        }
    }

    fn built_in_parameter(
        &mut self,
        draft: &Draft<'_>,
        name: &str,
        spec: Option<&TypeSpec>,
        inventory: Option<&Inventory>,
    ) -> Field {
        let at = draft.at.get("params").get(name);
        let (kind, description, constraints) = match name {
            "query" => (
                Kind::String,
                "A question, or words to look for.",
                json!({ "minLength": 1, "maxLength": 500 }),
            ),
            "limit" => {
                (Kind::Integer, "Most articles to return.", json!({ "minimum": 1, "maximum": 10 }))
            }
            "id" => (Kind::String, "The article's id, from a search.", json!({})),
            "section" => (Kind::String, "Only this section, as a hit names it.", json!({})),
            "cursor" => (Kind::String, crate::check::paging::CURSOR_DESCRIPTION, json!({})),
            "tags" => (
                Kind::List(Box::new(Kind::String.into())),
                "Only articles with all these tags.",
                json!({}),
            ),
            "locale" => (Kind::String, "Only articles in this language.", json!({})),
            _ => (Kind::String, "Only articles in this category.", json!({})),
        };
        let mut field = Field::new(
            name,
            Type { kind, constraints: constraints.as_object().cloned().unwrap_or_default() },
        );
        field.description = Some(description.to_owned());
        let is_claim = matches!(spec, Some(TypeSpec::Detailed(details)) if details.from.is_some());
        field.is_optional = !matches!(name, "query" | "limit" | "id") && !is_claim;

        let has_own_type = |spec: &&TypeSpec| match spec {
            TypeSpec::Detailed(details) => details.base.is_some() || details.choices.is_some(),
            TypeSpec::Name(_) | TypeSpec::List(_) => true,
        };
        let own = spec
            .filter(has_own_type)
            .and_then(|spec| self.kind(at, spec, &format!("{} {name}", draft.name)));
        let mut choices = own.and_then(|own| self.as_choices(at, name, own, &field.ty.kind));
        if let Some(inventory) = inventory.filter(|_| FILTERS.contains(&name)) {
            match inventory.facets.get(name) {
                None => self.error(
                    at.key(),
                    format!("no article has a {name} to filter by"),
                    "remove the filter, or name its column under the source's `fields`",
                ),
                Some(values) if choices.is_none() && !is_claim => {
                    field.lists_found_values = !self.has_internal_articles(draft);
                    choices.clone_from(values);
                }
                Some(_) => {}
            }
        }
        if let Some(spec) = spec {
            field = self.refine(field, at, spec, Usage::Parameter);
        }
        // The handler takes text, so the choices stay a constraint and do not become an enum.
        field.ty.constraints.extend(choices.map(|choices| ("enum".to_owned(), choices.into())));
        if name == "limit" && field.default.is_none() && !is_claim {
            let bound = |keyword: &str| {
                field.ty.constraints.get(keyword).and_then(serde_json::Value::as_i64)
            };
            field.default = Some(
                bound("maximum")
                    .map_or(DEFAULT_LIMIT, |max| max.min(DEFAULT_LIMIT))
                    .max(bound("minimum").unwrap_or(1))
                    .into(),
            );
        }
        if field.may_be_absent() && matches!(name, "query" | "id") {
            self.error(at, format!("`{name}` cannot be optional"), "remove that");
        }
        field
    }

    fn has_internal_articles(&self, draft: &Draft<'_>) -> bool {
        let search = draft.at.get("search");
        let source = search.get("source").node.text().or(search.node.text());
        let source = source.and_then(|source| self.sources.get(source));
        matches!(source, Some(Source::Articles(settings)) if !settings.internal_scopes.is_empty())
    }

    /// A built-in parameter keeps its type; `own` can only narrow a string to some choices.
    fn as_choices(
        &mut self,
        at: Location<'_>,
        name: &str,
        own: Kind,
        built_in: &Kind,
    ) -> Option<Vec<String>> {
        match (own, built_in) {
            (Kind::String, Kind::String) | (Kind::Integer, Kind::Integer) => None,
            (Kind::List(item), Kind::List(_)) => {
                self.as_choices(at, name, item.kind, &Kind::String)
            }
            (Kind::Named(named), Kind::String)
                if let Some(Body::Enum(choices)) =
                    self.types.get(&named).map(|named| &named.body) =>
            {
                Some(choices.clone())
            }
            _ => {
                let expected = [("limit", "integer"), ("tags", "[string]")]
                    .into_iter()
                    .find(|(known, _)| *known == name)
                    .map_or("string", |(_, ty)| ty);
                self.error(
                    at.get("type"),
                    format!("`{name}` has a fixed type"),
                    format!("write `{expected}`"),
                );
                None
            }
        }
    }

    fn chosen_fields(
        &mut self,
        at: Location<'_>,
        fields: Vec<String>,
        inventory: Option<&Inventory>,
        source: &str,
    ) -> Vec<String> {
        if fields.is_empty() {
            self.error(at, "this would return nothing", "list some fields, such as `[id, title]`");
        }
        let has_resource = self
            .section("resources")
            .iter()
            .any(|(_, resource)| resource.get("article").node.text() == Some(source));
        for (index, field) in fields.iter().enumerate() {
            let is_missing = !FIELDS.contains(&field.as_str())
                && inventory.is_some_and(|inventory| !inventory.extra.contains(field));
            if fields[..index].contains(field) {
                self.error(at.item(index), format!("`{field}` is listed twice"), "remove one");
            } else if is_missing {
                self.error(
                    at.item(index),
                    format!("the articles have no `{field}`"),
                    name::suggest(field, FIELDS),
                );
            } else if field == "uri" && !has_resource {
                self.error(
                    at.item(index),
                    "no resource reads these articles",
                    format!("add one with `article: {source}`"),
                );
            }
        }
        fields
    }

    fn hits(&mut self, draft: &Draft<'_>, view: &View, is_search: bool) -> Returns {
        let field = |name: &String| match name.as_str() {
            "tags" => Field::new(name, Kind::List(Box::new(Kind::String.into()))),
            "id" | "title" | "summary" | "passage" | "body" | "uri" => {
                Field::new(name, Kind::String)
            }
            "text" if view.is_for_chatgpt => Field::new(name, Kind::String),
            _ => optional_text(name),
        };
        let mut fields = Vec::from_iter(view.fields.iter().map(field));
        if is_search {
            let hit = self.hoist(&format!("{} hit", draft.name), record(fields));
            let hits = Field::new(view.list_name(), Kind::List(Box::new(hit.into())));
            fields = vec![optional_text("note"), optional_text("truncated"), hits];
        }
        fields.extend(is_paged(draft).then(|| optional_text("next_cursor")));
        let result = self.hoist(&format!("{} result", draft.name), record(fields));
        Returns {
            ty: result.into(),
            envelope: Envelope::None,
            caps: Caps::default(),
            internal_caps: Caps::default(),
        }
    }
}

fn is_paged(draft: &Draft<'_>) -> bool {
    draft.params.iter().any(|param| param.name == "cursor")
}

fn optional_text(name: &str) -> Field {
    Field { is_optional: true, ..Field::new(name, Kind::String) }
}

fn record(fields: Vec<Field>) -> Body {
    Body::Record { fields, is_closed: false }
}
