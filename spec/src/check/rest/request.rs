//! `http:` on a tool or a resource. The request is checked in place, and completed with the
//! parameters that it does not place itself.

use catalogen_backends::rest::{self, Body, Pattern, Request};
use catalogen_rules::name;
use serde_json::{Map, Value};

use crate::check::draft::{Draft, returns_file};
use crate::check::{Checker, Location};
use crate::model::source::Family;
use crate::model::{Action, Field, Kind};

impl Checker<'_> {
    pub(in crate::check) fn request(
        &mut self,
        draft: &mut Draft<'_>,
        mut request: Request,
        idempotent: Option<bool>,
    ) -> Option<Action> {
        let at = draft.at.get("http");
        let source = self.source_of_family(at.get("source"), &request.source, Family::Rest);
        let keys = request.paths().map(|(key, path)| (key, path.is_some()));
        let method = self.exactly_one(at, "this request", &keys)?;
        let is_safe = matches!(method, "get" | "head");
        let is_read_only = *draft.read_only.get_or_insert(is_safe);
        if is_read_only && matches!(method, "put" | "patch" | "delete") {
            self.error(
                at.get(method).key(),
                format!("`{method}` changes data"),
                "use it only in a tool, without `read_only: true`",
            );
        }
        request.idempotent = idempotent.or((is_read_only && !is_safe).then_some(true));
        request.is_download = returns_file(draft);
        self.statuses(at.get("errors"), &mut request);
        self.pairs(draft, at.get("query"), &request.query);
        self.pairs(draft, at.get("form"), &request.form);
        let after_path = self.path(draft, at.get(method), request.path_mut()?);
        request.query.splice(..0, after_path);
        for place in [at.get("headers"), at.get("json")].into_iter().filter(|place| place.exists) {
            self.mention_all(draft, place);
        }
        if let Some(name) = &request.bytes {
            self.mention(draft, at.get("bytes"), name, name);
            self.misplaced(at, &["json", "form"], "does not go with `bytes`");
        }
        self.files(draft, at, &mut request);
        if request.is_download {
            self.misplaced(at, &["select", "pages"], "does not go with `returns: file`");
        }
        for (name, value) in request.query.iter().chain(&request.form) {
            self.kept_whole(draft, at, name, value);
        }
        for (name, value) in &request.headers {
            self.header(at.get("headers"), name, value);
            self.kept_whole(draft, at, name, value);
        }
        self.leaves_personal_headers(at.get("headers"), &request);
        self.body_values(draft, at.get("json"), "json");
        self.place_the_rest(draft, at, method, &mut request);
        self.clear(draft, at.get("clear"), &request);
        self.styles(at.get("styles"), &request);
        request.parameters = draft.params.iter().map(|param| param.name.clone()).collect();
        self.pages(draft, at, &request);
        self.room_for_notes(draft, &request.source);
        source.map(|()| Action::Rest(request.into()))
    }

    fn files(&mut self, draft: &mut Draft<'_>, at: Location<'_>, request: &mut Request) {
        request.multipart |= !request.files.is_empty();
        if request.multipart {
            self.misplaced(at, &["bytes", "clear"], "does not go with a multipart body");
        }
        for (field, file) in &request.files {
            let at = at.get("files").get(field);
            self.mention_all(draft, at.get("name"));
            let keys = [("bytes", file.bytes.is_some()), ("text", file.text.is_some())];
            let key = self.exactly_one(at, "this file", &keys);
            let Some((key, name)) = key.zip(file.bytes.as_ref().or(file.text.as_ref())) else {
                continue;
            };
            self.mention(draft, at.get(key), name, name);
            let is_other =
                |param: &Field| param.name == *name && !matches!(param.ty.kind, Kind::String);
            if draft.params.iter().any(is_other) {
                self.error(at.get(key), format!("`{name}` is not a string"), "declare it as one");
            }
        }
    }

    fn styles(&mut self, at: Location<'_>, request: &Request) {
        let names = || request.query.iter().chain(&request.form).map(|(name, _)| name.as_str());
        for name in request.styles.keys().filter(|name| names().all(|known| known != *name)) {
            self.absent(
                at.get(name).key(),
                format!("`{name}` is not in the query or the form"),
                name::suggest(name, names()),
            );
        }
    }

    fn place_the_rest(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        method: &str,
        request: &mut Request,
    ) {
        let is_form_written = at.get("form").is_given() && at.get("form").flag() != Some(false);
        let has_form = is_form_written || request.multipart;
        if matches!(method, "get" | "head") {
            self.misplaced(
                at,
                &["json", "form", "bytes", "files", "multipart"],
                "needs a method with a body, such as `post`",
            );
        } else if has_form && request.json.is_some() {
            self.error(at.get("form").key(), "a request has one body", "keep `json` or `form`");
        }
        let rest: Vec<_> =
            draft.declared.iter().filter(|name| !draft.used.contains(name)).cloned().collect();
        for (name, _) in
            request.query.iter().chain(&request.form).filter(|(name, _)| rest.contains(name))
        {
            self.error(
                at.key(),
                format!("`{name}` would be sent twice, once as the model chooses"),
                format!("rename the parameter `{name}`, or place it yourself"),
            );
        }
        let pairs = rest.iter().map(|name| (name.clone(), Pattern::of_parameter(name)));
        if has_form {
            request.form.extend(pairs);
        } else if at.get("query").flag() == Some(true)
            || matches!(method, "get" | "head" | "delete" | "options")
        {
            request.query.extend(pairs);
        } else if request.json.is_some() || request.bytes.is_some() {
            return;
        } else if !rest.is_empty() {
            let members = pairs.map(|(name, pattern)| (name, Value::from(pattern.as_str())));
            request.json = Some(Body(Map::from_iter(members).into()));
        }
        draft.used.extend(rest);
    }

    /// Takes the query parameters that are written after the path out of it, and returns them.
    fn path(
        &mut self,
        draft: &mut Draft<'_>,
        at: Location<'_>,
        pattern: &mut Pattern,
    ) -> Vec<(String, Pattern)> {
        let written = pattern.as_str().to_owned();
        let is_in_path = |name: &&String| {
            written.split(['/', '?']).any(|segment| segment.strip_prefix(':') == Some(name))
        };
        if let Some(name) = draft.declared.iter().find(is_in_path) {
            self.error(
                at,
                format!("`:{name}` would be sent as it is"),
                format!("write `{{{name}}}`"),
            );
        }
        self.mention_all(draft, at);
        let (path, query) = written.split_once('?').unwrap_or((&written, ""));
        *pattern = path.into();
        let without_placeholders = pattern
            .placeholders()
            .fold(path.to_owned(), |path, name| path.replace(&format!("{{{name}}}"), "x"));
        if !path.starts_with('/') {
            self.error(at, "a path starts with `/`", "the host belongs in the source's `http`");
        } else if without_placeholders.contains(['{', '}', '#']) {
            self.error(
                at,
                "this path has a stray `{`, `}` or `#`",
                "write a parameter as `{name}`, and variables only in the source",
            );
        }
        for param in draft.params.iter().filter(|param| {
            param.may_be_absent() && pattern.placeholders().any(|name| name == param.name)
        }) {
            self.error(
                at.word(&format!("{{{}}}", param.name)),
                format!("a path cannot do without `{}`", param.name),
                "make it required, or give it a default",
            );
        }
        let mut pairs = Vec::new();
        for pair in query.split_terminator('&') {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            self.no_secret_in_pair(at, name, &value.into());
            pairs.push((name.to_owned(), value.into()));
        }
        if query.contains(['%', '+']) || pairs.iter().any(|(name, _)| name.contains('{')) {
            self.error(
                at.word(query),
                "this query needs encoding",
                "move it under `query`, as plain names and values",
            );
        }
        pairs
    }

    fn pairs(&mut self, draft: &mut Draft<'_>, at: Location<'_>, pairs: &[(String, Pattern)]) {
        if at.entries().next().is_some() {
            self.mention_all(draft, at);
        }
        for (index, (name, value)) in pairs.iter().enumerate() {
            if at.item(index).exists {
                self.mention(draft, at.item(index), name, name);
            } else {
                self.no_secret_in_pair(at.get(name), name, value);
            }
        }
    }

    fn body_values(&mut self, draft: &Draft<'_>, at: Location<'_>, name: &str) {
        if let Some(value) = &at.node.text().map(Pattern::from) {
            self.no_secret_in_pair(at, name, value);
            self.kept_whole(draft, at, name, value);
        }
        at.items().for_each(|item| self.body_values(draft, item, name));
        at.entries().for_each(|(key, value)| self.body_values(draft, value, key));
    }

    /// A value is left out when a parameter in it is absent, which must not take a filter along.
    fn kept_whole(&mut self, draft: &Draft<'_>, at: Location<'_>, name: &str, value: &Pattern) {
        let mut optional = draft.params.iter().filter(|param| param.may_be_absent());
        if let Some(param) =
            optional.find(|param| value.placeholders().any(|own| own == param.name))
            && value.placeholders().any(|other| other != param.name)
        {
            self.error(
                at,
                format!("without `{0}`, all of `{name}` would be left out", param.name),
                format!("make `{0}` required, or give it a default", param.name),
            );
        }
    }

    fn no_secret_in_pair(&mut self, at: Location<'_>, name: &str, pattern: &Pattern) {
        let value = pattern.as_str();
        let remedy = "send a key with the source's `auth: { api_key: { query: …, value: … } }`";
        // Such as `key: shipping_address`.
        let is_words = value.contains(['_', '-', ' '])
            && !value.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
        let is_secret = rest::is_secret_name(name);
        let has_variable = value.contains("${");
        if is_secret && has_variable {
            self.error(at, "variables are not read here", remedy);
        } else if is_secret
            && value.len() >= 12
            && !is_words
            && pattern.placeholders().next().is_none()
        {
            self.exposed(at, remedy);
        } else if has_variable {
            self.warn(
                at,
                "this is sent as it is written",
                "variables are read only in a source's settings and in `headers`",
            );
        }
    }

    /// Notes the `{placeholders}` in every string at or below `at`.
    fn mention_all(&mut self, draft: &mut Draft<'_>, at: Location<'_>) {
        let pattern = Pattern::from(at.node.text().unwrap_or_default());
        for name in pattern.placeholders() {
            self.mention(draft, at, name, &format!("{{{name}}}"));
        }
        for name in pattern.placeholders_within_braces() {
            let placeholder = format!("{{{name}}}");
            let problem =
                format!("the argument `{name}` would be pasted into what looks like code");
            let remedy = format!(
                "write `{{{placeholder}}}` for the text `{placeholder}`, \
                 and send an argument as a value of its own, such as a GraphQL variable"
            );
            self.error(at.word(&placeholder), problem, remedy);
        }
        if let [(key, value)] = at.node.entries()
            && let Some(name) = key.text().filter(|name| {
                value.to_strings().is_null()
                    && draft.declared.iter().any(|declared| declared == name)
            })
        {
            self.error(
                key.position,
                format!("YAML reads `{{{name}}}` as a mapping"),
                "put quotes around it",
            );
            draft.used.push(name.to_owned());
        }
        at.items()
            .chain(at.entries().map(|(_, value)| value))
            .for_each(|child| self.mention_all(draft, child));
    }

    /// Also gives each status its plain spelling.
    fn statuses(&mut self, at: Location<'_>, request: &mut Request) {
        for (status, message) in std::mem::take(&mut request.errors) {
            match status.parse::<u16>() {
                Ok(code @ 400..600) => drop(request.errors.insert(code.to_string(), message)),
                _ => self.error(
                    at.get(&status).key(),
                    "this is not the status of a failure",
                    "write one from 400 to 599",
                ),
            }
        }
    }
}
