//! Keeps secrets, and very long values, out of the journal.

use catalogen_rules::name;
use serde_json::Value;

use crate::schema::raw::Member;

const HIDDEN: &str = "[hidden]";
const MAX_TEXT_BYTES: usize = 1000;
const MAX_ARGUMENT_BYTES: usize = 64 << 10;
const MAX_ARGUMENTS: usize = 100;
/// A shorter value could be an ordinary word.
const MIN_SECRET_BYTES: usize = 8;
/// What a name can have, beyond the usual endings, if its value is a secret.
const SECRET_WORDS: [&str; 13] = [
    "pin", "otp", "cvc", "cvv", "ssn", "pass", "pwd", "pat", "jwt", "token", "tokens", "keys",
    "pem",
];
const SECRET_PARTS: [&str; 6] =
    ["password", "passwd", "passphrase", "secret", "credential", "cardnumber"];

pub(crate) struct Redactor {
    /// The server's own.
    secrets: Vec<String>,
}

/// The words of `userPin`, `user_pin` or `CVV2`, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let words = letters.chunk_by(|a, b| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    });
    words
        .filter(|word| word[0].is_alphabetic())
        .map(|word| String::from_iter(word).to_lowercase())
        .collect()
}

fn is_secret(name: &str) -> bool {
    let words = words(name);
    let joined = words.concat();
    let is_reference = words.last().is_some_and(|last| last == "id");
    name::is_secret(name)
        || joined == "card"
        || SECRET_PARTS.iter().any(|part| joined.contains(part))
        || !is_reference && words.iter().any(|word| SECRET_WORDS.contains(&word.as_str()))
}

/// Those in each `scheme://user:password@host` of `text`.
fn passwords_in_urls(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        let authority = rest.split(['/', ' ']).next()?;
        Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
    })
}

impl Redactor {
    pub fn from_env() -> Self {
        let mut secrets = Vec::new();
        for (name, value) in std::env::vars_os() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
            let mut own = Vec::from_iter(passwords_in_urls(value));
            if name.starts_with("CATALOGEN_TOKEN_") {
                // Its scopes follow.
                own.extend(value.split_whitespace().next());
            } else if is_secret(name) && !matches!(name, "PWD" | "OLDPWD") {
                own.extend([value, value.trim_start_matches("Bearer ")]);
            }
            secrets.extend(
                own.into_iter().filter(|own| own.len() >= MIN_SECRET_BYTES).map(String::from),
            );
        }
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self { secrets }
    }

    pub fn text(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, HIDDEN);
        let hide_password =
            |text: String, password| text.replace(&format!(":{password}@"), &format!(":{HIDDEN}@"));
        let shown = self.secrets.iter().fold(text.to_owned(), hide);
        let mut shown = passwords_in_urls(text).take(MAX_ARGUMENTS).fold(shown, hide_password);
        if shown.len() > MAX_TEXT_BYTES {
            shown.truncate(shown.floor_char_boundary(MAX_TEXT_BYTES));
            shown.push('…');
        }
        shown
    }

    pub fn arguments(&self, arguments: &[Member<'_>]) -> Value {
        let shown = |(name, json): &Member<'_>| {
            let mut value = match json.len() {
                bytes if bytes > MAX_ARGUMENT_BYTES => format!("[{bytes} bytes]").into(),
                _ => serde_json::from_str(json).unwrap_or_default(),
            };
            self.member(name, &mut value);
            (self.text(name), value)
        };
        arguments.iter().take(MAX_ARGUMENTS).map(shown).collect()
    }

    fn member(&self, name: &str, value: &mut Value) {
        match value {
            _ if is_secret(name) => *value = HIDDEN.into(),
            // Hosts send objects as text too.
            Value::String(text)
                if let Ok(mut inner @ (Value::Object(_) | Value::Array(_))) =
                    serde_json::from_str(text) =>
            {
                self.member(name, &mut inner);
                *text = self.text(&inner.to_string());
            }
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.member(name, item)),
            Value::Object(members) => {
                // As in `{ "name": "Authorization", "value": … }`.
                let label = members.get("name").and_then(Value::as_str).map(String::from);
                let shown = |(name, mut value): (String, Value)| {
                    self.member(
                        label.as_deref().filter(|_| name == "value").unwrap_or(&name),
                        &mut value,
                    );
                    (self.text(&name), value)
                };
                *members = std::mem::take(members).into_iter().map(shown).collect();
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}
