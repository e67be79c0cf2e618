//! GraphQL, against PostGraphile.

use std::net::TcpStream;
use std::process::Command;

use catalogen_tests::programs::{Folder, Process, root};
use catalogen_tests::stdio::Client;
use catalogen_tests::{assert_has, eventually};
use serde_json::json;

use crate::services::{Postgres, free_port};

const TABLES: &str = "
    create table customers (id serial primary key, email text unique not null);
    create table orders (id serial primary key, customer_id int references customers, total numeric(10, 2) not null);
    create index on orders (customer_id);
    insert into customers (email) values ('ann@example.com'), ('bo@example.com');
    insert into orders (customer_id, total) select 1, n + 0.10 from generate_series(1, 132) n;";
const CATALOG: &str = r#"
catalogen: 1
name: shop
sources: { shop: { http: "${URL}" } }
types: { Order: { id: integer, total: decimal } }
tools:
  orders:
    description: List a customer's orders.
    params: { email: string, size: integer? }
    returns: [Order]
    graphql:
      source: shop
      query: |
        query($email: String!, $size: Int = 50, $cursor: Cursor) {
          customer: customerByEmail(email: $email) {
            orders: ordersByCustomerId(first: $size, after: $cursor) { nodes { ...order } pageInfo { hasNextPage endCursor } }
          }
        }
        fragment order on Order { id: rowId total }
      select: customer.orders.nodes
      paging: true
  by_offset:
    description: List all orders.
    returns: [Order]
    graphql:
      source: shop
      query: "query($skip: Int) { allOrders(first: 40, offset: $skip) { nodes { id: rowId total } } }"
      select: allOrders.nodes
      pages: { offset: skip }
      paging: true
  add:
    description: Add a customer.
    params: { email: string }
    returns: { fields: { email: string } }
    graphql:
      source: shop
      query: "mutation($email: String!) { createCustomer(input: { customer: { email: $email } }) { customer { email } } }"
      select: createCustomer.customer
  outdated:
    description: Ask for a field that is gone.
    returns: any
    graphql: { source: shop, query: "{ allOrders { nodes { totl } } }" }
"#;

#[test]
fn queries_pages_mutations_and_errors() {
    let database = Postgres::start(TABLES);
    let port = free_port();
    let mut server = Command::new("postgraphile");
    server
        .current_dir(root().join("tests/clients"))
        .args(["--preset", "postgraphile/presets/amber"]);
    server.args([
        "--connection",
        &database.url,
        "--schema",
        "public",
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
    ]);
    let _server = Process::start(&mut server);
    eventually(|| TcpStream::connect(("127.0.0.1", port)).ok());
    let folder = Folder::with(&[("catalog.yaml", CATALOG)]);
    let mut client =
        Client::start(folder.serve().env("URL", format!("http://127.0.0.1:{port}/graphql")));

    let pages = client.pages("orders", json!({ "email": "ann@example.com" }));
    assert_eq!(Vec::from_iter(pages.iter().map(Vec::len)), [50, 50, 32]);
    assert_eq!(pages[2][31], json!({ "id": 132, "total": "132.10" }));
    assert_eq!(
        client.pages("orders", json!({ "email": "ann@example.com", "size": 130 })).concat(),
        pages.concat()
    );
    assert_eq!(client.pages("by_offset", json!({})).concat(), pages.concat());
    assert_eq!(
        client.value("orders", json!({ "email": "bo@example.com" })),
        json!({ "result": [] })
    );
    assert_has(client.error("orders", json!({ "email": "x\") { id } #" })), "Nothing matches");
    assert_has(client.error("outdated", json!({})), "Cannot query field \"totl\"");

    let listed = client.ask("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap().iter();
    let writers = tools.filter(|tool| tool["annotations"]["readOnlyHint"] == false);
    assert_eq!(Vec::from_iter(writers.map(|tool| &tool["name"])), ["add"]);
    let email = json!({ "email": "{email} \"é\"" });
    assert_eq!(client.value("add", email.clone()), email);
    assert_has(client.error("add", email), "`shop` reported a failure: `createCustomer`: ");
    assert_eq!(database.sql("select count(*) from customers"), "3");
}
