//! A server mounted in an app whose own layer says who is calling.

use axum::Extension;
use catalogen::{Caller, Options, mcp_prompt};

/// Tell a secret.
#[mcp_prompt(scopes = ["staff"])]
fn secret() -> &'static str {
    "A secret."
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut caller = Caller::new("ann");
    if let Ok(scope) = std::env::var("LAYER_SCOPES") {
        caller = caller.with_scopes([scope]);
    }
    let mut options = Options::default();
    options.public = std::env::var_os("LAYER_PUBLIC").is_some();
    let app = catalogen::server!().build()?.router(&options)?.layer(Extension(caller));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("It is listening at http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
