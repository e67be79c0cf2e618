//! What `check`, `test`, `docs` and `diff` know of steps, claims and GraphQL.

use catalogen_tests::assert_has;
use catalogen_tests::programs::Folder;

const CATALOG: &str = include_str!("../outside/steps/catalog.yaml");

fn folder(catalog: &str) -> Folder {
    let folder = Folder::with(&[("catalog.yaml", catalog)]);
    let table = "create table orders (id, customer, clerk, amount text, placed text)";
    rusqlite::Connection::open(folder.path("shop.db")).unwrap().execute_batch(table).unwrap();
    folder
}

#[test]
fn each_mistake_is_the_only_error() {
    for (right, wrong, expected) in [
        ("call: list_orders", "call: list_order", "did you mean `list_orders`?"),
        (
            "customer: \"{customer.id}\"",
            "customer: \"{customer.name}\"",
            "it is a string, not an integer",
        ),
        ("customer: \"{customer.id}\"", "customer: \"{customer.di}\"", "`customer` has no `di`"),
        ("customer: \"{customer.id}\"", "customer: \"{tickets.0.id}\"", "has not run yet"),
        ("customer: \"{customer.id}\"", "customer: {customer.id}", "put quotes around it"),
        (
            "customer: \"{customer.id}\"",
            "costumer: \"{customer.id}\"",
            "`list_orders` has no `costumer`",
        ),
        ("customer: \"{customer.id}\", ", "", "`list_orders` needs `customer`"),
        (
            "customer: \"{customer.id}\"",
            "customer: 1, clerk: boss",
            "`clerk` comes from the caller",
        ),
        ("tier: gold,", "tier: silver,", "must be one of"),
        ("{orders.-1}", "{orders.id}", "name a position"),
        ("{customer.labels.team}", "{note}", "cannot do without `note`"),
        ("orders.-1.total }}", "orders.-1.sum }}", "has no `sum`"),
        ("{{ email }}", "{{ refund.receipt }}", "has not run yet"),
        ("        orders: [Order]", "        orders: Order", "it is a list, not a record"),
        (
            "from: customer.name }\n        customer",
            "from: client.name }\n        customer",
            "there is no step `client`",
        ),
        (
            "    confirm: \"Refund",
            "      again: { call: list_orders, with: { customer: 1 } }\n    x: \"",
            "must be the last",
        ),
        ("    confirm: \"Refund", "    read_only: true\n    confirm: \"Refund", "`refund` writes"),
        (
            "call: list_tickets, with: { tier: gold",
            "call: refund_latest, with: { tier: gold",
            "has steps of its own",
        ),
        ("$email: String!", "$email: Int!", "declare it as integer"),
        ("select: customer", "select: client", "does not ask for `client`"),
        (
            "{ id profile { name } tier",
            "{ id profile { nme } tier",
            "does not ask for `profile.name`",
        ),
        ("email: $email)", "email: $email", "this is not GraphQL"),
        ("\"{caller.sub}\"", "\"{{ caller.sub }}\"", "write a claim as `{caller.sub}`"),
        ("\"{caller.sub}\"", "\"Bearer {caller.token}\"", "is never passed on"),
        ("post: /refunds", "post: /refunds, headers: { sudo: root }", "the source sets `sudo`"),
        ("one_of: [string, integer", "one_of: [string, date", "could not be told apart"),
    ] {
        assert!(CATALOG.contains(right), "{right}");
        let report = folder(&CATALOG.replacen(right, wrong, 1))
            .catalogen(&["check", "catalog.yaml"])
            .failed();
        assert_has(&report, expected);
        assert!(report.contains("1 error,") || wrong.contains("again"), "{report}");
    }
}

#[test]
fn a_step_cannot_get_round_a_confirmation() {
    let listed = "    description: Refund.\n    confirm: Sure?\n    params:\n      order: Order";
    let catalog = CATALOG.replace("    internal: true\n    params:\n      order: Order", listed);
    let unasked = catalog.replace("    confirm: \"Refund {{", "    title: \"{{");
    assert_has(
        folder(&unasked).catalogen(&["check", "catalog.yaml"]).failed(),
        "asks the user first",
    );
}

#[test]
fn tests_answer_requests_that_run_at_once_in_any_order() {
    let tests = "tests:
  - call: overview
    with: { email: a@example.com }
    caller: { sub: cy }
    replies:
      - body: { data: { customer: { id: 7, profile: { name: A }, tier: plain, manager: { id: 9, profile: { name: M } } } } }
      - { request: 'GET /tickets?tier=gold&manager=9', body: { data: [] } }
      - { request: 'GET /tickets?tier=plain&title={by} A #7', body: { data: [{ id: 4 }] } }
    expect: { tickets: [{ id: 4 }] }
  - { call: overview, with: { email: a@example.com }, error: a valid `sub` }";
    let report =
        folder(&format!("{CATALOG}{tests}")).catalogen(&["test", "catalog.yaml"]).succeeded();
    assert_has(report, "2 passed");
}

#[test]
fn docs_and_diff_show_steps_and_claims() {
    let folder = folder(CATALOG);
    folder.catalogen(&["docs", "catalog.yaml", "--out", "docs"]).succeeded();
    for line in [
        "- Steps: `customer`, `orders`, `refund`",
        "- Acts by the caller's `sub`",
        "- Asks first: Refund",
        "- Scopes: `orders`",
    ] {
        assert_has(folder.read("docs/tools.md"), line);
    }
    folder.write(
        "new.yaml",
        CATALOG
            .replace("headers: { Sudo: \"{caller.sub}\" }, ", "")
            .replace("      type: { call", "      kind: { call"),
    );
    let report = folder.catalogen(&["diff", "catalog.yaml", "new.yaml"]).failed();
    assert_has(&report, "no longer acts by the caller's \"sub\"");
    assert_has(&report, "now takes the step \"kind\"");
}
