//! Finds where a catalog's requests no longer fit an OpenAPI document.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use catalogen_backends::rest::{self, Pages, Pattern};
use catalogen_formats::json::members;
use catalogen_rules::{Invalid, name};
use catalogen_spec::model::{Action, Body, Item, Kind, Source, Type};
use catalogen_spec::{Catalog, Diagnostic, Severity};
use serde_json::Value;

use super::document::{Document, Operation};
use super::shapes::{Shape, Shapes};
use super::{paging, requests, responses};

/// The outcome of [`drift`].
pub struct Drift {
    /// An error is a call that would fail or mislead.
    pub findings: Vec<Diagnostic>,
    /// How many requests go to a source that the document describes.
    pub compared: usize,
}

/// A path with its placeholders' names left out.
fn outline(path: &str) -> String {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    let pieces = path.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    Vec::from_iter(pieces).join("{}").trim_end_matches('/').to_owned()
}

fn target(request: &rest::Request) -> (&'static str, &str) {
    let given =
        request.paths().into_iter().find_map(|(method, path)| Some((method, path?.as_str())));
    given.unwrap_or_default()
}

/// The operation that `request` calls. Its path may have a value written in for a parameter, and may
/// start with a part of the base URL.
fn operation_of<'o, 'a>(
    request: &rest::Request,
    operations: &'o [Operation<'a>],
    base: &str,
) -> Option<&'o Operation<'a>> {
    let (method, path) = target(request);
    let own = outline(path);
    let within_base =
        |start: usize| own.strip_prefix(&base[start..]).filter(|rest| rest.starts_with('/'));
    let shortened = base.match_indices('/').filter_map(|(start, _)| within_base(start));
    let spellings = Vec::from_iter([own.as_str()].into_iter().chain(shortened));
    let fits = |operation: &&Operation<'_>| {
        let declared = outline(operation.path);
        let is_instance = |own: &&str| {
            own.split('/').count() == declared.split('/').count()
                && own
                    .split('/')
                    .zip(declared.split('/'))
                    .all(|(own, declared)| own == declared || declared == "{}")
        };
        operation.method == method && spellings.iter().any(is_instance)
    };
    operations.iter().filter(fits).min_by_key(|operation| {
        let is_exact = spellings.contains(&outline(operation.path).as_str());
        (!is_exact, operation.path.matches('{').count())
    })
}

/// Compares the requests to each source that has any of its operations in the document at `file`.
pub fn drift(catalog: &Catalog, file: &Path) -> Result<Drift, Invalid> {
    let document = Document::read(file)?;
    let operations = document.operations(usize::MAX, &mut Vec::new());
    let mut shapes = Shapes::new(&document);
    // An import widens shared types by the examples of any operation, so all are read first.
    let mut declared = HashMap::new();
    for operation in &operations {
        let read = requests::of(operation, &mut shapes)
            .ok()
            .zip(responses::of(operation, &mut shapes).ok());
        declared.insert(operation.to_string(), read);
    }
    let base = document.0["servers"][0]["url"].as_str().unwrap_or_default().trim_end_matches('/');
    let mut requests = Vec::new();
    for item in &catalog.items {
        if let Action::Rest(request) = &item.action
            && request.graphql.is_none()
        {
            requests.push((item, request, operation_of(request, &operations, base)));
        }
    }
    let described: HashSet<_> = requests
        .iter()
        .filter(|(.., found)| found.is_some())
        .map(|(_, request, _)| request.source.clone())
        .collect();
    requests.retain(|(_, request, _)| described.contains(&request.source));
    if requests.is_empty() {
        return Err(Invalid::new(
            format!("no request of the catalog is in `{}`", file.display()),
            "name the document of a service that it calls",
        ));
    }
    let mut findings = Vec::new();
    for (item, request, operation) in &requests {
        let mut comparison = Comparison {
            catalog,
            shapes: &shapes,
            item,
            findings: &mut findings,
            seen: HashSet::new(),
        };
        match operation {
            None => comparison.gone(request, &operations),
            Some(operation) => {
                comparison.operation(request, operation, declared[&operation.to_string()].as_ref())
            }
        }
    }
    Ok(Drift { findings, compared: requests.len() })
}

struct Comparison<'c, 'a> {
    catalog: &'c Catalog,
    shapes: &'c Shapes<'a>,
    item: &'c Item,
    findings: &'c mut Vec<Diagnostic>,
    /// The records that were compared, since one can hold itself.
    seen: HashSet<(&'c str, usize)>,
}

impl<'c> Comparison<'c, '_> {
    fn report(&mut self, severity: Severity, problem: String, remedy: impl Into<String>) {
        let invalid = Invalid::new(format!("`{}` {problem}", self.item.name), remedy);
        self.findings.push(self.item.place.finding(severity, invalid));
    }

    fn gone(&mut self, request: &rest::Request, operations: &[Operation<'_>]) {
        let (method, path) = target(request);
        let moved = operations.iter().find(|operation| {
            operation.name == self.item.name || outline(operation.path) == outline(path)
        });
        let remedy = moved.map_or_else(
            || "remove it, or call another".to_owned(),
            |moved| format!("the document has {moved}"),
        );
        self.report(
            Severity::Error,
            format!("calls {} {path}, which the document does not have", method.to_uppercase()),
            remedy,
        );
    }

    fn operation(
        &mut self,
        request: &'c rest::Request,
        operation: &Operation<'_>,
        declared: Option<&(requests::Request, Option<Shape>)>,
    ) {
        if operation.spec["deprecated"] == true {
            self.report(
                Severity::Warning,
                format!("calls {operation}, which is deprecated"),
                "see what the document offers in its place",
            );
        }
        let Some((wanted, answer)) = declared else {
            return self.report(
                Severity::Warning,
                format!("calls {operation}, which cannot be read"),
                "`import openapi --list --writes` says why",
            );
        };
        self.path(request, operation, wanted);
        self.query(request, operation, wanted);
        self.headers(request, wanted);
        self.kind_of_body(request, wanted);
        if let Some(body) = &wanted.declared_body {
            let form = request
                .form
                .iter()
                .map(|(name, value)| (name.clone(), Value::from(value.as_str())));
            let files = request.files.keys().map(|name| (name.clone(), Value::Null));
            let sent = request
                .json
                .as_ref()
                .map_or_else(|| form.chain(files).collect(), |json| json.0.clone());
            self.sent("", &sent, body);
        }
        let pages =
            request.pages.iter().flat_map(|pages| [&pages.cursor, &pages.next, &pages.more]);
        for path in pages.flatten() {
            if let Some(Err(advice)) = answer.as_ref().map(|answer| self.at(answer, path)) {
                let problem =
                    format!("turns its pages by `{path}`, which the answer does not have");
                self.report(Severity::Error, problem, advice);
            }
        }
        if let Some((returns, answer)) = self.item.returns.as_ref().zip(answer.as_ref()) {
            let path = request.select.as_deref().unwrap_or_default();
            match self.at(answer, path) {
                Ok(selected) => self.received("result", &returns.ty, &selected),
                Err(advice) => self.report(
                    Severity::Error,
                    format!("selects `{path}`, which the answer does not have"),
                    advice,
                ),
            }
        }
    }

    fn path(
        &mut self,
        request: &rest::Request,
        operation: &Operation<'_>,
        wanted: &requests::Request,
    ) {
        let (method, path) = target(request);
        let declared = wanted.http[method].as_str().unwrap_or_default();
        for (own, declared) in segments_from_end(path).zip(segments_from_end(declared)) {
            let is_declared = |(name, _): &&(String, _)| declared == format!("{{{name}}}");
            let Some((name, member)) = wanted.params.iter().find(is_declared) else { continue };
            let is_word = !own.contains('{') && own.parse::<f64>().is_err();
            if is_word && member.shape.kind() == Some("number") {
                let problem = format!("has `{own}` where {operation} takes a number");
                self.report(Severity::Error, problem, "remove it, or call another");
            }
            self.sent(name, &own.into(), &member.shape);
        }
    }

    fn headers(&mut self, request: &rest::Request, wanted: &requests::Request) {
        let Some(Source::Rest(source)) = self.catalog.sources.get(&request.source) else { return };
        let sent = Vec::from_iter(request.headers.keys().chain(source.headers.keys()));
        for name in &wanted.required_headers {
            if !sent.iter().any(|own| own.eq_ignore_ascii_case(name)) {
                self.required(name, None);
            }
        }
    }

    fn kind_of_body(&mut self, request: &rest::Request, wanted: &requests::Request) {
        let sent = match () {
            () if request.json.is_some() => "json",
            () if !request.form.is_empty() => "form",
            () => return,
        };
        let is_taken = match &wanted.body {
            Some((kind, _)) => *kind == sent,
            None => wanted.declared_body.is_some(),
        };
        if !is_taken {
            let problem = format!("sends a `{sent}` body, which the service does not take");
            self.report(Severity::Error, problem, "import the operation again");
        }
    }

    fn query(
        &mut self,
        request: &'c rest::Request,
        operation: &Operation<'_>,
        wanted: &requests::Request,
    ) {
        let declared = &wanted.declared_query;
        let turned =
            request.pages.as_ref().filter(|pages| !pages.in_body).and_then(Pages::parameter);
        let sent = request.query.iter().map(|(name, value)| (name.as_str(), Some(value)));
        for (name, value) in sent.chain(turned.map(|name| (name, None))) {
            match (declared.get(name), value) {
                (Some(member), Some(value)) => {
                    self.sent(name, &value.as_str().into(), &member.shape)
                }
                (None, Some(_)) if !operation.path.contains(&format!("{name}=")) => {
                    self.unknown(name, declared.keys().map(String::as_str));
                }
                // A document that declares no way to turn pages says nothing against this one.
                (None, None) if declared.keys().any(|own| paging::is_parameter(own)) => {
                    self.unknown(name, declared.keys().map(String::as_str));
                }
                _ => {}
            }
        }
        for (name, member) in declared.iter().filter(|(_, member)| member.is_required) {
            let value = request
                .query
                .iter()
                .find(|(own, _)| own == name)
                .map(|(_, value)| value.as_str().into());
            let Some(Source::Rest(source)) = self.catalog.sources.get(&request.source) else {
                continue;
            };
            let key = source.auth.as_ref().and_then(|auth| auth.api_key.as_ref()?.query.as_ref());
            if !source.base_url.contains(&format!("{name}="))
                && key != Some(name)
                && member.default.is_none()
            {
                self.required(name, value.as_ref());
            }
        }
    }

    fn unknown<'n>(&mut self, place: &str, known: impl Iterator<Item = &'n str>) {
        let advice = name::suggest(place.rsplit('.').next().unwrap_or(place), known);
        self.report(
            Severity::Error,
            format!("sends `{place}`, which the service does not take"),
            advice,
        );
    }

    fn required(&mut self, place: &str, sent: Option<&Value>) {
        let pattern = Pattern::from(sent.and_then(Value::as_str).unwrap_or_default());
        let may_be_absent = pattern
            .placeholders()
            .any(|name| self.item.param(name).is_some_and(|param| param.may_be_absent()));
        let can_be_cleared = matches!(&self.item.action, Action::Rest(request) if request.clear.iter().any(|own| own == place));
        if sent.is_none() || (may_be_absent && !can_be_cleared) {
            self.report(
                Severity::Error,
                format!("can leave out `{place}`, which the service requires"),
                "make it a required parameter",
            );
        }
    }

    /// `template` is a body or a part of one, with its placeholders.
    fn sent(&mut self, place: &str, template: &Value, wanted: &Shape) {
        if let Some(written) =
            template.as_str().and_then(|text| text.strip_prefix('{')?.strip_suffix('}'))
            && let Some(param) = self.item.param(written)
        {
            return self.argument(
                if place.is_empty() { written } else { place },
                &param.ty,
                wanted,
            );
        }
        let Some(fields) = self.shapes.fields(wanted).filter(|_| template.is_object()) else {
            return;
        };
        for (name, value) in members(template) {
            match fields.get(name) {
                Some(member) => self.sent(&joined(place, name), value, &member.shape),
                None => self.unknown(&joined(place, name), fields.keys().map(String::as_str)),
            }
        }
        for (name, _) in fields.iter().filter(|(_, member)| member.is_required) {
            self.required(&joined(place, name), template.get(name));
        }
    }

    /// The form of `shape` that a `ty` travels as. Where there is none, that is reported.
    fn form<'s>(
        &mut self,
        verb: &str,
        place: &str,
        ty: &Type,
        shape: &'s Shape,
    ) -> Option<&'s Shape> {
        let kind = ty.json_kind(&self.catalog.types)?;
        let form = shape.forms().iter().find(|form| form.kind() == Some(kind));
        // A decimal is read from a number too.
        let is_decimal = matches!(ty.plain(&self.catalog.types).kind, Kind::Decimal);
        if form.is_none()
            && !is_decimal
            && let Some(other) = shape.forms()[0].kind()
        {
            let problem = format!(
                "{verb} `{place}` as a JSON {kind}, and the document has it as a JSON {other}"
            );
            self.report(Severity::Error, problem, "change its type");
        }
        form
    }

    fn is_new(&mut self, ty: &'c Type, shape: &Shape) -> bool {
        let (Kind::Named(name), Shape::Record(index)) = (&ty.kind, shape) else { return true };
        self.seen.insert((name, *index))
    }

    fn argument(&mut self, place: &str, ty: &'c Type, wanted: &Shape) {
        let types = &self.catalog.types;
        let ty = ty.plain(types);
        let Some(wanted) =
            self.form("sends", place, ty, wanted).filter(|wanted| self.is_new(ty, wanted))
        else {
            return;
        };
        match (&ty.kind, wanted) {
            (Kind::List(own), Shape::List(inner, _)) | (Kind::Map(own), Shape::Map(inner)) => {
                self.argument(place, own, inner)
            }
            (Kind::Named(name), _) if let Body::Enum(choices) = &types[name].body => {
                let is_gone = |choice: &&String| {
                    !wanted.choices().is_empty()
                        && !wanted.choices().iter().any(|own| own == *choice)
                };
                for choice in choices.iter().filter(is_gone) {
                    self.report(
                        Severity::Error,
                        format!(
                            "can send `{choice}` as `{place}`, which the service does not take"
                        ),
                        "remove that value",
                    );
                }
            }
            _ => {}
        }
        let Some((own, fields)) = ty.fields(types).zip(self.shapes.fields(wanted)) else { return };
        for field in own {
            match fields.get(&field.name) {
                Some(member) => {
                    self.argument(&joined(place, &field.name), &field.ty, &member.shape)
                }
                None => {
                    self.unknown(&joined(place, &field.name), fields.keys().map(String::as_str))
                }
            }
        }
        for (name, _) in fields.iter().filter(|(_, member)| member.is_required) {
            if !own.iter().any(|field| field.name == *name && !field.is_optional) {
                self.required(&joined(place, name), None);
            }
        }
    }

    fn received(&mut self, place: &str, ty: &'c Type, answer: &Shape) {
        let ty = ty.plain(&self.catalog.types);
        let Some(answer) =
            self.form("reads", place, ty, answer).filter(|answer| self.is_new(ty, answer))
        else {
            return;
        };
        if let (Kind::Integer, Shape::Scalar("number", _)) = (&ty.kind, answer) {
            let problem =
                format!("reads `{place}` as an integer, and the document allows fractions");
            self.report(Severity::Warning, problem, "declare it as a number");
        }
        if let (Kind::List(own), Shape::List(inner, _)) | (Kind::Map(own), Shape::Map(inner)) =
            (&ty.kind, answer)
        {
            return self.received(place, own, inner);
        }
        for field in ty.fields(&self.catalog.types).unwrap_or_default() {
            let from = field.from.as_ref().unwrap_or(&field.name);
            match self.at(answer, from) {
                Ok(inner) => self.received(&joined(place, from), &field.ty, &inner),
                Err(advice) => {
                    let severity =
                        if field.is_optional { Severity::Warning } else { Severity::Error };
                    self.report(
                        severity,
                        format!("reads `{}`, which the answer does not have", joined(place, from)),
                        advice,
                    );
                }
            }
        }
    }

    /// What is at a dotted `path`, or else advice.
    fn at(&self, shape: &Shape, path: &str) -> Result<Shape, String> {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match (shape, self.shapes.fields(shape)) {
            (_, Some(fields)) if let Some(member) = fields.get(path) => Ok(member.shape.clone()),
            _ if path.is_empty() => Ok(shape.clone()),
            (_, Some(fields)) => {
                let member = fields
                    .get(first)
                    .ok_or_else(|| name::suggest(first, fields.keys().map(String::as_str)))?;
                self.at(&member.shape, rest)
            }
            (Shape::List(inner, _) | Shape::Map(inner), _) => self.at(inner, rest),
            (Shape::Scalar(name, _), _) => {
                Err(format!("the document has a plain {name} on the way"))
            }
            _ => Ok(Shape::Any),
        }
    }
}

/// From the end, since a path may start with a part of the base URL.
fn segments_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/').rsplit('/')
}

fn joined(place: &str, name: &str) -> String {
    if place.is_empty() { name.to_owned() } else { format!("{place}.{name}") }
}
