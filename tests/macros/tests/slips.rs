//! Slips that would otherwise pass in silence.

use mcp::testing::Client;
use mcp::{Context, ToolError, json, mcp_tool, mcp_type};

#[mcp_type]
#[serde(tag = "state")]
enum Status {
    Closed { reason: Option<String> },
}

/// Average some numbers.
#[mcp_tool]
fn mean(sum: f64, count: f64, status: Option<Status>) -> f64 {
    drop(status);
    sum / count
}

/// Ask with one key.
#[mcp_tool]
async fn survey(context: Context, questions: Vec<String>) -> Result<String, ToolError> {
    let mut answers = String::new();
    for question in questions {
        answers += &context.ask::<String>("key", &question).await?.accepted()?;
    }
    Ok(answers)
}

/// Confirm in words that may change.
#[mcp_tool]
async fn close(context: &Context, is_timed: bool) -> Result<bool, ToolError> {
    context.confirm(&format!("At {:?}?", is_timed.then(std::time::Instant::now))).await
}

fn client(answer: mcp::serde_json::Value) -> Client {
    Client::new(mcp::server!()).answering(move |_| Some(answer.clone()))
}

#[test]
fn a_misspelt_field_and_a_result_that_is_no_number_are_errors() {
    let error = |arguments| client(json!(true)).call("mean", arguments).unwrap_err();
    let status = json!({ "state": "Closed", "reasn": "a" });
    assert!(error(json!({ "sum": 1, "count": 1, "status": status })).contains("`reason`?"));
    assert!(error(json!({ "sum": 0, "count": 0 })).contains("not a finite number"));
}

#[test]
fn one_key_cannot_serve_two_questions() {
    let survey = |questions| client(json!("a")).call("survey", json!({ "questions": questions }));
    assert_eq!(survey(["Why?", "Why?"]), Ok(json!("aa")));
    assert!(survey(["Why?", "When?"]).is_err());
}

#[test]
fn a_no_is_a_no_and_changing_words_end_the_call() {
    let close =
        |answer, is_timed| client(json!(answer)).call("close", json!({ "is_timed": is_timed }));
    assert_eq!([close(true, false), close(false, false)], [Ok(json!(true)), Ok(json!(false))]);
    assert!(close(true, true).is_err());
}
