//! `resources:`

use catalogen_backends::rest::Request;
use catalogen_rules::{Invalid, UriTemplate};

use super::draft::Draft;
use super::{Checker, Location};
use crate::model::source::Family;
use crate::model::{Action, Field, Item, Kind, Role, Type};
use crate::syntax;

const MAX_FILE_BYTES: u64 = 32 << 20;

impl<'a> Checker<'a> {
    pub(super) fn resource(
        &mut self,
        name: &'a str,
        at: Location<'a>,
        written: &syntax::Resource,
    ) -> Option<Item> {
        let common = written.common();
        let syntax::Resource { text, file, article, http, graphql, sql, rust, .. } = written;
        let mut draft = self.draft(name, at, &common);
        draft.read_only = Some(true);
        self.parameters(&mut draft, &common);
        let uri = self.uri(&mut draft, written.uri.as_deref());
        let keys = [
            ("text", text.is_some()),
            ("file", file.is_some()),
            ("article", article.is_some()),
            ("http", http.is_some()),
            ("graphql", graphql.is_some()),
            ("sql", sql.is_some()),
            ("rust", *rust),
        ];
        let key = self.exactly_one(at, "this resource", &keys)?;
        let mut mime_type = written.mime_type.clone();
        if matches!(key, "text" | "file" | "article") {
            self.misplaced(
                at,
                &["returns", "max_rows", "max_bytes"],
                &format!("does not go with `{key}`"),
            );
        }
        let action = if let Some(text) = text {
            Some(Action::Text(text.clone()))
        } else if let Some(file) = file {
            if uri.as_ref().is_none_or(|uri| !uri.starts_with("ui://")) {
                mime_type = mime_type.or(mime_guess::from_path(file).first_raw().map(String::from));
            }
            self.file(at.get(key), file)
        } else if let Some(source) = article {
            mime_type.get_or_insert_with(|| "text/markdown".to_owned());
            if uri.is_some()
                && !matches!(
                    draft.params[..],
                    [Field {
                        ty: Type { kind: Kind::String, .. },
                        is_optional: false,
                        from: None,
                        ..
                    }]
                )
            {
                self.absent(
                    at.get("uri"),
                    "an article's URI needs one variable, for its id",
                    "write one such as `help://articles/{id}`",
                );
            }
            draft.used.clone_from(&draft.declared);
            self.source_of_family(at.get(key), source, Family::Articles)
                .map(|()| Action::Article { source: source.clone() })
        } else {
            self.returns(
                &mut draft,
                &written.returns,
                (written.max_rows, written.max_bytes),
                !rust,
            );
            self.live(&mut draft, http, graphql, sql, None)
        };
        let cache = self.duration(at.get("cache"), &written.cache);
        self.finish(draft, &common, Role::Resource { uri: uri?, mime_type, cache }, action)
    }

    /// Each variable becomes a parameter, a string unless one is declared.
    fn uri(&mut self, draft: &mut Draft<'_>, uri: Option<&str>) -> Option<String> {
        let at = draft.at.get("uri");
        let params = draft.at.get("params");
        if uri.is_none() {
            self.absent(at, "a resource needs a URI", "add one, as in `uri: help://about`");
        }
        let template = self.rule(at, UriTemplate::parse(uri?))?;
        for param in &draft.params {
            if param.from.is_none() && template.variables().all(|variable| variable != param.name) {
                self.error(
                    params.get(&param.name).key(),
                    format!("`{0}` is not in the URI", param.name),
                    format!("add `{{{0}}}` to it", param.name),
                );
                draft.used.push(param.name.clone());
            }
        }
        for variable in template.variables() {
            if !draft.declared.iter().any(|declared| declared == variable) {
                draft.declared.push(variable.to_owned());
                draft.params.push(Field::new(variable, Kind::String));
            }
            for param in draft.params.iter_mut().filter(|param| param.name == variable) {
                param.is_optional |= template.is_optional(variable);
                if param.from.is_some() {
                    self.error(
                        at.word(variable),
                        format!("`{variable}` comes from the caller, so a URI cannot set it"),
                        "remove it here",
                    );
                }
            }
        }
        uri.map(String::from)
    }

    fn file(&mut self, at: Location<'_>, relative: &str) -> Option<Action> {
        let path = self.existing(at, relative)?;
        let is_fit = path
            .metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES);
        self.rule(
            at,
            is_fit.then_some(()).ok_or_else(|| {
                Invalid::new(
                    "this is not a file of up to 32 MiB",
                    "for a folder of documents, use a source with `articles`",
                )
            }),
        )?;
        let is_text_type = mime_guess::from_path(&path).first().is_none_or(|mime| {
            mime.type_() == "text"
                || ["json", "xml", "yaml", "javascript"]
                    .iter()
                    .any(|name| mime.as_ref().ends_with(name))
        });
        let text = is_text_type.then(|| catalogen_formats::text::read(&path, None).ok()).flatten();
        let is_text = text.is_some();
        let bytes = self.rule(
            at,
            text.map_or_else(|| std::fs::read(&path), |text| Ok(text.into_bytes()))
                .map_err(Invalid::because),
        )?;
        Some(Action::File { path, bytes, is_text })
    }

    /// What tools and resources can both do: `http`, `graphql`, `sql`, or else `rust`.
    pub(super) fn live(
        &mut self,
        draft: &mut Draft<'_>,
        http: &Option<Request>,
        graphql: &Option<syntax::GraphQl>,
        sql: &Option<syntax::Sql>,
        idempotent: Option<bool>,
    ) -> Option<Action> {
        match (http, graphql, sql) {
            (Some(http), ..) => self.request(draft, http.clone(), idempotent),
            (_, Some(graphql), _) => self.graphql(draft, graphql, idempotent),
            (.., Some(sql)) => self.query(draft, sql),
            _ => {
                self.misplaced(
                    draft.at,
                    &["max_rows", "max_bytes"],
                    "has no effect on your own Rust",
                );
                Some(Action::Rust)
            }
        }
    }
}
