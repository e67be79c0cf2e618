//! Bare loops on the client libraries that catalogs use: one connection, one call at a time, and no
//! checks, limits or transactions.

mod search;

use std::env::var;

use anyhow::{Context, Result, bail};
use mysql_async::prelude::Queryable;
use serde::{Deserialize, Serialize};
use workload::bare::serve;

#[derive(Deserialize)]
struct Lookup {
    id: i32,
}

#[derive(Deserialize, Serialize)]
struct Item {
    id: i32,
    name: String,
    stock: i32,
}

fn main() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "from_postgres" => {
            let url = var("POSTGRES_URL")?;
            let (client, connection) =
                runtime.block_on(tokio_postgres::connect(&url, tokio_postgres::NoTls))?;
            runtime.spawn(connection);
            let statement = runtime
                .block_on(client.prepare("select id, name, stock from items where id = $1"))?;
            serve(|Lookup { id }| {
                let row = runtime.block_on(client.query_one(&statement, &[&id]))?;
                Ok(Item { id: row.get(0), name: row.get(1), stock: row.get(2) })
            })
        }
        "from_mysql" => {
            let options =
                mysql_async::OptsBuilder::from_opts(&*var("MYSQL_URL")?).prefer_socket(false);
            let mut connection = runtime.block_on(mysql_async::Conn::new(options))?;
            serve(|Lookup { id }| {
                let row =
                    connection.exec_first("select id, name, stock from items where id = ?", (id,));
                let (id, name, stock) = runtime.block_on(row)?.context("no such item")?;
                Ok(Item { id, name, stock })
            })
        }
        "from_rest" => {
            let api = var("API")?;
            let client = reqwest::Client::new();
            serve(|Lookup { id }| {
                let item = async {
                    client.get(format!("{api}/items/{id}")).send().await?.json::<Item>().await
                };
                Ok(runtime.block_on(item)?)
            })
        }
        "search" => search::serve(),
        _ => bail!("name the tool to serve"),
    }
}
