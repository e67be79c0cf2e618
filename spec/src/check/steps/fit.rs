//! Whether a value of one type can be given where another is wanted.

use std::collections::HashSet;

use catalogen_rules::Invalid;

use crate::model::{Body, Field, Kind, Type, Types};

pub(super) struct Fit<'a> {
    types: &'a Types,
    /// A result drops the fields that it does not declare, and a tool refuses them.
    drops_fields: bool,
    /// The pairs of records that were met, since a record can hold itself.
    seen: HashSet<(&'a str, &'a str)>,
}

pub(super) fn body<'a>(ty: &Type, types: &'a Types) -> Option<&'a Body> {
    let Kind::Named(name) = &ty.kind else { return None };
    Some(&types.get(name)?.body)
}

/// Such as "a list" and "an integer".
pub(super) fn describe(ty: &Type, types: &Types) -> &'static str {
    let ty = ty.plain(types);
    match (&ty.kind, body(ty, types)) {
        (Kind::String, _) => "a string",
        (Kind::Integer, _) => "an integer",
        (Kind::Number, _) => "a number",
        (Kind::Decimal, _) => "a decimal",
        (Kind::Boolean, _) => "a boolean",
        (Kind::Date, _) => "a date",
        (Kind::DateTime, _) => "a datetime",
        (Kind::Any, _) => "anything",
        (Kind::List(_), _) => "a list",
        (Kind::Map(_), _) => "a map",
        (Kind::Named(_), Some(Body::Enum(_))) => "an enum",
        (Kind::Named(_), Some(Body::Union(_))) => "one of several types",
        (Kind::Named(_), _) => "a record",
    }
}

impl<'a> Fit<'a> {
    pub fn as_argument(types: &'a Types) -> Self {
        Self { types, drops_fields: false, seen: HashSet::new() }
    }

    pub fn as_result(types: &'a Types) -> Self {
        Self { drops_fields: true, ..Self::as_argument(types) }
    }

    /// What only the value can show, such as whether a string is a date, is left to the call.
    pub fn check(&mut self, given: &'a Type, wanted: &'a Type) -> Result<(), Invalid> {
        let types = self.types;
        let given = given.plain(types);
        let wanted = wanted.plain(types);
        let is_text = |ty: &Type| {
            matches!(ty.kind, Kind::String | Kind::Decimal | Kind::Date | Kind::DateTime)
                || matches!(body(ty, types), Some(Body::Enum(_)))
        };
        let fits = match (&given.kind, &wanted.kind) {
            (Kind::Any, _) | (_, Kind::Any) | (Kind::Integer, Kind::Number) => true,
            (Kind::List(given), Kind::List(wanted)) | (Kind::Map(given), Kind::Map(wanted)) => {
                return self.check(given, wanted);
            }
            (Kind::Named(own), Kind::Named(other))
                if own == other || !self.seen.insert((own, other)) =>
            {
                true
            }
            _ => match (body(given, types), body(wanted, types)) {
                (Some(Body::Record { fields: own, .. }), Some(Body::Record { fields, .. })) => {
                    return self.records(own, fields);
                }
                (Some(Body::Enum(own)), Some(Body::Enum(choices))) => {
                    let Some(other) = own.iter().find(|choice| !choices.contains(choice)) else {
                        return Ok(());
                    };
                    return Err(Invalid::new(format!("it can be `{other}`"), "list that in both"));
                }
                (Some(Body::Union(forms)), _) => {
                    return forms.iter().try_for_each(|form| self.check(form, wanted));
                }
                (_, Some(Body::Union(forms))) => {
                    forms.iter().any(|form| self.check(given, form).is_ok())
                }
                _ if matches!(given.kind, Kind::String) => is_text(wanted),
                _ if matches!(wanted.kind, Kind::String) => is_text(given),
                _ => describe(given, types) == describe(wanted, types),
            },
        };
        if fits {
            return Ok(());
        }
        let problem = format!("it is {}, not {}", describe(given, types), describe(wanted, types));
        Err(Invalid::new(problem, "declare the same type in both places"))
    }

    fn records(&mut self, given: &'a [Field], wanted: &'a [Field]) -> Result<(), Invalid> {
        for field in wanted {
            let name = &field.name;
            match given.iter().find(|own| own.name == *name) {
                Some(own) => self
                    .check(&own.ty, &field.ty)
                    .map_err(|error| error.within(format_args!("`{name}`")))?,
                None if field.is_optional => {}
                None => {
                    return Err(Invalid::new(
                        format!("it has no `{name}`"),
                        "declare that in both",
                    ));
                }
            }
        }
        let is_wanted = |own: &&Field| wanted.iter().any(|field| field.name == own.name);
        match given.iter().find(|own| !is_wanted(own)) {
            Some(Field { name, .. }) if !self.drops_fields => Err(Invalid::new(
                format!("it also has `{name}`"),
                "give the fields one by one, as in `{ id: \"{step.id}\" }`",
            )),
            Some(_) if !given.iter().any(|own| is_wanted(&own)) => Err(Invalid::new(
                "they have no field in common",
                "declare the same type in both places",
            )),
            _ => Ok(()),
        }
    }
}
