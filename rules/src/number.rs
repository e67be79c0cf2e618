use std::cmp::Ordering;
use std::fmt;

/// A JSON number. Whole ones stay exact far beyond 2^53.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// A number with no fraction, however it was written.
    Whole(i128),
    /// Any other.
    Float(f64),
}

impl Number {
    /// Reads any number of JSON, and a few more spellings such as `+3`.
    pub fn parse(text: &str) -> Option<Self> {
        let whole = match text.split_once('.') {
            Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
            _ => text,
        };
        if let Ok(whole) = whole.parse() {
            return Some(Self::Whole(whole));
        }
        let float: f64 = text.parse().ok().filter(|float: &f64| float.is_finite())?;
        let is_exact = float.fract() == 0.0 && float.abs() < 2f64.powi(53);
        Some(if is_exact { Self::Whole(float as i128) } else { Self::Float(float) })
    }

    /// Whether JSON Schema counts it as an integer.
    pub fn is_integer(self) -> bool {
        match self {
            Self::Whole(_) => true,
            Self::Float(float) => float.fract() == 0.0,
        }
    }

    pub(crate) fn is_multiple_of(self, step: Self) -> bool {
        if let (Self::Whole(number), Self::Whole(step)) = (self, step) {
            return number.checked_rem(step) == Some(0);
        }
        // Binary fractions make 0.3 / 0.1 miss 3 by a rounding error.
        let quotient = self.as_f64() / step.as_f64();
        (quotient - quotient.round()).abs() <= quotient.abs() * 4.0 * f64::EPSILON
    }

    fn as_f64(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(left), Self::Whole(right)) => left.partial_cmp(right),
            _ => self.as_f64().partial_cmp(&other.as_f64()),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_whole_numbers_stay_exact() {
        for text in ["9007199254740993", "9007199254740993.00"] {
            assert_eq!(Number::parse(text).unwrap().to_string(), "9007199254740993");
        }
        assert!(Number::parse("9007199254740993") > Number::parse("9007199254740992"));
        assert_eq!(Number::parse("1e2").unwrap().to_string(), "100");
        assert_eq!(Number::parse("1e999"), None);
    }
}
