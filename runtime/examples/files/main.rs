//! A file server, kept to the folders that it is given and to the client's roots.
//!
//! `cargo run --example files --features clap -- --read-only ~/notes`

mod folders;
mod read;
mod write;

use std::path::PathBuf;

use catalogen::Options;
use clap::Parser;

/// Serves the files in some folders.
#[derive(Parser)]
struct Flags {
    /// The folders to serve. Without any, the client's roots name them
    folders: Vec<PathBuf>,
    /// Offer only the tools that change nothing
    #[arg(long)]
    read_only: bool,
    #[command(flatten)]
    options: Options,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let Flags { folders, read_only, options } = Flags::parse();
    anyhow::ensure!(
        options.http.is_none() || !folders.is_empty(),
        "with --http, name the folders; a remote client could otherwise ask for any"
    );
    let server = catalogen::server!(
        name = "files",
        errors = "visible",
        state = folders::Granted::new(&folders)?
    )
    .retain_tools(move |tool| !read_only || tool.hints().read_only)
    .on_roots_changed(|context| context.notifier().resources_changed())
    .around(async |call, next| {
        let client = call.context().client().map_or("a client".to_owned(), |client| client.name);
        let path = call.arguments().json("path").unwrap_or_default();
        let line = format!("audit: {client:?} {} {path}", call.name());
        let result = next.run(call).await;
        eprintln!("{line} {}", if result.is_ok() { "ok" } else { "failed" });
        result
    })
    .build()?;
    Ok(server.serve_async(&options).await?)
}
