//! What a `sql` action tells the database of its parameters.

use catalogen_backends::sql::{self, Query};

use crate::model::{Body, Field, Kind, Type, Types};

/// A parameter that is not plain text, which is what an undeclared one counts as.
pub(crate) struct Declaration<'a> {
    pub name: &'a str,
    pub ty: sql::Type,
    pub is_list: bool,
}

pub(crate) fn declarations<'a>(params: &'a [Field], types: &Types) -> Vec<Declaration<'a>> {
    let declare = |param: &'a Field| {
        let (ty, is_list) = sql_type(&param.ty, types);
        (is_list || ty != sql::Type::Text).then_some(Declaration { name: &param.name, ty, is_list })
    };
    params.iter().filter_map(declare).collect()
}

pub(crate) fn query(text: &str, writes: bool, params: &[Field], types: &Types) -> Query {
    let mut query = if writes { Query::write(text) } else { Query::read(text) };
    for Declaration { name, ty, is_list } in declarations(params, types) {
        query = if is_list { query.list(name, ty) } else { query.parameter(name, ty) };
    }
    query
}

/// The type of a value or of its items, and whether it is a list.
fn sql_type(ty: &Type, types: &Types) -> (sql::Type, bool) {
    let single = match &ty.kind {
        Kind::List(item) => return (sql_type(item, types).0, true),
        Kind::Named(name) => match types.get(name).map(|named| &named.body) {
            Some(Body::Newtype(inner)) => return sql_type(inner, types),
            Some(Body::Record { .. }) => sql::Type::Json,
            Some(Body::Enum(_)) | None => sql::Type::Text,
        },
        Kind::String => sql::Type::Text,
        Kind::Integer => sql::Type::Integer,
        Kind::Number | Kind::Decimal => sql::Type::Number,
        Kind::Boolean => sql::Type::Boolean,
        Kind::Date => sql::Type::Date,
        Kind::DateTime => sql::Type::DateTime,
        Kind::Any | Kind::Map(_) => sql::Type::Json,
    };
    (single, false)
}
