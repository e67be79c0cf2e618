//! REST tools, against services on loopback.

mod answers;
mod credentials;
mod failures;
mod pages;
mod sending;

use axum::response::Response;
use catalogen_tests::programs::Folder;
use catalogen_tests::stdio::Client;
use catalogen_tests::upstream::{Seen, Upstream};

const SECRET: &str = "s3cret/t0ken";

/// A server with the tool `t`. `source` and `tool` are further keys, in YAML's flow style.
pub fn serve(url: &str, source: &str, tool: &str) -> (Folder, Client) {
    let catalog = format!(
        "catalogen: 1\nname: rest\nsources:\n  api: {{ http: '${{API}}', {source} }}\ntools:\n  t: {{ description: T., {tool} }}\n"
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog)]);
    let client = Client::start(
        folder.serve().env("API", url).env("SECRET", SECRET).env("CATALOGEN_LOG", "debug"),
    );
    (folder, client)
}

pub fn with_service(
    source: &str,
    tool: &str,
    answer: impl Fn(&Seen) -> Response + Send + Sync + 'static,
) -> (Upstream, Client, Folder) {
    let service = Upstream::start(answer);
    let (folder, client) = serve(&format!("{}/v1/", service.url), source, tool);
    (service, client, folder)
}
