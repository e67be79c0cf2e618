//! The search of `runtime/examples/support.rs`, for the peers to serve.

pub mod bare;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Article {
    id: &'static str,
    title: &'static str,
    summary: &'static str,
}

const ARTICLES: [Article; 3] = [
    Article {
        id: "KB-101",
        title: "Reset your password",
        summary: "Choose Forgot password on the sign-in page and follow the link that we email you.",
    },
    Article {
        id: "KB-102",
        title: "Track an order",
        summary: "Open Orders in your account to see where each parcel is and when it should arrive.",
    },
    Article {
        id: "KB-103",
        title: "Change a delivery address",
        summary: "You can edit the address under Orders until the parcel leaves our warehouse.",
    },
];

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words to look for.
    #[schemars(length(min = 1, max = 100))]
    pub query: String,
    /// Most articles to return.
    #[schemars(range(min = 1, max = 5))]
    pub limit: Option<u8>,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    result: Vec<Article>,
}

impl Search {
    pub fn run(self) -> Found {
        let query = self.query.trim().to_lowercase();
        let holds = |article: &Article| {
            [article.title, article.summary].iter().any(|text| text.to_lowercase().contains(&query))
        };
        Found {
            result: ARTICLES
                .into_iter()
                .filter(holds)
                .take(self.limit.unwrap_or(3).into())
                .collect(),
        }
    }
}

/// What follows `--http`.
pub fn address() -> Option<std::net::SocketAddr> {
    std::env::args().nth(2)?.parse().ok()
}

/// A line of an order.
#[derive(Deserialize, JsonSchema)]
pub struct Line {
    #[schemars(length(min = 1, max = 20))]
    pub sku: String,
    #[schemars(range(min = 1, max = 99))]
    pub units: u32,
}

pub fn total(lines: &[Line]) -> String {
    lines.iter().map(|line| line.units).sum::<u32>().to_string()
}

/// Blocks, as a handler does when it misses its cache.
pub fn nap(millis: u64) -> String {
    std::thread::sleep(std::time::Duration::from_millis(millis));
    "Awake".to_owned()
}
