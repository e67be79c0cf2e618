//! `nonblocking` handlers beside plain ones, for the tests of the threads.

use std::time::Duration;

use catalogen::{Context, mcp_tool};

fn this_thread() -> String {
    format!("{:?}", std::thread::current().id())
}

/// Name the threads that it starts on, goes on on, and spawns on.
#[mcp_tool(nonblocking)]
async fn threads() -> Result<[String; 3], tokio::task::JoinError> {
    let first = this_thread();
    let spawned = tokio::spawn(async { this_thread() }).await?;
    tokio::time::sleep(Duration::from_millis(1)).await;
    Ok([first, this_thread(), spawned])
}

/// Sleep, or clean up if cancelled first.
#[mcp_tool(nonblocking, task)]
async fn sleep(context: &Context, millis: u64) -> u64 {
    context.progress(0, None, "");
    tokio::select! {
        () = tokio::time::sleep(Duration::from_millis(millis)) => {}
        () = context.cancelled() => {
            tokio::time::sleep(Duration::from_millis(10)).await;
            eprintln!("cleaned up");
        }
    }
    millis
}

/// Work in slices until cancelled.
#[mcp_tool(nonblocking)]
async fn spin() {
    loop {
        tokio::task::yield_now().await;
    }
}

/// Say whether the user answers at once.
#[mcp_tool(nonblocking)]
async fn hurry(context: &Context) -> bool {
    let answer =
        tokio::time::timeout(Duration::from_millis(10), context.ask::<u8>("age", "Your age?"));
    let is_answered = answer.await.is_ok();
    eprintln!("answered: {is_answered}");
    is_answered
}

/// Measure some text.
#[mcp_tool]
fn length(text: &str) -> usize {
    text.len()
}

/// Block until cancelled.
#[mcp_tool]
fn block(context: &Context) {
    while !context.is_cancelled() {
        std::thread::sleep(Duration::from_millis(2));
    }
}

catalogen::main!(name = "nonblocking");
