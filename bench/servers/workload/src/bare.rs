//! The least that could answer a call: it parses the arguments, and serializes the result.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Request<A> {
    id: u64,
    params: Params<A>,
}

#[derive(Deserialize)]
struct Params<A> {
    arguments: A,
}

pub fn answer<A: DeserializeOwned, T: Serialize>(
    message: &[u8],
    tool: impl FnOnce(A) -> Result<T>,
) -> Result<String> {
    let Request { id, params } = serde_json::from_slice(message)?;
    let found = serde_json::to_string(&tool(params.arguments)?)?;
    let text = serde_json::to_string(&found)?;
    Ok(format!(
        r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":[{{"type":"text","text":{text}}}],"structuredContent":{found}}}}}"#
    ))
}

/// On stdio.
pub fn serve<A: DeserializeOwned, T: Serialize>(
    mut tool: impl FnMut(A) -> Result<T>,
) -> Result<()> {
    let mut input = BufReader::with_capacity(64 << 10, io::stdin());
    let mut output = BufWriter::with_capacity(64 << 10, io::stdout());
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line)? > 0 {
        writeln!(output, "{}", answer(&line, &mut tool)?)?;
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}
