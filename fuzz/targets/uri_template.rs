//! A template, a line break and a URI: no captured value can leave a folder.

#![no_main]

use std::path::{Component, Path};

use catalogen_rules::UriTemplate;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((template, uri)) = text.split_once('\n') else { return };
    let Ok(template) = UriTemplate::parse(template) else { return };
    let expanded = template.expand(|_| uri);
    for (name, value) in
        [uri, &expanded].into_iter().flat_map(|uri| template.capture(uri)).flatten()
    {
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        assert!(template.variables().any(|variable| variable == name));
        assert!(Path::new(&value).components().all(stays_inside), "{value}");
    }
});
