//! A cursor gives a page or is refused.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|cursor: &str| {
    let response = fuzz::ask("tools/list", json!({ "cursor": cursor }));
    let has_page = response["result"]["tools"].as_array().is_some_and(|tools| tools.len() == 1);
    assert!(has_page || response["error"]["code"] == -32602, "{response}");
});
