//! Types that serde reads in more ways than their schemas show.

use catalogen::testing::Client;
use catalogen::{Server, functions, mcp_tool};
use catalogen_tests::assert_has;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

fn call(tool: &str, arguments: Value) -> Result<Value, String> {
    Client::new(Server::builder("serde", "1").functions(functions!(self))).call(tool, arguments)
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Colour {
    #[serde(alias = "gray")]
    Grey,
    Red,
    #[schemars(skip)]
    Hidden,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Paging {
    #[serde(alias = "pageSize")]
    #[schemars(range(max = 50))]
    page_size: u8,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Line {
    #[serde(alias = "color")]
    colour: Colour,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Order {
    #[serde(alias = "items")]
    lines: Vec<Line>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default, alias = "root", skip_serializing)]
    #[schemars(skip)]
    is_admin: bool,
}

/// Echo an order.
#[mcp_tool]
fn order(#[mcp(flatten)] order: Order, copies: Option<u8>) -> Order {
    assert!(!order.is_admin && copies != Some(0));
    order
}

#[test]
fn an_alias_is_its_field_or_variant_with_all_its_rules() {
    let lines = vec![json!({ "color": "gray" }); 200];
    let echoed = call("order", json!({ "items": lines, "pageSize": 5, "copies": "2" }));
    assert_eq!(
        echoed,
        Ok(json!({ "lines": vec![json!({ "colour": "grey" }); 200], "page_size": 5 }))
    );
    for refused in [
        json!({ "lines": [], "pageSize": 51 }),
        json!({ "lines": [], "items": [] }),
        json!({ "lines": [], "itemz": [] }),
        json!({ "lines": [], "root": true }),
        json!({ "lines": [{ "color": "hidden" }] }),
        json!({ "lines": [{ "color": { "hidden": null } }] }),
        json!({ "lines": [["hidden"]] }),
    ] {
        assert_has(call("order", refused).unwrap_err(), "Invalid arguments");
    }
    assert_has(
        call("order", json!({ "items": [], "pageSize": 51 })).unwrap_err(),
        "must be at most 50",
    );
}

fn commas<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(json)?.split(',').map(String::from).collect())
}

fn one_or_many<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Paging>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Given {
        Many(Vec<Paging>),
        One(Paging),
    }

    Ok(match Given::deserialize(json)? {
        Given::Many(many) => many,
        Given::One(one) => vec![one],
    })
}

fn digits<'de, D: Deserializer<'de>>(json: D) -> Result<u64, D::Error> {
    String::deserialize(json)?.parse().map_err(serde::de::Error::custom)
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Filter {
    #[serde(deserialize_with = "commas")]
    tags: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pages: Vec<Paging>,
    #[serde(deserialize_with = "digits")]
    #[schemars(range(max = 99))]
    id: u64,
    #[schemars(with = "String")]
    loose: Value,
    link: Option<url::Url>,
}

/// Echo a filter.
#[mcp_tool]
fn filter(filter: Filter) -> Filter {
    filter
}

#[test]
fn serde_decides_where_a_type_takes_another_shape() {
    for (field, given, expected) in [
        ("tags", json!("a,b"), json!(["a", "b"])),
        ("pages", json!({ "page_size": 1 }), json!([{ "page_size": 1 }])),
        ("id", json!("42"), json!(42)),
        ("link", json!("https://example.com/Köln"), json!("https://example.com/K%C3%B6ln")),
    ] {
        let echoed = call("filter", json!({ "filter": { field: given, "loose": "" } }));
        assert_eq!(echoed.map(|all| all[field].clone()), Ok(expected));
    }
    for (field, given) in [
        ("tags", json!(true)),
        ("pages", json!({ "page_size": 51 })),
        ("id", json!("100")),
        ("loose", json!({})),
        ("link", json!("Köln")),
    ] {
        assert_has(
            call("filter", json!({ "filter": { field: given } })).unwrap_err(),
            "Invalid arguments",
        );
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
enum Place {
    Shop { id: u8 },
    Home(String),
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(tag = "by")]
enum Payment {
    Cash,
    Card(Paging),
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Tree {
    name: String,
    next: Option<Box<Self>>,
    #[serde(default)]
    children: Vec<Self>,
    #[serde(flatten)]
    payment: Payment,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Both {
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    payment: Payment,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Maybe {
    name: String,
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(tag = "kind")]
enum Expression {
    Leaf(Paging),
    Group(Group),
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Group {
    parts: Vec<Expression>,
    rest: Option<Box<Self>>,
}

/// Count the given.
#[mcp_tool]
fn nested(
    tree: Option<Tree>,
    both: Option<Both>,
    maybe: Option<Maybe>,
    expression: Option<Expression>,
) -> usize {
    [tree.is_some(), both.is_some(), maybe.is_some(), expression.is_some()]
        .iter()
        .filter(|is| **is)
        .count()
}

#[test]
fn structs_that_hold_themselves_or_flatten_enums_refuse_unknown_fields() {
    let leaf = json!({ "name": "b", "by": "Card", "page_size": 1 });
    let tree = json!({ "name": "a", "by": "Cash", "next": leaf, "children": [leaf] });
    let group = json!({ "kind": "Group", "parts": [{ "kind": "Group", "parts": [] }], "rest": { "parts": [] } });
    for (name, value, places) in [
        ("tree", tree, &["", "/next", "/children/0"][..]),
        ("both", json!({ "Shop": { "id": 1 }, "by": "Cash" }), &["", "/Shop"]),
        ("maybe", json!({ "name": "a", "Home": "b" }), &[""]),
        ("maybe", json!({ "name": "a" }), &[""]),
        ("expression", group, &["", "/parts/0", "/rest"]),
    ] {
        assert_eq!(call("nested", json!({ name: value })), Ok(json!(1)), "{name}");
        for place in places {
            let mut value = value.clone();
            value.pointer_mut(place).unwrap()["typo"] = 1.into();
            let refusal =
                call("nested", json!({ name: value })).expect_err(&format!("{name}{place}"));
            assert_has(refusal, "typo` is not a known name");
        }
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(untagged)]
enum Target {
    Numbered {
        id: u8,
    },
    Named {
        #[schemars(regex(pattern = "^[a-z]+$"))]
        path: String,
    },
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Open {
    #[serde(default, alias = "p")]
    #[schemars(regex(pattern = "^[a-z]+$"))]
    path: String,
    #[serde(flatten)]
    rest: serde_json::Map<String, Value>,
}

fn one_or_many_names<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    let given = Value::deserialize(json)?;
    let many = if given.is_string() { json!([given]) } else { given };
    Vec::deserialize(many).map_err(serde::de::Error::custom)
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Guarded {
    target: Option<Target>,
    open: Option<Open>,
    #[serde(deserialize_with = "one_or_many_names")]
    #[schemars(inner(regex(pattern = "^[a-z]+$")))]
    names: Vec<String>,
    #[serde(deserialize_with = "commas")]
    #[schemars(length(max = 2), inner(regex(pattern = "^[a-z]+$")))]
    tags: Vec<String>,
    #[serde(deserialize_with = "digits")]
    #[schemars(range(max = 10))]
    count: u64,
    link: Option<url::Url>,
    payment: Option<Payment>,
    paging: Option<Paging>,
    copies: u8,
}

/// Echo what has rules.
#[mcp_tool]
fn guarded(#[mcp(flatten)] given: Guarded) -> Guarded {
    given
}

#[test]
fn nothing_that_serde_takes_gets_round_a_rule() {
    let mut crowded = Value::from_iter((0..200).map(|index| (format!("extra{index}"), 1)));
    crowded["p"] = "../x".into();
    for refused in [
        json!({ "target": { "id": "x", "path": "../x" } }),
        json!({ "target": { "id": null, "path": "../x" } }),
        json!({ "open": { "p": "../x" } }),
        json!({ "open": r#"{"p":"../x"}"# }),
        json!({ "open": crowded }),
        json!({ "names": "../x" }),
        json!({ "names": "a,b" }),
        json!({ "tags": "a,../x" }),
        json!({ "tags": "a,b,c" }),
        json!({ "count": "0999" }),
        json!({ "count": "+999" }),
        json!({ "link": "https://example.com/a\nb" }),
    ] {
        let refusal = call("guarded", refused.clone()).expect_err(&refused.to_string());
        assert_has(refusal, "Invalid arguments");
    }
}

#[test]
fn shapes_aliases_and_slips_mix() {
    for (given, place, expected) in [
        (json!({ "open": { "p": "a", "other": 1 } }), "/open", json!({ "path": "a", "other": 1 })),
        (json!({ "names": "a" }), "/names", json!(["a"])),
        (json!({ "tags": "a,b" }), "/tags", json!(["a", "b"])),
        (json!({ "count": "07" }), "/count", json!(7)),
        (json!({ "payment": { "by": "Card", "pageSize": 5 } }), "/payment/page_size", json!(5)),
        (json!({ "copies": "2", "paging": { "pageSize": "5" } }), "/paging/page_size", json!(5)),
    ] {
        assert_eq!(call("guarded", given).unwrap().pointer(place), Some(&expected));
    }
}
