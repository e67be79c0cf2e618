//! Which columns look like secrets, whose values should not reach a model.

use super::Engine;
use super::columns::{Column, Values};
use crate::prose::snake;

/// Secrets that can be numbers. As the last word, since `pin_order` is none.
const NUMERIC_SECRETS: &str = "pin otp ssn cvv cvv2 cvc passcode password secret salt card_number";
/// Whole words, which are too short to look for within others.
const WORDS: &str = "pass pw pwd salt otp totp pin ssn cvv cvv2 cvc jwt cookie rands token tokens";
/// Anywhere in a name that has lost its underscores.
const FRAGMENTS: &str = "password passwd passphrase passcode passhash pwhash secret credential apikey \
    accesskey privatekey licensekey encryptionkey signingkey authkey activationkey sessionkey sessionid \
    hashedkey resetkey recoverycode backupcode resetcode verificationcode authorization scratchhash \
    securityanswer securitystamp cardnumber creditcard socialsecurity mfaseed encrypted \
    authenticationstring connectionstring";
/// Beside those, the tables that hold nothing but secrets.
const TABLES: &str = "session sessions two_factor mfa";
/// Such a table has its secret under one of these words.
const HOLDERS: &str = "key value hash digest code data payload id";

fn has_word(name: &str, words: &str) -> bool {
    let spaced = format!("_{name}_");
    words.split_whitespace().any(|word| spaced.contains(&format!("_{word}_")))
}

fn names_a_secret(name: &str) -> bool {
    let joined = name.replace('_', "").replace("secretar", "");
    has_word(name, WORDS)
        || joined.ends_with("token")
        || FRAGMENTS.split_whitespace().any(|fragment| joined.contains(fragment))
}

pub(super) fn looks_secret(column: &Column, engine: Engine) -> bool {
    let name = snake(&column.name);
    match column.values(engine) {
        // When a password was changed, or whether it must be, is no secret.
        Values::Plain("boolean" | "date" | "datetime") | Values::LooseTime => false,
        _ if column.is_flag(engine) => false,
        Values::Plain("integer" | "number" | "decimal") => NUMERIC_SECRETS
            .split_whitespace()
            .any(|word| name == word || name.ends_with(&format!("_{word}"))),
        _ => {
            let table = snake(&column.table);
            let is_of_secrets = names_a_secret(&table) || has_word(&table, TABLES);
            names_a_secret(&name)
                || (is_of_secrets && has_word(&name, HOLDERS) && !name.ends_with("_id"))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_secret(place: &str, declared: &str) -> bool {
        let (table, name) = place.split_once('.').unwrap_or(("things", place));
        let column = json!({ "table": table, "name": name, "declared": declared });
        looks_secret(&serde_json::from_value(column).unwrap(), Engine::Sqlite)
    }

    #[test]
    fn secrets_are_told_from_ordinary_columns() {
        let secrets = "accesstoken privateKey api_keys pw pwhash cvv2 mfa_seed user_activation_key \
            connection_string secret.data oauth2_authorization_code.code two_factor.scratch_hash \
            api_keys.key_value sessions.id sessions.payload header_authorization_encrypted";
        for place in secrets.split_whitespace() {
            assert!(is_secret(place, "text"), "{place}");
        }
        for place in ["secretary", "passenger", "country.code", "sessions.user_id", "shipping"] {
            assert!(!is_secret(place, "text"), "{place}");
        }
        for place in ["prompt_tokens", "token_count", "pass_rate", "salt_mg", "pin_order"] {
            assert!(!is_secret(place, "integer"), "{place}");
        }
        assert!(is_secret("card_pin", "integer"));
    }
}
