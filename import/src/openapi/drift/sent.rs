//! Compares what an item sends with what the service takes.

use catalogen_backends::rest::{self, Pages, Pattern};
use catalogen_formats::json::members;
use catalogen_rules::name;
use catalogen_spec::Severity;
use catalogen_spec::model::{Action, Body, Kind, Source, Type};
use serde_json::Value;

use super::comparison::{Comparison, joined};
use super::matching::target;
use crate::openapi::document::Operation;
use crate::openapi::shapes::Shape;
use crate::openapi::{paging, requests};

impl<'c> Comparison<'c, '_> {
    pub(super) fn request(
        &mut self,
        request: &'c rest::Request,
        operation: &Operation<'_>,
        wanted: &requests::Request,
    ) {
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
}

/// From the end, since a path may start with a part of the base URL.
fn segments_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/').rsplit('/')
}
