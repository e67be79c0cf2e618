//! `catalogen test`

mod mock;
mod questions;

use std::path::Path;

use anstream::println;
use anyhow::ensure;
use catalogen::testing::Client;
use catalogen::{Caller, Server};
use catalogen_formats::json::items;
use catalogen_rules::Invalid;
use catalogen_serve::trial;
use catalogen_spec::model::{Expectation, Test, Verb};
use serde_json::{Value, json};

use crate::{Reported, catalog};
use mock::Mock;

pub fn test(file: &Path, is_live: bool, may_write: bool) -> anyhow::Result<()> {
    let mut catalog = catalog::load(file)?;
    let tests = std::mem::take(&mut catalog.tests);
    ensure!(
        !tests.is_empty(),
        Invalid::new(
            "the catalog has no tests",
            "add some under `tests:`, such as `- { call: search_articles, with: { query: password }, finds: KB-101 }`"
        )
    );
    let mock = Mock::start()?;
    let scratch = tempfile::tempdir()?;
    trial::answer_directly(&mut catalog);
    trial::expose_internal_tools(&mut catalog);
    let real_writes = if is_live {
        let writers = catalog.items.iter().filter(|item| item.writes() && !may_write);
        writers.map(|item| item.name.clone()).collect()
    } else {
        trial::isolate(&mut catalog, &mock.url, scratch.path())?
    };
    let served = catalogen_serve::open(catalog)?;
    served.wait_until_ready();
    let server = served.builder().build()?;

    let mut failed = 0;
    let mut skipped = 0;
    for test in &tests {
        let obstacles = [
            (test.needs_rust, "it needs `catalogen generate`"),
            (
                test.verb == Verb::Call && real_writes.contains(&test.target),
                "it would change real data, which needs --live --writes",
            ),
        ];
        if let Some((_, reason)) = obstacles.iter().find(|(applies, _)| *applies) {
            skipped += 1;
            println!("skip  {}: {reason}", test.name);
            continue;
        }
        mock.expect(if is_live { &[] } else { &test.replies });
        let outcome = run(&server, test);
        match mock.finish().and(outcome) {
            Ok(report) => println!("ok    {}{report}", test.name),
            Err(Failure(failure)) => {
                failed += 1;
                println!(
                    "FAIL  {} ({})\n      {}",
                    test.name,
                    test.place,
                    failure.replace('\n', "\n      ")
                );
            }
        }
    }
    let passed = tests.len() - failed - skipped;
    println!(
        "{passed} passed, {failed} failed{}",
        if skipped > 0 { format!(", {skipped} skipped") } else { String::new() }
    );
    ensure!(failed == 0, Reported);
    Ok(())
}

/// Why a test failed, for the report.
pub struct Failure(String);

/// What to show beside a pass.
fn run(server: &Server, test: &Test) -> Result<String, Failure> {
    let confirms = test.confirms;
    let mut client = Client::from(server.clone()).answering(move |_| confirms.then(|| json!(true)));
    if !test.claims.is_empty() {
        client =
            client.caller(test.claims.iter().fold(Caller::default(), |caller, (name, value)| {
                let caller = caller.with_claim(name, value.clone());
                match value.as_str().filter(|_| name == "scope") {
                    Some(scopes) => caller.with_scopes(scopes.split([' ', ','])),
                    None => caller,
                }
            }));
    }
    if let Some(Expectation::Questions { file, top, min_mrr }) =
        test.expectations.iter().find(|one| matches!(one, Expectation::Questions { .. }))
    {
        return questions::score(server, &client, test, file, *top, *min_mrr);
    }
    let as_value = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
    let outcome = match test.verb {
        Verb::Call => client.call(&test.target, test.arguments.clone()),
        Verb::Read => client.read(&test.target).map(as_value),
        Verb::Prompt => client.prompt(&test.target, test.arguments.clone()).map(Value::String),
    };
    let expects_failure = test.expectations.iter().any(|one| matches!(one, Expectation::Fails(_)));
    let unmet = match &outcome {
        Err(_) if !expects_failure => Some("a result".to_owned()),
        _ => test.expectations.iter().find_map(|expectation| unmet(expectation, &outcome)),
    };
    let got =
        outcome.map_or_else(|error| format!("the error: {error}"), |value| format!("{value:#}"));
    unmet.map_or(Ok(String::new()), |expected| {
        Err(Failure(format!("expected {expected}\ngot {got}")))
    })
}

/// What was expected, if it is not so.
fn unmet(expectation: &Expectation, outcome: &Result<Value, String>) -> Option<String> {
    let (is_met, expected) = match (expectation, outcome) {
        (Expectation::Fails(text), _) => (
            outcome.as_ref().is_err_and(|error| error.contains(text)),
            format!("an error with {text:?}"),
        ),
        (_, Err(_)) | (Expectation::Questions { .. }, _) => return None,
        (Expectation::Finds { ids, .. }, Ok(result)) if ids.is_empty() => {
            (hits(result).is_empty(), "no hits".to_owned())
        }
        (Expectation::Finds { ids, top }, Ok(result)) => (
            ids.iter().all(|id| hits(result).iter().take(*top).any(|hit| hit["id"] == *id)),
            format!("{} in the top {top}", ids.join(" and ")),
        ),
        (Expectation::Has(values), Ok(result)) => {
            (has(result, values) || has(&result["result"], values), values.to_string())
        }
        (Expectation::Contains(text), Ok(result)) => {
            (holds(result, text), format!("the text {text:?}"))
        }
    };
    (!is_met).then_some(expected)
}

fn hits(result: &Value) -> &[Value] {
    items(result.get("result").or(result.get("results")).unwrap_or(result))
}

/// Objects may have further members; lists must match item for item.
fn has(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().all(|(name, member)| has(&actual[name], member))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| has(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => actual == expected,
    }
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(members) => members.values().any(|member| holds(member, text)),
        other => other.to_string().contains(text),
    }
}
