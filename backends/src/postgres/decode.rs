//! PostgreSQL's binary values as JSON.

use std::error::Error;
use std::fmt::Write as _;

use catalogen_rules::raw::quote;
use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use postgres_protocol::types as wire;
use tokio_postgres::fallible_iterator::FallibleIterator;
use tokio_postgres::types::{FromSql, Kind, Type};

use crate::Decimal;
use crate::sql::driver::rows;

type Failure = Box<dyn Error + Sync + Send>;

const EPOCH: DateTime = date(2000, 1, 1).at(0, 0, 0, 0);

pub(super) struct Undecoded<'a>(pub Option<&'a [u8]>);

impl<'a> FromSql<'a> for Undecoded<'a> {
    fn from_sql(_: &Type, bytes: &'a [u8]) -> Result<Self, Failure> {
        Ok(Self(Some(bytes)))
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Self(None))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// The catalog's types that can hold a value of `ty`: none if it cannot be decoded.
pub(super) fn fits(ty: &Type) -> Option<&'static [&'static str]> {
    Some(match (ty.kind(), ty.name()) {
        (Kind::Domain(base), _) => return fits(base),
        (Kind::Array(member), _) if fits(member) != Some(&[]) => &["list"],
        (_, "json" | "jsonb") => return None,
        (_, "bool") => &["boolean"],
        (_, "int2" | "int4" | "int8" | "oid" | "numeric") => &["integer", "number", "decimal"],
        (_, "money") => &["decimal", "number"],
        (_, "float4" | "float8") => &["number", "decimal"],
        (_, "date") => &["date", "string"],
        (_, "timestamp" | "timestamptz") => &["datetime", "string"],
        (Kind::Enum(_), _) | (_, "uuid" | "bytea" | "time" | "interval" | "inet" | "cidr") => {
            &["string"]
        }
        _ if <&str>::accepts(ty) => &["string", "decimal", "date", "datetime", "list", "object"],
        _ => &[],
    })
}

pub(super) fn holds_money(ty: &Type) -> bool {
    match ty.kind() {
        Kind::Domain(inner) | Kind::Array(inner) => holds_money(inner),
        _ => *ty == Type::MONEY,
    }
}

/// `money` is a count of the smallest unit, and has `money_places` digits after its point.
pub(super) fn json(
    ty: &Type,
    bytes: Option<&[u8]>,
    money_places: u32,
) -> Result<String, rows::Undecodable> {
    let Some(bytes) = bytes else { return Ok("null".to_owned()) };
    decode(ty, bytes, money_places).map_err(|_| rows::Undecodable::OfType(ty.name().to_owned()))
}

fn decode(ty: &Type, bytes: &[u8], money_places: u32) -> Result<String, Failure> {
    let moment = |bytes| {
        Ok::<_, Failure>(
            EPOCH.checked_add(SignedDuration::from_micros(wire::timestamp_from_sql(bytes)?))?,
        )
    };
    Ok(match (ty.kind(), ty.name()) {
        (Kind::Domain(base), _) => decode(base, bytes, money_places)?,
        (Kind::Array(member), _) => array(member, bytes, money_places)?,
        (_, "bool") => wire::bool_from_sql(bytes)?.to_string(),
        (_, "int2") => wire::int2_from_sql(bytes)?.to_string(),
        (_, "int4") => wire::int4_from_sql(bytes)?.to_string(),
        (_, "int8") => wire::int8_from_sql(bytes)?.to_string(),
        (_, "oid") => wire::oid_from_sql(bytes)?.to_string(),
        (_, "float4") => rows::short_float(wire::float4_from_sql(bytes)?)?,
        (_, "float8") => rows::float(wire::float8_from_sql(bytes)?)?,
        (_, "numeric") => numeric(bytes).ok_or("not a finite number")?,
        (_, "money") => Decimal::new(wire::int8_from_sql(bytes)?, money_places).to_string(),
        (_, "interval") => quote(&interval(bytes).ok_or("not an interval")?),
        (_, "inet" | "cidr") => {
            let network = wire::inet_from_sql(bytes)?;
            let is_host = network.netmask() == if network.addr().is_ipv4() { 32 } else { 128 };
            quote(&match is_host && *ty == Type::INET {
                true => network.addr().to_string(),
                false => format!("{}/{}", network.addr(), network.netmask()),
            })
        }
        (_, "json") => str::from_utf8(bytes)?.trim().to_owned(),
        (_, "jsonb") => str::from_utf8(bytes.get(1..).ok_or("no version")?)?.to_owned(),
        (_, "bytea") => rows::bytes(bytes),
        (_, "uuid") => {
            let hex = format!("{:032x}", u128::from_be_bytes(wire::uuid_from_sql(bytes)?));
            quote(&[0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"))
        }
        (_, "date") => quote(
            &EPOCH
                .date()
                .checked_add(SignedDuration::from_hours(
                    24 * i64::from(wire::date_from_sql(bytes)?),
                ))?
                .to_string(),
        ),
        (_, "time") => quote(
            &Time::MIN
                .checked_add(SignedDuration::from_micros(wire::time_from_sql(bytes)?))?
                .to_string(),
        ),
        (_, "timestamp") => quote(&moment(bytes)?.to_string()),
        (_, "timestamptz") => quote(&format!("{}Z", moment(bytes)?)),
        (Kind::Enum(_), _) => rows::text(bytes)?,
        _ if <&str>::accepts(ty) => quote(<&str>::from_sql(ty, bytes)?),
        _ => return Err("unknown type".into()),
    })
}

fn array(member: &Type, bytes: &[u8], money_places: u32) -> Result<String, Failure> {
    let array = wire::array_from_sql(bytes)?;
    let mut values: Vec<String> = array
        .values()
        .map(|value| {
            value.map_or(Ok("null".to_owned()), |bytes| decode(member, bytes, money_places))
        })
        .collect()?;
    let lengths: Vec<usize> =
        array.dimensions().map(|dimension| Ok(usize::try_from(dimension.len)?.max(1))).collect()?;
    for length in lengths.into_iter().rev() {
        values = values.chunks(length).map(|row| format!("[{}]", row.join(","))).collect();
    }
    Ok(values.pop().unwrap_or_else(|| "[]".to_owned()))
}

/// As in ISO 8601, and as PostgreSQL reads it back. Months, days and time each have their own sign.
fn interval(bytes: &[u8]) -> Option<String> {
    let (micros, rest) = bytes.split_first_chunk()?;
    let (days, months) = rest.split_first_chunk()?;
    let micros = i64::from_be_bytes(*micros);
    let days = i32::from_be_bytes(*days);
    let months = i32::from_be_bytes(months.try_into().ok()?);
    let part =
        |count: i64, unit: &str| if count == 0 { String::new() } else { format!("{count}{unit}") };
    let date =
        [part((months / 12).into(), "Y"), part((months % 12).into(), "M"), part(days.into(), "D")]
            .concat();
    let minutes = micros / 60_000_000;
    let mut time = part(minutes / 60, "H") + &part(minutes % 60, "M");
    if micros % 60_000_000 != 0 || (date.is_empty() && time.is_empty()) {
        let seconds = Decimal::new(micros % 60_000_000, 6).to_string();
        time += &format!("{}S", seconds.trim_end_matches('0').trim_end_matches('.'));
    }
    Some(if time.is_empty() { format!("P{date}") } else { format!("P{date}T{time}") })
}

/// A count, the power of 10,000 of the first digit, a sign, the scale, and then digits in base 10,000.
fn numeric(bytes: &[u8]) -> Option<String> {
    let words: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
    let (&[_, weight, sign, scale], digits) = words.split_first_chunk()?;
    let mut text =
        [(0, ""), (0x4000, "-")].into_iter().find(|(code, _)| *code == sign)?.1.to_owned();
    let weight = i32::from(weight as i16);
    let digit = |power: i32| {
        usize::try_from(weight - power)
            .ok()
            .and_then(|index| digits.get(index))
            .copied()
            .unwrap_or(0)
    };
    write!(text, "{}", digit(weight.max(0))).ok()?;
    (0..weight).rev().try_for_each(|power| write!(text, "{:04}", digit(power))).ok()?;
    if scale > 0 {
        let end = text.len() + 1 + usize::from(scale);
        text.push('.');
        (1..=i32::from(scale.div_ceil(4)))
            .try_for_each(|place| write!(text, "{:04}", digit(-place)))
            .ok()?;
        text.truncate(end);
    }
    Some(text)
}
