//! Reads one value as the declared type, exactly or not at all.

use std::borrow::Cow;

use catalogen_rules::{Number, Subject, raw};

use super::{Origin, Scalar};
use crate::float;

pub(super) enum Read<'j> {
    Text(Cow<'j, str>),
    Number(Number, Cow<'j, str>),
    Boolean(bool),
}

impl Read<'_> {
    pub fn subject(&self) -> Option<Subject<'_>> {
        match self {
            Self::Text(text) => Some(Subject::Text(text)),
            Self::Number(number, _) => Some(Subject::Number(*number)),
            Self::Boolean(_) => None,
        }
    }

    pub fn write(&self, out: &mut String) {
        match self {
            Self::Text(text) => raw::push_quoted(out, text),
            Self::Number(_, json) => out.push_str(json),
            Self::Boolean(boolean) => out.push_str(if *boolean { "true" } else { "false" }),
        }
    }
}

impl Scalar<'_> {
    pub(super) fn read<'j>(&self, json: &'j str, origin: Origin<'_>) -> Option<Read<'j>> {
        let number = || Number::parse(json);
        let text = || raw::text(json);
        Some(match self {
            Self::Text => Read::Text(origin.redacted(text()?)),
            Self::Date => Read::Text(text()?),
            Self::Choice(choices) => {
                Read::Text(text().filter(|text| choices.contains(&raw::quote(text)))?)
            }
            Self::Decimal => {
                let is_sqlite = matches!(origin, Origin::Sqlite);
                let text =
                    text().or_else(|| is_sqlite.then(|| rounded_float(json))?.map(Cow::from));
                Read::Text(plain_decimal(text.as_deref().unwrap_or(json))?.into())
            }
            Self::DateTime => Read::Text(with_colon_in_zone(with_zone(&text()?)).into()),
            Self::Integer
                if let Ok(whole) = json.parse::<i64>()
                    && json != "-0" =>
            {
                Read::Number(Number::Whole(whole.into()), json.into())
            }
            Self::Integer => {
                let Number::Whole(whole) = number()? else { return None };
                Read::Number(Number::Whole(whole), i64::try_from(whole).ok()?.to_string().into())
            }
            Self::Number => Read::Number(
                number()?,
                serde_json::Number::from_f64(json.parse().ok()?)?.to_string().into(),
            ),
            Self::Boolean => Read::Boolean(match (json, origin.is_database()) {
                ("true", _) | ("1", true) => true,
                ("false", _) | ("0", true) => false,
                _ => return None,
            }),
        })
    }

    pub(super) fn noun(&self) -> String {
        match self {
            Self::Text => "a string",
            Self::Choice(choices) => {
                return format!(
                    "one of {}",
                    catalogen_rules::name::list(
                        choices.iter().filter_map(|choice| raw::text(choice))
                    )
                );
            }
            Self::Integer => "a 64-bit integer",
            Self::Number => "a number",
            Self::Decimal => "a decimal",
            Self::Boolean => "true or false",
            Self::Date => "a date",
            Self::DateTime => "a date and time",
        }
        .to_owned()
    }
}

/// Databases and services write `2030-01-31 09:30:00`, and mean UTC where they name no zone.
fn with_zone(moment: &str) -> String {
    let moment = moment.replacen(' ', "T", 1);
    let has_zone =
        moment.split_once('T').is_none_or(|(_, time)| time.contains(['Z', 'z', '+', '-']));
    if has_zone { moment } else { moment + "Z" }
}

/// Many services write `+0100` for `+01:00`.
fn with_colon_in_zone(mut moment: String) -> String {
    if let [.., b'+' | b'-', _, _, b'0'..=b'9', b'0'..=b'9'] = moment.as_bytes() {
        moment.insert(moment.len() - 2, ':');
    }
    moment
}

/// `None` for a whole number, which may have more digits than a float.
fn rounded_float(json: &str) -> Option<String> {
    let number = json.parse().ok().filter(|_| json.contains('.'))?;
    Some(format!("{:?}", float::without_noise(number)))
}

/// The same digits without an exponent.
fn plain_decimal(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (sign, unsigned) =
        mantissa.strip_prefix('-').map_or(("", mantissa), |unsigned| ("-", unsigned));
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    let exponent = exponent.parse::<i16>().ok().filter(|power| power.unsigned_abs() <= 400)?;
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let point = whole.len() as isize + isize::from(exponent);
    let before = usize::try_from(1 - point).unwrap_or(0);
    let after = usize::try_from(point - digits.len() as isize).unwrap_or(0);
    let padded = ["0".repeat(before), digits, "0".repeat(after)].concat();
    let (whole, fraction) = padded.split_at(point.max(1) as usize);
    let whole =
        &whole[whole.bytes().take_while(|digit| *digit == b'0').count().min(whole.len() - 1)..];
    Some([sign, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_keep_their_digits() {
        for (given, plain) in [
            ("1.10", "1.10"),
            ("-1.5e-3", "-0.0015"),
            ("1.25E3", "1250"),
            ("0.05e1", "0.5"),
            ("12", "12"),
        ] {
            assert_eq!(plain_decimal(given).as_deref(), Some(plain));
        }
        assert_eq!(["", "NaN", "1,5", "1e999"].map(plain_decimal), [None, None, None, None]);
    }
}
