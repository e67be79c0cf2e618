//! Parameters compiled into the advertised schema and the check that enforces it.

use std::collections::BTreeMap;

use catalogen_rules::Invalid;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use super::{Handler, Parameter, host_keys};
use crate::schema::normalise::{self, Direction};
use crate::schema::raw::{self, Member};
use crate::schema::serde_view::{Readers, SerdeView};
use crate::schema::{Leniency, Validator, Violation, Violations, close, composed, too_complex};
use crate::{Arguments, Caller, ToolError};

pub(crate) struct Signature {
    pub schema: Value,
    rules: Rules,
    readers: Readers,
    strict: Vec<String>,
    /// JSON by name. Only parameters' own: serde applies those of types, which can vary by call.
    defaults: Vec<(String, String)>,
    /// Claim by parameter, and the rules for their values.
    claims: Option<(Vec<(String, String)>, Validator)>,
    pub completers: BTreeMap<String, Handler<Vec<String>>>,
}

enum Rules {
    Compiled(Box<Validator>),
    /// For types that serde must be asked about at each call.
    WithSerde(Box<Validator>),
    #[cfg(feature = "jsonschema")]
    Verbatim(crate::schema::verbatim::Verbatim),
}

impl Signature {
    pub(super) fn compile(
        parameters: Vec<Parameter>,
        verbatim: Option<Value>,
    ) -> Result<Self, Invalid> {
        let (mut from_caller, mut parameters): (Vec<_>, Vec<_>) =
            parameters.into_iter().partition(|parameter| parameter.claim.is_some());
        let defaults: Vec<_> = parameters
            .iter()
            .filter_map(|p| Some((p.name.clone(), p.default()?.to_string())))
            .collect();
        let (rules, schema) = match verbatim {
            Some(schema) => (Rules::verbatim(&schema)?, schema),
            None => {
                let noted = object_schema(&mut parameters)?;
                let mut schema = noted.clone();
                normalise::remove_notes(&mut schema);
                let is_typed = parameters.iter().all(|parameter| parameter.reader.is_some());
                let validator = Validator::compile(if is_typed { &noted } else { &schema })?;
                if let Some(broken) = defaults
                    .iter()
                    .flat_map(|(name, json)| validator.check_member(name, json, Leniency::Strict))
                    .next()
                {
                    return Err(Invalid::because(broken).within("the default breaks a rule"));
                }
                match is_typed && validator.could_miss_aliases() {
                    true => (Rules::WithSerde(validator.into()), schema),
                    false => (Rules::Compiled(validator.into()), schema),
                }
            }
        };
        if let Some(both) =
            from_caller.iter().find(|hidden| schema["properties"].get(&hidden.name).is_some())
        {
            return Err(Invalid::new(
                format!("two parameters are named `{}`", both.name),
                "rename one",
            ));
        }
        let claim_rules = Validator::compile(&object_schema(&mut from_caller)?)?;
        let claims: Vec<_> =
            from_caller.into_iter().filter_map(|p| Some((p.name, p.claim?))).collect();
        Ok(Self {
            schema,
            rules,
            readers: readers(&parameters),
            defaults,
            strict: parameters.iter().filter(|p| p.is_strict).map(|p| p.name.clone()).collect(),
            claims: (!claims.is_empty()).then_some((claims, claim_rules)),
            completers: parameters
                .into_iter()
                .filter_map(|p| Some((p.name, p.completer?)))
                .collect(),
        })
    }

    /// Whether the schema is advertised as its author gave it.
    pub fn is_verbatim(&self) -> bool {
        !matches!(self.rules, Rules::Compiled(_) | Rules::WithSerde(_))
    }

    pub fn has_claims(&self) -> bool {
        self.claims.is_some()
    }

    /// Each advertised parameter: its name, its schema, and whether it is required.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Value, bool)> {
        let is_required = |name: &str| {
            self.schema["required"].as_array().is_some_and(|all| all.iter().any(|n| n == name))
        };
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        properties.map(move |(name, schema)| (name.as_str(), schema, is_required(name)))
    }

    /// Checks a tool's arguments.
    pub fn check(&self, given: &[Member<'_>], caller: &Caller) -> Result<Arguments, ToolError> {
        let is_strict = |name: &str| self.strict.iter().any(|strict| strict == name);
        self.check_with(&host_keys::remove(given, &self.schema), caller, &|name| {
            if is_strict(name) { Leniency::Strict } else { Leniency::Lenient }
        })
    }

    /// Checks arguments that can only travel as strings: a prompt's, or a URI's.
    pub fn check_strings(
        &self,
        given: &[Member<'_>],
        caller: &Caller,
    ) -> Result<Arguments, ToolError> {
        self.check_with(given, caller, &|_| Leniency::Lenient)
    }

    fn check_with(
        &self,
        given: &[Member<'_>],
        caller: &Caller,
        leniency: &dyn Fn(&str) -> Leniency,
    ) -> Result<Arguments, ToolError> {
        let mut arguments = self
            .rules
            .check(given, leniency, &self.readers)
            .map_err(|broken| ToolError::bad_arguments(&broken))?;
        for (name, json) in &self.defaults {
            if arguments.json(name).is_none() {
                arguments.push(name, json);
            }
        }
        if let Some((claims, rules)) = &self.claims {
            // A verbatim schema can let through a name that only the caller's identity may set.
            claims.iter().for_each(|(name, _)| arguments.remove(name));
            claimed(claims, rules, caller)?
                .iter()
                .for_each(|(name, json)| arguments.push(name, json));
        }
        Ok(arguments)
    }
}

impl Parameter {
    /// The first of its rules that `value` breaks, if any.
    pub fn violation(self, value: &Value) -> Option<Violation> {
        let name = self.name.clone();
        let validator = Validator::compile(&object_schema(&mut [self]).ok()?).ok()?;
        validator.check_member(&name, &value.to_string(), Leniency::Strict).into_iter().next()
    }
}

fn claimed(
    claims: &[(String, String)],
    rules: &Validator,
    caller: &Caller,
) -> Result<Arguments, ToolError> {
    let mut values = Vec::new();
    for (name, claim) in claims {
        // Even for an optional parameter: without its value, a filter on the caller would be left out.
        let json = match caller.required_claim(claim)? {
            // As a string, a number suits a parameter of either type.
            Value::Number(number) => raw::quote(&number.to_string()),
            value => value.to_string(),
        };
        values.push((name, json));
    }
    let members = raw::borrowed(&values);
    let checked = rules.check(&members, &|_| Leniency::Lenient).map_err(|_| {
        let is_broken = |index: &usize| {
            let (name, json) = &values[*index];
            !rules.check_member(name, json, Leniency::Lenient).is_empty()
        };
        crate::caller::lacking(&claims[(0..claims.len()).find(is_broken).unwrap_or(0)].1)
    })?;
    Ok(Arguments::of(&checked))
}

impl Rules {
    fn verbatim(schema: &Value) -> Result<Self, Invalid> {
        if schema["type"] != "object" {
            return Err(Invalid::because(r#"`input_schema` needs `"type": "object"` at its root"#));
        }
        #[cfg(feature = "jsonschema")]
        return crate::schema::verbatim::Verbatim::compile(schema).map(Self::Verbatim);
        #[cfg(not(feature = "jsonschema"))]
        Err(Invalid::new(
            "`input_schema` needs catalogen's feature `jsonschema`",
            "turn it on in Cargo.toml",
        ))
    }

    fn check(
        &self,
        given: &[Member<'_>],
        leniency: &dyn Fn(&str) -> Leniency,
        readers: &Readers,
    ) -> Result<Arguments, Violations> {
        match self {
            Self::Compiled(validator) => match validator.check(given, leniency) {
                Ok(checked) if readers.take_coerced(&checked) => Ok(Arguments::of(&checked)),
                Err(broken) if readers.is_empty() => Err(broken),
                _ => check_with_serde(validator, given, leniency, readers),
            },
            Self::WithSerde(validator) => check_with_serde(validator, given, leniency, readers),
            #[cfg(feature = "jsonschema")]
            Self::Verbatim(schema) => {
                let checked = schema.check(&raw::object(given.iter().cloned()))?;
                Ok(Arguments::of(&raw::members(&checked).unwrap_or_default()))
            }
        }
    }
}

fn readers(parameters: &[Parameter]) -> Readers {
    let named = parameters.iter().filter(|parameter| !parameter.is_flattened);
    Readers {
        named: named.filter_map(|p| Some((p.name.clone(), p.reader?))).collect(),
        flattened: parameters
            .iter()
            .find(|parameter| parameter.is_flattened)
            .and_then(|p| p.reader),
    }
}

fn check_with_serde(
    validator: &Validator,
    given: &[Member<'_>],
    leniency: &dyn Fn(&str) -> Leniency,
    readers: &Readers,
) -> Result<Arguments, Violations> {
    // serde stops at the first slip, and cannot be asked about a value that was coerced. So what one
    // round mended is checked by the next.
    const MAX_ROUNDS: usize = 8;
    let mut text = raw::object(given.iter().cloned());
    let mut as_given = None;
    for _ in 0..MAX_ROUNDS {
        let members = raw::members(&text).expect("it was made of members");
        let serde = SerdeView::new(readers, &text, &members);
        let (checked, violations) = validator.check_with(&members, leniency, Some(&serde));
        let mended = raw::object(checked.iter().cloned());
        if mended == text || serde.is_spent() {
            return match violations.is_empty() {
                true => Ok(Arguments::of(&checked)),
                false => Err(as_given.unwrap_or(violations)),
            };
        }
        as_given = as_given.or(Some(violations).filter(|broken| !broken.is_empty()));
        text = mended;
    }
    Err(too_complex())
}

#[derive(Default)]
struct Object {
    properties: Map<String, Value>,
    required: Vec<Value>,
    additional: Option<Value>,
}

fn object_schema(parameters: &mut [Parameter]) -> Result<Value, Invalid> {
    let mut generator = normalise::generator(Direction::In);
    let mut object = Object::default();
    for parameter in &mut *parameters {
        object
            .add(parameter, &mut generator)
            .map_err(|error| error.within(format_args!("parameter `{}`", parameter.name)))?;
    }
    let mut root: Schema = json_schema!({ "type": "object", "properties": object.properties });
    if !object.required.is_empty() {
        root.insert("required".to_owned(), object.required.into());
    }
    root.insert("additionalProperties".to_owned(), object.additional.unwrap_or(false.into()));
    if parameters.iter().any(Parameter::is_derived) {
        let extended = close::definitions(&root, &mut generator);
        if parameters.iter().all(Parameter::is_derived) {
            composed::close(&mut root, &mut generator, &extended);
        }
    }
    Ok(normalise::finish(root, generator, Direction::In))
}

impl Object {
    fn add(
        &mut self,
        parameter: &mut Parameter,
        generator: &mut SchemaGenerator,
    ) -> Result<(), Invalid> {
        let mut schema = parameter.schema(generator)?;
        if !parameter.is_flattened {
            self.required.extend((!parameter.is_optional).then(|| parameter.name.clone().into()));
            return self.insert(parameter.name.clone(), schema.into());
        }
        let is_plain =
            ["oneOf", "anyOf", "allOf"].iter().all(|keyword| !schema.contains_key(*keyword));
        if schema.get("type").is_none_or(|kind| kind != "object")
            || !is_plain
            || parameter.is_optional
        {
            return Err(Invalid::new(
                "only a plain struct can be flattened, since hosts need one flat object",
                "remove `flatten`",
            ));
        }
        if let Some(Value::Array(required)) = schema.remove("required") {
            self.required.extend(required);
        }
        self.additional = schema.remove("additionalProperties");
        let Some(Value::Object(fields)) = schema.remove("properties") else { return Ok(()) };
        fields.into_iter().try_for_each(|(name, field)| self.insert(name, field))
    }

    fn insert(&mut self, name: String, schema: Value) -> Result<(), Invalid> {
        match self.properties.insert(name.clone(), schema) {
            Some(_) => {
                Err(Invalid::new(format!("two parameters are named `{name}`"), "rename one"))
            }
            None => Ok(()),
        }
    }
}
