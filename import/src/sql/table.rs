//! One table or view, as a type and its tools.

use catalogen_spec::DECLARATION_KEYS;
use catalogen_spec::identifiers::Names;
use serde_json::{Map, Value, json};

use super::columns::{Column, Values};
use super::{Engine, secrets};
use crate::prose;

const MAX_FILTERED_COLUMNS: usize = 8;
/// Where no index shows what rows are looked up by.
const FIRST_COLUMNS: usize = 4;
const MAX_COMMENT_LENGTH: usize = 300;
const LINE_WIDTH: usize = 88;

pub(super) struct Table<'a> {
    pub engine: Engine,
    /// All of them, in their order.
    pub columns: &'a [Column],
}

/// A tool's parameters, and the condition that each adds.
#[derive(Default)]
struct Conditions {
    names: Names,
    params: Map<String, Value>,
    sql: Vec<String>,
}

fn comment(text: &str) -> String {
    prose::plain(text, MAX_COMMENT_LENGTH)
}

/// `items` with commas between them, on as many lines as they need.
fn wrapped(items: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for item in items {
        let used = text.rsplit('\n').next().unwrap_or_default().len();
        text += match text.is_empty() {
            true => "",
            false if used + item.len() > LINE_WIDTH => ",\n  ",
            false => ", ",
        };
        text += &item;
    }
    text
}

impl Table<'_> {
    /// With its schema, where that is needed.
    pub fn name(&self) -> String {
        let Column { schema, table, .. } = &self.columns[0];
        schema.as_ref().map_or_else(|| table.clone(), |schema| format!("{schema}.{table}"))
    }

    /// Why a column is left out, if it is.
    pub fn objection(&self, column: &Column) -> Option<&'static str> {
        if secrets::looks_secret(column, self.engine) {
            return Some("it looks like a secret");
        }
        (column.values(self.engine) == Values::Binary).then_some("it is binary")
    }

    pub fn shown(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| self.objection(column).is_none())
    }

    fn key(&self) -> Vec<&Column> {
        let mut key =
            Vec::from_iter(self.columns.iter().filter(|column| column.key_position.is_some()));
        key.sort_by_key(|column| column.key_position);
        key
    }

    /// As an entry of `types`.
    pub fn record(&self) -> Value {
        let field = |column: &Column| {
            let ty = match column.values(self.engine) {
                Values::Plain(ty) => json!(ty),
                // An array can hold nulls, and further arrays.
                Values::ListOf(_) => json!(["any"]),
                Values::AsText | Values::LooseTime | Values::Uuid | Values::Binary => {
                    json!("string")
                }
            };
            // MySQL's date of zeros is read as none.
            let may_be_zero = self.engine == Engine::MySql && (ty == "date" || ty == "datetime");
            let is_optional = !column.is_required || may_be_zero;
            (column.name.clone(), spec(ty, is_optional, comment(&column.comment)))
        };
        let fields: Map<_, _> = self.shown().map(field).collect();
        let looks_detailed = fields.keys().all(|key| DECLARATION_KEYS.contains(&key.as_str()));
        if looks_detailed { json!({ "fields": fields }) } else { fields.into() }
    }

    /// `None` without a key that a model could be given.
    pub fn get(&self, ty: &str) -> Option<Value> {
        let mut conditions = Conditions::default();
        for column in self.key() {
            let wanted =
                self.parameter_type(column).filter(|_| self.objection(column).is_none())?;
            let name = conditions.add(&column.name, spec(wanted, false, self.meaning(column, "")));
            conditions.sql.push(self.comparison(column, "=", &name));
        }
        let purpose = format!("Get one row of {} by its key.", self.name());
        (!conditions.sql.is_empty()).then(|| self.tool(&purpose, conditions, ty.into(), ""))
    }

    pub fn list(&self, ty: &str) -> Value {
        let mut conditions =
            Conditions { names: Names::without(["cursor"]), ..Conditions::default() };
        for column in self.filtered() {
            self.filter(column, &mut conditions);
        }
        let mut order = self.key();
        if order.is_empty() {
            order.extend(self.shown());
        }
        let sort_key = |column: &&Column| {
            let quoted = self.engine.quote(&column.name);
            // PostgreSQL's `json` has no order.
            let is_json =
                matches!(column.values(self.engine), Values::Plain("any") | Values::ListOf("any"));
            if is_json && self.engine == Engine::Postgres {
                format!("{quoted}::text")
            } else {
                quoted
            }
        };
        let order = format!("order by {}\n", wrapped(order.iter().map(sort_key)));
        let purpose = format!("List the rows of {} that match all the filters given.", self.name());
        let mut tool = self.tool(&purpose, conditions, json!([ty]), &order);
        tool["sql"]["paging"] = true.into();
        tool
    }

    /// What the schema shows to be looked up, or to have few values.
    fn filtered(&self) -> Vec<&Column> {
        let is_whole_key = |column: &Column| column.key_position.is_some() && self.key().len() == 1;
        let usable = || {
            self.shown()
                .filter(|column| self.parameter_type(column).is_some() && !is_whole_key(column))
        };
        let is_telling = |column: &&Column| {
            column.is_indexed
                || column.key_position.is_some()
                || !column.choices().is_empty()
                || column.is_flag(self.engine)
        };
        let is_usual = |column: &&Column| {
            let name = prose::snake(&column.name);
            ["name", "email", "status", "state", "title", "date", "created_at"]
                .iter()
                .any(|word| name.ends_with(word))
        };
        let mut chosen = Vec::from_iter(usable().filter(is_telling));
        chosen.extend(usable().filter(|column| !is_telling(column) && is_usual(column)));
        if chosen.is_empty() || self.key().is_empty() {
            let first = usable().take(FIRST_COLUMNS);
            chosen.extend(first.filter(|column| !is_telling(column) && !is_usual(column)));
        }
        chosen.truncate(MAX_FILTERED_COLUMNS);
        chosen
    }

    fn filter(&self, column: &Column, conditions: &mut Conditions) {
        let ty = self.parameter_type(column).unwrap_or_default();
        let is_time = ty == "date" || ty == "datetime";
        let comparisons: &[_] = match is_time {
            true => &[(" from", ">=", "At or after this."), (" before", "<", "Before this.")],
            false => &[("", "=", "Exactly this.")],
        };
        for (suffix, operator, rule) in comparisons {
            let wanted = spec(ty.clone(), true, self.meaning(column, rule));
            let name = conditions.add(&format!("{}{suffix}", column.name), wanted);
            let test = self.comparison(column, operator, &name);
            conditions.sql.push(format!("(:{name} is null or {test})"));
        }
    }

    /// Of `column` with the parameter `name`.
    fn comparison(&self, column: &Column, operator: &str, name: &str) -> String {
        let quoted = self.engine.quote(&column.name);
        match column.values(self.engine) {
            // So large a number counts milliseconds, which `auto` does not know.
            Values::LooseTime => format!(
                "datetime(iif(abs({quoted}) > 1e11, {quoted} / 1000, {quoted}), 'auto') {operator} datetime(:{name})"
            ),
            Values::Uuid => format!("{quoted} {operator} unhex(replace(:{name}, '-', ''))"),
            _ => format!("{quoted} {operator} :{name}"),
        }
    }

    /// `None` if a row is not looked up by such values.
    fn parameter_type(&self, column: &Column) -> Option<Value> {
        let choices = column.choices();
        match column.values(self.engine) {
            Values::Plain(_) if !choices.is_empty() => Some(json!({ "enum": choices })),
            Values::Plain("any" | "number")
            | Values::ListOf(_)
            | Values::AsText
            | Values::Binary => None,
            Values::Plain(ty) => Some(ty.into()),
            Values::Uuid => Some("string".into()),
            Values::LooseTime => column.key_position.is_none().then(|| "datetime".into()),
        }
    }

    fn meaning(&self, column: &Column, rule: &str) -> String {
        let comment = comment(&column.comment);
        match (comment.trim_end_matches('.'), rule) {
            ("", "") => format!("Its {}.", column.name),
            ("", rule) => rule.to_owned(),
            (comment, rule) => format!("{comment}. {rule}").trim_end().to_owned(),
        }
    }

    fn tool(&self, purpose: &str, conditions: Conditions, returns: Value, order: &str) -> Value {
        let Column { schema, table, table_comment, .. } = &self.columns[0];
        let selected = |column: &Column| {
            let quoted = self.engine.quote(&column.name);
            match column.values(self.engine) {
                Values::AsText | Values::LooseTime => {
                    format!("{} as {quoted}", (self.engine.dialect().as_text)(&quoted))
                }
                Values::Uuid => format!("lower(hex({quoted})) as {quoted}"),
                _ => quoted,
            }
        };
        let parts = schema.iter().chain([table]).map(|part| self.engine.quote(part));
        let mut query = format!(
            "select {}\nfrom {}\n",
            wrapped(self.shown().map(selected)),
            Vec::from_iter(parts).join(".")
        );
        if !conditions.sql.is_empty() {
            query += &format!("where {}\n", conditions.sql.join("\n  and "));
        }
        let description = format!("{purpose} {}", comment(table_comment));
        let mut tool = json!({ "description": description.trim_end() });
        if !conditions.params.is_empty() {
            tool["params"] = conditions.params.into();
        }
        tool["returns"] = returns;
        tool["sql"] = json!({ "source": super::SOURCE, "query": query + order });
        tool
    }
}

impl Conditions {
    /// Returns the name that the parameter gets.
    fn add(&mut self, wanted: &str, spec: Value) -> String {
        let name = self.names.snake(&wanted[..wanted.floor_char_boundary(48)]);
        self.params.insert(name.clone(), spec);
        name
    }
}

/// A type as a catalog writes it.
fn spec(ty: Value, is_optional: bool, description: String) -> Value {
    let mut spec = match ty {
        Value::String(name) if description.is_empty() => {
            return (name + if is_optional { "?" } else { "" }).into();
        }
        Value::Object(_) => ty,
        base => json!({ "type": base }),
    };
    if is_optional {
        spec["optional"] = true.into();
    }
    if !description.is_empty() {
        spec["description"] = description.into();
    }
    spec
}
