//! Compares what an item reads with what the service answers.

use catalogen_backends::rest;
use catalogen_rules::name;
use catalogen_spec::Severity;
use catalogen_spec::model::{Kind, Type};

use super::comparison::{Comparison, joined};
use crate::openapi::shapes::Shape;

impl<'c> Comparison<'c, '_> {
    pub(super) fn answer(&mut self, request: &rest::Request, answer: &Shape) {
        let pages =
            request.pages.iter().flat_map(|pages| [&pages.cursor, &pages.next, &pages.more]);
        for path in pages.flatten() {
            if let Err(advice) = self.at(answer, path) {
                let problem =
                    format!("turns its pages by `{path}`, which the answer does not have");
                self.report(Severity::Error, problem, advice);
            }
        }
        if let Some(returns) = &self.item.returns {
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
