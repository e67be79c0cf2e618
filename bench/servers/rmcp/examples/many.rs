//! `bench/run rebuild` writes its functions.

#[path = "../src/serve.rs"]
mod serve;

use rmcp::handler::server::wrapper::Parameters;

#[derive(Clone)]
struct Many;

include!("../../../target/data/many.rs");

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    serve::serve(Many).await
}
