//! Compares the columns that a database reports with `returns`.

use catalogen_backends::sql::Column;
use catalogen_rules::{Invalid, name};

use crate::check::{Checker, Location};
use crate::model::{Body, Dialect, Field, Kind, Type};

impl Checker<'_> {
    pub(super) fn columns_fit(
        &mut self,
        at: Location<'_>,
        columns: &[Column],
        returns: &Type,
        dialect: &Dialect,
    ) {
        let row = if let Kind::List(item) = &returns.kind { item } else { returns };
        let record = if let Kind::Named(name) = &row.kind {
            self.types.get(name).map(|named| &named.body)
        } else {
            None
        };
        let names = || columns.iter().map(|column| column.name.as_str());
        let mut problems = Vec::new();
        match (record, &row.kind, columns) {
            (_, _, []) => problems.push(Invalid::new(
                "this statement gives no rows",
                "add `returning …`, or remove `returns`",
            )),
            (Some(Body::Record { fields, .. }), ..) => {
                for field in fields {
                    let path = field.from.as_ref().unwrap_or(&field.name);
                    let whole = columns.iter().find(|column| column.name == *path);
                    match whole {
                        Some(column) => problems.extend(self.misfit(column, &field.ty, dialect)),
                        None if names().any(|name| path.split('.').next() == Some(name)) => {}
                        // One type can serve several queries, each with some of its optional fields.
                        None if field.is_optional && !is_misspelt(path, fields, columns) => {}
                        None => problems.push(Invalid::new(
                            format!(
                                "`returns` has `{}`, and the query has no column `{path}`",
                                field.name
                            ),
                            format!("select it, or rename one of {}", name::list(names())),
                        )),
                    }
                }
            }
            (_, Kind::Any | Kind::Map(_), _) => problems.extend(
                columns.iter().filter_map(|column| self.misfit(column, &Kind::Any.into(), dialect)),
            ),
            (_, _, [only]) => problems.extend(self.misfit(only, row, dialect)),
            _ => problems.push(Invalid::new(
                format!("`returns` is a plain value, and the query has {} columns", columns.len()),
                "select one, or return a record",
            )),
        }
        problems.into_iter().for_each(|problem| self.reject(at, problem));
    }

    fn misfit(&self, column: &Column, ty: &Type, dialect: &Dialect) -> Option<Invalid> {
        let Column { name, type_name, fits } = column;
        let declared = match &ty.kind {
            Kind::Named(named) => match &self.types.get(named)?.body {
                Body::Newtype(inner) => return self.misfit(column, inner, dialect),
                Body::Union(_) => "any".to_owned(),
                Body::Enum(_) => "string".to_owned(),
                Body::Record { .. } => "object".to_owned(),
            },
            Kind::List(_) => "list".to_owned(),
            Kind::Map(_) => "object".to_owned(),
            scalar => format!("{scalar:?}").to_lowercase(),
        };
        match (*fits)? {
            [] => Some(Invalid::new(
                format!("the column `{name}` is a `{type_name}`, which cannot be decoded"),
                format!("cast it, as in `{}`", (dialect.as_text)(name)),
            )),
            fits if declared == "any" || fits.contains(&declared.as_str()) => None,
            [first, ..] => Some(Invalid::new(
                format!("the column `{name}` is `{type_name}`, and `returns` says {declared}"),
                format!("declare it as {first}, or cast it"),
            )),
        }
    }
}

/// Whether a column that no field reads has nearly the name `path`.
fn is_misspelt(path: &str, fields: &[Field], columns: &[Column]) -> bool {
    let is_read =
        |name: &str| fields.iter().any(|field| field.from.as_ref().unwrap_or(&field.name) == name);
    let unread = columns.iter().map(|column| column.name.as_str()).filter(|name| !is_read(name));
    name::nearest(path, unread).is_some()
}
