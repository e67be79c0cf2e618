//! Whatever arrives, the response is one line of JSON-RPC, and no handler fails.

#![no_main]

use serde_json::value::RawValue;

libfuzzer_sys::fuzz_target!(|message: &[u8]| {
    let Some(response) = fuzz::CLIENT.send(message) else { return };
    let members: std::collections::HashMap<&str, &RawValue> =
        serde_json::from_str(&response).unwrap();
    assert!(!response.contains(['\n', '\r']), "{response}");
    assert_ne!(members.contains_key("result"), members.contains_key("error"), "{response}");
    assert!(members.get("error").is_none_or(|error| !error.get().contains(r#""code":-32603"#)));
});
