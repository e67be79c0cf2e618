//! A server whose `main` is async, as its author may well write it.

use catalogen::{Options, StartError, mcp_prompt};

/// Say hello.
#[mcp_prompt]
fn hello() -> &'static str {
    "Hello."
}

#[tokio::main]
async fn main() -> Result<(), StartError> {
    catalogen::server!().build()?.serve(&Options::from_args("own-main", "1")?)
}
