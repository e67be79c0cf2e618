//! Types and their fields, wherever they are written.

use std::collections::HashSet;

use catalogen_backends::variables::{self, Piece};
use catalogen_rules::{Constraint, Invalid, Kind as Limits, Literal, name};
use indexmap::IndexMap;
use serde_json::Value;

use super::{Checker, Location};
use crate::model::{Body, Field, Kind, Named, Type};
use crate::syntax::{Details, TypeSpec};

const BUILT_IN: [(&str, Kind); 8] = [
    ("string", Kind::String),
    ("integer", Kind::Integer),
    ("number", Kind::Number),
    ("decimal", Kind::Decimal),
    ("boolean", Kind::Boolean),
    ("date", Kind::Date),
    ("datetime", Kind::DateTime),
    ("any", Kind::Any),
];

pub(super) fn built_in(name: &str) -> Option<Kind> {
    let name = if matches!(name, "date-time" | "date_time") { "datetime" } else { name };
    BUILT_IN.into_iter().find(|(known, _)| *known == name).map(|(_, kind)| kind)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Parameter,
    Field,
    /// A list's item, a map's value, or a whole result.
    Inner,
}

pub(super) fn tidy(text: &Option<String>) -> Option<String> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(String::from)
}

impl Checker<'_> {
    pub(super) fn field(
        &mut self,
        at: Location<'_>,
        name: &str,
        spec: &TypeSpec,
        usage: Usage,
        owner: &str,
    ) -> Option<Field> {
        let field = Field::new(name, self.kind(at, spec, &format!("{owner} {name}"))?);
        Some(self.refine(field, at, spec, usage))
    }

    /// Applies all that `spec` says beyond the type itself.
    pub(super) fn refine(
        &mut self,
        mut field: Field,
        at: Location<'_>,
        spec: &TypeSpec,
        usage: Usage,
    ) -> Field {
        let is_marked =
            |spec: &TypeSpec| matches!(spec, TypeSpec::Name(name) if name.ends_with('?'));
        field.is_optional |= is_marked(spec);
        if let TypeSpec::Detailed(details) = spec {
            self.constrain(at, &mut field.ty, details);
            field.is_optional = details
                .optional
                .unwrap_or(field.is_optional || details.base.as_ref().is_some_and(is_marked));
            field.description = tidy(&details.description).or(field.description);
            field.from.clone_from(&details.from);
            match usage {
                Usage::Parameter => self.parameter_details(&mut field, at, details),
                Usage::Field => self.misplaced(
                    at,
                    &["default", "examples", "strict", "header"],
                    "applies only to a parameter itself",
                ),
                Usage::Inner => self.misplaced(
                    at,
                    &["default", "examples", "strict", "header", "from"],
                    "applies only to a parameter or a field",
                ),
            }
        }
        if usage == Usage::Inner && field.is_optional {
            self.error(
                at,
                "only a parameter or a field can be optional",
                "for a list, write `{ type: [string], optional: true }`",
            );
        }
        field
    }

    fn parameter_details(&mut self, field: &mut Field, at: Location<'_>, details: &Details) {
        field.is_strict = details.strict == Some(true);
        field.header.clone_from(&details.header);
        if let Some(header) = &details.header {
            self.rule(at.get("header"), name::check_header(header));
        }
        if let Some(from) = &details.from {
            let claim = from.strip_prefix("caller.").filter(|claim| !claim.is_empty());
            let claim = self.rule(
                at.get("from"),
                claim.ok_or_else(|| {
                    Invalid::new(
                        "a parameter can come only from the caller",
                        "name a claim, as in `from: caller.sub`",
                    )
                }),
            );
            field.from = claim.map(String::from);
            self.misplaced(at, &["default", "examples", "header"], "does not go with `from`");
            field.default = None;
            return;
        }
        if details.default.is_some() {
            self.no_variable(at.get("default"));
            field.default = self.allowed(at.get("default"), field);
        }
        if details.examples.is_some() {
            field.examples = Some(
                at.get("examples")
                    .items()
                    .filter_map(|example| self.allowed(example, field))
                    .collect(),
            );
        }
    }

    /// A default is advertised to every client, so it cannot come from the environment.
    fn no_variable(&mut self, at: Location<'_>) {
        let pieces = at.node.text().and_then(|text| variables::pieces(text).ok());
        if pieces.iter().flatten().any(|piece| matches!(piece, Piece::Variable(..))) {
            self.error(
                at,
                "variables are not read in a default, which every client sees",
                "put it in the source's URL or in `headers`",
            );
        }
        at.items().for_each(|item| self.no_variable(item));
        at.entries().for_each(|(_, member)| self.no_variable(member));
    }

    pub(super) fn record(
        &mut self,
        at: Location<'_>,
        fields: &IndexMap<String, TypeSpec>,
        owner: &str,
    ) -> Body {
        if fields.is_empty() {
            self.absent(at, "a record needs fields", "add some, or use the type `any`");
        }
        let fields = fields
            .iter()
            .filter_map(|(name, spec)| self.field(at.get(name), name, spec, Usage::Field, owner));
        Body::Record { fields: fields.collect(), is_closed: true }
    }

    pub(super) fn choices(&mut self, at: Location<'_>, choices: &[String]) -> Body {
        if choices.is_empty() {
            self.error(at, "an enum needs values", "list them, as in `enum: [open, closed]`");
        }
        let mut seen = HashSet::new();
        for (index, choice) in
            choices.iter().enumerate().filter(|(_, choice)| !seen.insert(*choice))
        {
            self.error(at.item(index), format!("`{choice}` is listed twice"), "remove one");
        }
        Body::Enum(choices.to_vec())
    }

    /// Gives a type that is written in place a name, made from `hint`.
    pub(super) fn hoist(&mut self, hint: &str, body: Body) -> Kind {
        let name = self.rust_names.upper_camel(hint);
        self.types.insert(name.clone(), Named { description: None, body });
        Kind::Named(name)
    }

    pub(super) fn kind(&mut self, at: Location<'_>, spec: &TypeSpec, hint: &str) -> Option<Kind> {
        let details = match spec {
            TypeSpec::Name(name) => {
                return self.kind_named(at, name.strip_suffix('?').unwrap_or(name));
            }
            TypeSpec::List(items) => {
                let [item] = &items[..] else {
                    self.error(
                        at,
                        "a list has one type of item",
                        "write `[string]`, or `{ enum: [a, b] }` for a choice",
                    );
                    return None;
                };
                return Some(Kind::List(
                    self.inner(at.item(0), item, &format!("{hint} item"))?.into(),
                ));
            }
            TypeSpec::Detailed(details) => details,
        };
        let keys = [
            ("type", details.base.is_some() && details.choices.is_none()),
            ("enum", details.choices.is_some()),
            ("fields", details.fields.is_some()),
            ("map", details.map.is_some()),
            ("one_of", details.one_of.is_some()),
        ];
        let key = self.exactly_one(at, "this type", &keys)?;
        let body = match (key, &details.base) {
            ("type", Some(TypeSpec::Detailed(_))) => {
                self.error(
                    at.get(key),
                    "`type` takes a name or a list",
                    "move these keys up beside it",
                );
                return None;
            }
            ("type", base) => return self.kind(at.get(key), base.as_ref()?, hint),
            ("map", _) => {
                return Some(Kind::Map(
                    self.inner(at.get(key), details.map.as_ref()?, &format!("{hint} value"))?
                        .into(),
                ));
            }
            ("one_of", _) => return self.union(at.get(key), details.one_of.as_ref()?, hint),
            ("fields", _) => self.record(at.get(key), details.fields.as_ref()?, hint),
            (_, Some(TypeSpec::Name(base))) if base.starts_with("integer") => {
                let number = |choice: &String| {
                    choice.parse::<i64>().map_err(|_| {
                        Invalid::new(
                            format!("`{choice}` is not an integer"),
                            "remove it, or `type: integer`",
                        )
                    })
                };
                let numbers = self.rule(
                    at.get(key),
                    details.choices.iter().flatten().map(number).collect::<Result<Value, _>>(),
                )?;
                Body::Newtype(Type {
                    kind: Kind::Integer,
                    constraints: [("enum".to_owned(), numbers)].into_iter().collect(),
                })
            }
            (_, Some(base)) if !matches!(base, TypeSpec::Name(base) if base.starts_with("string")) =>
            {
                self.error(
                    at.get("type"),
                    "an enum is of strings or integers",
                    "for several choices, write `type: [{ enum: […] }]`",
                );
                return None;
            }
            _ => self.choices(at.get(key), details.choices.as_ref()?),
        };
        Some(self.hoist(hint, body))
    }

    fn kind_named(&mut self, at: Location<'_>, name: &str) -> Option<Kind> {
        let known = built_in(name).or_else(|| self.type_names.get(name).cloned().map(Kind::Named));
        if known.is_none() {
            let usual = [
                ("int", "integer"),
                ("float", "number"),
                ("double", "number"),
                ("text", "string"),
                ("money", "decimal"),
                ("timestamp", "datetime"),
                ("array", "[string]"),
                ("list", "[string]"),
                ("object", "any"),
            ];
            let advice = match usual.iter().find(|(elsewhere, _)| *elsewhere == name) {
                Some((_, here)) => format!("did you mean `{here}`?"),
                None => name::suggest(
                    name,
                    BUILT_IN
                        .iter()
                        .map(|(name, _)| *name)
                        .chain(self.type_names.keys().map(String::as_str)),
                ),
            };
            self.error(at, format!("unknown type `{name}`"), advice);
        }
        known
    }

    /// A list's item or a map's value. Rust has nowhere to put its constraints but a type of its own.
    pub(super) fn inner(&mut self, at: Location<'_>, spec: &TypeSpec, hint: &str) -> Option<Type> {
        let ty = self.field(at, "", spec, Usage::Inner, hint)?.ty;
        Some(if ty.constraints.is_empty() {
            ty
        } else {
            self.hoist(hint, Body::Newtype(ty)).into()
        })
    }

    fn constrain(&mut self, at: Location<'_>, ty: &mut Type, details: &Details) {
        let actual = match ty.kind {
            Kind::String | Kind::Decimal | Kind::Date | Kind::DateTime => Some(Limits::Text),
            Kind::Integer | Kind::Number => Some(Limits::Number),
            Kind::List(_) => Some(Limits::List),
            _ => None,
        };
        let parse = |keyword: &str, value: &Value| Constraint::parse(keyword, Literal::of(value));
        let given = Constraint::OPTIONS
            .into_iter()
            .zip(details.constraints())
            .filter_map(|(names, value)| Some((names, value?)));
        let mut added = Vec::new();
        for ((option, keyword), value) in given {
            let Some(constraint) =
                parse(keyword, &value).and_then(|parsed| self.rule(at.get(option), parsed))
            else {
                continue;
            };
            if actual == Some(constraint.kind())
                && (option != "format" || matches!(ty.kind, Kind::String))
            {
                ty.constraints.insert(keyword.to_owned(), value);
                added.push((option, constraint));
            } else if matches!(ty.kind, Kind::Decimal | Kind::Date | Kind::DateTime) {
                self.error(
                    at.get(option).key(),
                    format!("`{option}` cannot limit a decimal or a date, which travel as text"),
                    "use `pattern`",
                );
            } else {
                self.reject(at.get(option).key(), constraint.kind().misapplied(option, actual));
            }
        }
        let all: Vec<_> = ty
            .constraints
            .iter()
            .filter_map(|(keyword, value)| parse(keyword, value)?.ok())
            .collect();
        let contradiction = |(option, own): &(&'static str, Constraint)| {
            Some((
                *option,
                all.iter()
                    .find_map(|other| other.contradicts(own).or_else(|| own.contradicts(other)))?,
            ))
        };
        if let Some((option, problem)) = added.iter().rev().find_map(contradiction) {
            self.reject(at.get(option), problem);
            // Any default would break one of the two.
            ty.constraints.clear();
        }
    }
}
