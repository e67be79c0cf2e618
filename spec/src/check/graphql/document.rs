//! What a GraphQL document says of itself: its variables, and the fields that its answer will have.

use std::collections::HashSet;

use catalogen_rules::Invalid;
use graphql_parser::query::{self, Definition, OperationDefinition, Selection};
use indexmap::IndexMap;

type SelectionSet<'a> = query::SelectionSet<'a, &'a str>;
pub(super) type Variable<'a> = query::VariableDefinition<'a, &'a str>;
pub(super) type VariableType<'a> = query::Type<'a, &'a str>;

pub(super) struct Document<'a> {
    pub is_mutation: bool,
    pub variables: Vec<Variable<'a>>,
    top: SelectionSet<'a>,
    fragments: IndexMap<&'a str, SelectionSet<'a>>,
}

/// An object in the answer, as all the selections that add to it.
#[derive(Clone)]
pub(super) struct Selected<'d, 'a> {
    document: &'d Document<'a>,
    sets: Vec<&'d SelectionSet<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Invalid> {
        let parsed = query::parse_query::<&str>(text).map_err(|error| {
            let message = error.to_string().replace("query parse error: Parse error ", "");
            Invalid::new("this is not GraphQL", Vec::from_iter(message.lines()).join("; "))
        })?;
        let mut operations = Vec::new();
        let mut fragments = IndexMap::new();
        for definition in parsed.definitions {
            match definition {
                Definition::Fragment(one) => drop(fragments.insert(one.name, one.selection_set)),
                Definition::Operation(operation) => operations.push(operation),
            }
        }
        let Ok([operation]) = <[_; 1]>::try_from(operations) else {
            return Err(Invalid::new("a tool sends one operation", "give each a tool of its own"));
        };
        let (is_mutation, variables, top) = match operation {
            OperationDefinition::SelectionSet(top) => (false, Vec::new(), top),
            OperationDefinition::Query(one) => (false, one.variable_definitions, one.selection_set),
            OperationDefinition::Mutation(one) => {
                (true, one.variable_definitions, one.selection_set)
            }
            OperationDefinition::Subscription(_) => {
                return Err(Invalid::new("a call cannot wait on a subscription", "use a query"));
            }
        };
        Ok(Self { is_mutation, variables, top, fragments })
    }

    pub fn data(&self) -> Selected<'_, 'a> {
        Selected { document: self, sets: vec![&self.top] }
    }
}

impl<'a> Selected<'_, 'a> {
    /// By their aliases, where they have them.
    pub fn fields(&self) -> IndexMap<&'a str, Self> {
        let mut fields = IndexMap::new();
        let mut open = self.sets.clone();
        let mut spread = HashSet::new();
        while let Some(set) = open.pop() {
            for selection in &set.items {
                match selection {
                    Selection::Field(field) => {
                        let empty = || Self { document: self.document, sets: Vec::new() };
                        let entry = fields.entry(field.alias.unwrap_or(field.name));
                        entry.or_insert_with(empty).sets.push(&field.selection_set);
                    }
                    Selection::InlineFragment(inline) => open.push(&inline.selection_set),
                    Selection::FragmentSpread(one) if spread.insert(one.fragment_name) => {
                        open.extend(self.document.fragments.get(one.fragment_name));
                    }
                    Selection::FragmentSpread(_) => {}
                }
            }
        }
        fields
    }

    /// What is at a dotted `path`. Below a field with no selection, such as JSON, anything may be.
    pub fn at(&self, path: &str) -> Result<Self, Invalid> {
        let mut found = self.clone();
        for name in path.split_terminator('.').filter(|name| name.parse::<i64>().is_err()) {
            let mut fields = found.fields();
            if fields.is_empty() {
                break;
            }
            found = fields.swap_remove(name).ok_or_else(|| {
                let advice = catalogen_rules::name::suggest(name, fields.keys().copied());
                Invalid::new(format!("the query does not ask for `{path}`"), advice)
            })?;
        }
        Ok(found)
    }
}
