//! Prepares a statement, and settles its parameters' types.
//!
//! The database infers first, since only it knows that a string is an enum or a UUID, and that a
//! function wants a 32-bit integer. The declared types fill in where it fails or has to guess.

use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Error, Statement as Prepared};

use crate::sql::{self, Placeholder, Statement};

/// Must run in a transaction that has the savepoint `preparing`.
pub(super) async fn prepare(client: &Client, statement: &Statement) -> Result<Prepared, Error> {
    let sql = &statement.text;
    let declared: Vec<_> = statement.placeholders.iter().map(declared_type).collect();
    let mut given = vec![Type::UNKNOWN; declared.len()];
    let inferred = loop {
        match attempt(client, sql, &given).await {
            Ok(prepared) => break prepared,
            Err(error) if !declare_more(&mut given, &declared, &error) => return Err(error),
            Err(_) => {}
        }
    };
    // With nothing to go by it takes text, and would put 10 before 9.
    let mut has_guess = false;
    for (index, ty) in inferred.params().iter().enumerate() {
        let is_plain =
            matches!(declared.get(index), Some(&(Type::INT8 | Type::NUMERIC | Type::BOOL)));
        if *ty == Type::TEXT && is_plain {
            given[index] = declared[index].clone();
            has_guess = true;
        }
    }
    if !has_guess {
        return Ok(inferred);
    }
    Ok(attempt(client, sql, &given).await.unwrap_or(inferred))
}

async fn attempt(client: &Client, sql: &str, types: &[Type]) -> Result<Prepared, Error> {
    let prepared = client.prepare_typed(sql, types).await;
    if prepared.as_ref().is_err_and(|error| error.as_db_error().is_some()) {
        client.batch_execute("rollback to preparing").await?;
    }
    prepared
}

/// Gives the declared types that could cure `error`, and says whether any was new.
fn declare_more(given: &mut [Type], declared: &[Type], error: &Error) -> bool {
    let Some(error) = error.as_db_error() else { return false };
    let blamed = match *error.code() {
        // The number is only in the message, and reads the same in every language.
        SqlState::INDETERMINATE_DATATYPE | SqlState::AMBIGUOUS_PARAMETER => {
            let digits = error.message().split('$').nth(1).unwrap_or_default();
            digits.split(|c: char| !c.is_ascii_digit()).next().and_then(|n| n.parse::<usize>().ok())
        }
        SqlState::AMBIGUOUS_FUNCTION
        | SqlState::UNDEFINED_FUNCTION
        | SqlState::DATATYPE_MISMATCH
        | SqlState::CANNOT_COERCE => None,
        _ => return false,
    };
    // Text goes last, since it would keep a string from being read as an enum.
    let candidates: [&dyn Fn(usize) -> bool; 3] =
        [&|index| blamed == Some(index + 1), &|index| declared[index] != Type::TEXT, &|_| true];
    candidates.iter().any(|is_chosen| {
        let mut is_new = false;
        for (index, ty) in given.iter_mut().enumerate() {
            if *ty == Type::UNKNOWN && is_chosen(index) {
                *ty = declared[index].clone();
                is_new = true;
            }
        }
        is_new
    })
}

fn declared_type(placeholder: &Placeholder) -> Type {
    match *placeholder {
        Placeholder::NullTest(_) => Type::TEXT,
        Placeholder::Offset => Type::INT8,
        Placeholder::Value(_, ty) => single_and_array(ty).0,
        Placeholder::List(_, ty) | Placeholder::Member(_, ty) | Placeholder::Members(_, ty) => {
            single_and_array(ty).1
        }
    }
}

fn single_and_array(ty: sql::Type) -> (Type, Type) {
    match ty {
        sql::Type::Text => (Type::TEXT, Type::TEXT_ARRAY),
        sql::Type::Integer => (Type::INT8, Type::INT8_ARRAY),
        sql::Type::Number => (Type::NUMERIC, Type::NUMERIC_ARRAY),
        sql::Type::Boolean => (Type::BOOL, Type::BOOL_ARRAY),
        sql::Type::Date => (Type::DATE, Type::DATE_ARRAY),
        sql::Type::DateTime => (Type::TIMESTAMPTZ, Type::TIMESTAMPTZ_ARRAY),
        sql::Type::Json => (Type::JSONB, Type::JSONB_ARRAY),
    }
}
