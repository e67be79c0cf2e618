//! Compares one item of a catalog with its operation.

use std::collections::HashSet;

use catalogen_backends::rest;
use catalogen_rules::Invalid;
use catalogen_spec::model::{Item, Kind, Type};
use catalogen_spec::{Catalog, Diagnostic, Severity};

use super::matching::{outline, target};
use crate::openapi::document::Operation;
use crate::openapi::requests;
use crate::openapi::shapes::{Shape, Shapes};

pub(super) struct Comparison<'c, 'a> {
    pub catalog: &'c Catalog,
    pub shapes: &'c Shapes<'a>,
    pub item: &'c Item,
    pub findings: &'c mut Vec<Diagnostic>,
    /// The records that were compared, since one can hold itself.
    pub seen: HashSet<(&'c str, usize)>,
}

impl<'c> Comparison<'c, '_> {
    pub(super) fn report(
        &mut self,
        severity: Severity,
        problem: String,
        remedy: impl Into<String>,
    ) {
        let invalid = Invalid::new(format!("`{}` {problem}", self.item.name), remedy);
        self.findings.push(self.item.place.finding(severity, invalid));
    }

    pub(super) fn gone(&mut self, request: &rest::Request, operations: &[Operation<'_>]) {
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

    pub(super) fn operation(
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
        self.request(request, operation, wanted);
        if let Some(answer) = answer {
            self.answer(request, answer);
        }
    }

    /// The form of `shape` that a `ty` travels as. Where there is none, that is reported.
    pub(super) fn form<'s>(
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

    pub(super) fn is_new(&mut self, ty: &'c Type, shape: &Shape) -> bool {
        let (Kind::Named(name), Shape::Record(index)) = (&ty.kind, shape) else { return true };
        self.seen.insert((name, *index))
    }
}

pub(super) fn joined(place: &str, name: &str) -> String {
    if place.is_empty() { name.to_owned() } else { format!("{place}.{name}") }
}
