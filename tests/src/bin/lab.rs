//! Handlers that block, ask, fail and misbehave on demand, for the tests of the transports.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use catalogen::{Content, Context, ToolError, mcp_prompt, mcp_resource, mcp_tool, try_join};

static RUNNING: AtomicU32 = AtomicU32::new(0);
static PAYMENTS: AtomicU32 = AtomicU32::new(0);

struct Running;

impl Running {
    fn start() -> Self {
        RUNNING.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

/// Repeat some text.
#[mcp_tool(read_only, title = "Echo", icons = "data:image/png;base64,AA==")]
fn echo(text: String) -> String {
    text
}

/// Count the handlers that wait to be cancelled.
#[mcp_tool]
fn running() -> u32 {
    RUNNING.load(SeqCst)
}

/// Block until cancelled.
#[mcp_tool(task)]
fn block(context: &Context) {
    let _running = Running::start();
    context.progress(0, None, "blocking");
    while !context.is_cancelled() {
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Block until cancelled, though it is async.
#[mcp_tool]
async fn block_async(context: &Context) {
    block(context);
}

/// Wait until cancelled.
#[mcp_tool]
async fn wait(context: &Context) {
    let _running = Running::start();
    context.progress(0, None, "waiting");
    std::future::pending::<()>().await;
}

/// Sleep, and then answer.
#[mcp_tool]
async fn sleep(context: &Context, millis: u64) -> u64 {
    let _running = Running::start();
    context.progress(0, None, "");
    tokio::time::sleep(Duration::from_millis(millis)).await;
    millis
}

/// Block for a while, whether cancelled or not.
#[mcp_tool]
fn stubborn(context: &Context, millis: u64) {
    let _running = Running::start();
    context.progress(0, None, "");
    std::thread::sleep(Duration::from_millis(millis));
}

/// Wait until cancelled, and then clean up.
#[mcp_tool]
async fn tidy(context: &Context) {
    context.progress(0, None, "");
    tokio::select! {
        () = std::future::pending() => {}
        () = context.cancelled() => {
            tokio::time::sleep(Duration::from_millis(10)).await;
            eprintln!("cleaned up");
        }
    }
}

/// Run a program that reads all its input, and count the bytes that it got.
#[mcp_tool]
fn spawn_reader() -> std::io::Result<usize> {
    let reader = std::process::Command::new("cat").stdout(std::process::Stdio::piped()).spawn()?;
    Ok(reader.wait_with_output()?.stdout.len())
}

/// Make a large result, as a task.
#[mcp_tool(read_only, task = "required")]
fn report(bytes: usize) -> String {
    "x".repeat(bytes)
}

/// Use a runtime of its own, as blocking HTTP clients do.
#[mcp_tool]
fn nested_runtime() -> std::io::Result<u8> {
    Ok(tokio::runtime::Builder::new_current_thread().build()?.block_on(async { 1 }))
}

/// Print, and then panic.
#[mcp_tool]
fn misbehave() {
    println!("a stray line");
    panic!("a private reason");
}

/// Return what older revisions lack.
#[mcp_tool]
fn media() -> [Content; 2] {
    [Content::audio([0], "audio/wav"), Content::link("lab://me", "me")]
}

/// Ask two things at once.
#[mcp_tool]
async fn introduce(context: &Context) -> Result<String, ToolError> {
    let (name, age) = try_join!(
        context.ask::<String>("name", "Your name?"),
        context.ask::<u8>("age", "Your age?")
    )?;
    Ok(format!("{} is {}", name.accepted()?, age.accepted()?))
}

/// Send the user to a page.
#[mcp_tool]
async fn sign_in(context: &Context) -> Result<(), ToolError> {
    context.open_url("page", "Sign in.", "https://example.com/sign-in").await?.accepted()
}

/// Pay, once the user confirms, and count the payments.
#[mcp_tool(confirm = "Pay {{ amount }}?")]
fn pay(#[mcp(rename = "amount")] _amount: u32) -> u32 {
    PAYMENTS.fetch_add(1, SeqCst) + 1
}

/// Ask, and then pay once.
#[mcp_tool]
async fn tip(context: &Context) -> Result<u32, ToolError> {
    context.ask::<u8>("amount", "How much?").await?.accepted()?;
    context.once("pay", async { Ok(pay(0)) }).await
}

/// Ask within a task.
#[mcp_tool(task = "required")]
async fn survey(context: &Context) -> Result<String, ToolError> {
    context.start_task();
    introduce(context).await
}

/// Announce that `lab://me` changed.
#[mcp_tool]
fn touch(context: &Context) {
    context.notifier().resource_updated("lab://me");
}

/// Who reads this.
#[mcp_resource("lab://me", cache = "1m")]
fn me(context: &Context) -> String {
    context.caller().subject().unwrap_or("nobody").to_owned()
}

/// Say hello.
#[mcp_prompt]
fn hello() -> &'static str {
    "Hello."
}

catalogen::main!(name = "lab");
