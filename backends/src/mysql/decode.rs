//! MySQL's values as JSON.

use catalogen_rules::raw::quote;
use mysql_async::consts::ColumnType::{self, *};
use mysql_async::{Column, Value};

use crate::sql;
use crate::sql::driver::rows::{self, Undecodable};

/// The character set of what is no text.
const BINARY: u16 = 63;

fn is_date(ty: ColumnType) -> bool {
    matches!(ty, MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE)
}

pub(super) fn describe(column: &Column) -> sql::Column {
    let (type_name, fits): (_, Option<&[_]>) = match column.column_type() {
        MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG
        | MYSQL_TYPE_LONGLONG | MYSQL_TYPE_YEAR | MYSQL_TYPE_BIT => {
            ("integer", Some(&["integer", "number", "decimal", "boolean"]))
        }
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => {
            ("decimal", Some(&["decimal", "integer", "number"]))
        }
        MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => ("double", Some(&["number", "decimal"])),
        ty if is_date(ty) => ("date", Some(&["date", "string"])),
        MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP => ("datetime", Some(&["datetime", "string"])),
        MYSQL_TYPE_TIME => ("time", Some(&["string"])),
        MYSQL_TYPE_GEOMETRY => ("geometry", Some(&[])),
        // An expression with a parameter in it has no type until it runs.
        _ if column.org_name_ref().is_empty() => ("expression", None),
        MYSQL_TYPE_JSON => ("json", None),
        _ => ("text", Some(&["string", "decimal", "date", "datetime", "list", "object"])),
    };
    sql::Column { name: column.name_str().into_owned(), type_name: type_name.to_owned(), fits }
}

pub(super) fn json(column: &Column, value: &Value) -> Result<String, Undecodable> {
    let ty = column.column_type();
    Ok(match *value {
        // Old schemas have `0000-00-00` for "no date".
        Value::NULL | Value::Date(0, 0, 0, ..) => "null".to_owned(),
        Value::Int(integer) => integer.to_string(),
        Value::UInt(integer) => integer.to_string(),
        Value::Float(number) => rows::short_float(number)?,
        Value::Double(number) => rows::float(number)?,
        Value::Date(year, month, day, ..) if is_date(ty) => {
            format!(r#""{year:04}-{month:02}-{day:02}""#)
        }
        Value::Date(year, month, day, hours, minutes, seconds, micros) => {
            let time = clock(hours.into(), minutes, seconds, micros);
            quote(&format!("{year:04}-{month:02}-{day:02}T{time}"))
        }
        Value::Time(is_negative, days, hours, minutes, seconds, micros) => {
            let time = clock(days * 24 + u32::from(hours), minutes, seconds, micros);
            quote(&if is_negative { format!("-{time}") } else { time })
        }
        Value::Bytes(ref bytes) => return of_bytes(column, bytes),
    })
}

fn of_bytes(column: &Column, bytes: &[u8]) -> Result<String, Undecodable> {
    let text = || str::from_utf8(bytes).map_err(|_| Undecodable::NotUtf8);
    match column.column_type() {
        MYSQL_TYPE_JSON => Ok(text()?.to_owned()),
        // `zerofill` puts zeros in front, which JSON does not allow.
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => {
            let digits = text()?.trim_start_matches('0');
            let has_no_whole = digits.is_empty() || digits.starts_with('.');
            Ok(if has_no_whole { format!("0{digits}") } else { digits.to_owned() })
        }
        MYSQL_TYPE_BIT => {
            Ok(bytes.iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte)).to_string())
        }
        MYSQL_TYPE_GEOMETRY => Err(Undecodable::OfType("geometry".to_owned())),
        _ if column.character_set() == BINARY => Ok(rows::bytes(bytes)),
        _ => rows::text(bytes),
    }
}

fn clock(hours: u32, minutes: u8, seconds: u8, micros: u32) -> String {
    let fraction = format!(".{micros:06}");
    format!(
        "{hours:02}:{minutes:02}:{seconds:02}{}",
        fraction.trim_end_matches('0').trim_end_matches('.')
    )
}
