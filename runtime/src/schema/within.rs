//! Questions about a schema's node together with all that it holds.

use std::collections::BTreeSet;

use catalogen_rules::schema::{Node, Schema};
use catalogen_rules::{Constraint, Number};

/// Whether there is a rule that the Rust type would not keep by itself.
pub(super) fn has_added_rules(node: &Node, schema: &Schema) -> bool {
    any(node, schema, |node| node.unique_items || !node.constraints.iter().all(is_of_a_type))
}

/// Whether an object has fields and takes other names too, so that an alias could pass for one of those.
pub(super) fn has_open_struct(schema: &Schema) -> bool {
    any(&schema.root, schema, |node| {
        let is_closed = node.additional.as_ref().is_some_and(|rest| rest.admits_nothing);
        !is_closed && !node.properties.in_order().is_empty()
    })
}

fn is_of_a_type(constraint: &Constraint) -> bool {
    match constraint {
        Constraint::Format(_) => true,
        Constraint::Minimum(Number::Whole(least)) => {
            [0, i8::MIN.into(), i16::MIN.into(), i32::MIN.into()].contains(least)
        }
        Constraint::Maximum(Number::Whole(most)) => {
            [7, 8, 15, 16, 31, 32].iter().any(|bits| *most == (1 << bits) - 1)
        }
        _ => false,
    }
}

fn any(node: &Node, schema: &Schema, test: impl Fn(&Node) -> bool) -> bool {
    let mut followed = BTreeSet::new();
    let mut waiting = vec![node];
    while let Some(node) = waiting.pop() {
        if test(node) {
            return true;
        }
        let reference = node.reference.filter(|index| followed.insert(*index));
        waiting.extend(reference.map(|index| &schema.definitions[index]));
        waiting.extend(node.properties.in_order().iter().map(|property| &property.node));
        waiting.extend(node.patterned.iter().map(|(_, rules)| rules));
        waiting.extend([&node.items, &node.additional].into_iter().filter_map(Option::as_deref));
        waiting.extend(
            [&node.prefix_items, &node.all_of, &node.any_of, &node.one_of].into_iter().flatten(),
        );
    }
    false
}
