use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;
use std::sync::Arc;

use catalogen_rules::Invalid;

/// Shared values, by type.
#[derive(Default)]
pub struct States {
    /// Each is an `Arc` of its type. That much can be downcast even where the type is a trait object.
    by_type: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
    /// One for each type that was supplied more than once.
    pub(crate) conflicts: Vec<Invalid>,
}

fn conflict<T: ?Sized>() -> Invalid {
    Invalid::new(
        format!(
            "two states have the type `{}`, and a function cannot say which it means",
            type_name::<T>()
        ),
        "wrap each in a struct of its own",
    )
}

impl States {
    pub(crate) fn insert<T: Any + Send + Sync>(&mut self, state: T) {
        if self.by_type.insert(TypeId::of::<T>(), Box::new(Arc::new(state))).is_some() {
            self.conflicts.push(conflict::<T>());
        }
    }

    /// The state of this type, or what to tell the author.
    pub fn get<T: ?Sized + Any + Send + Sync>(&self) -> Result<Arc<T>, Invalid> {
        let plain = self.exactly();
        let shared = self.exactly::<Arc<T>>().map(|state| Arc::clone(&*state));
        if plain.is_some() && shared.is_some() {
            return Err(conflict::<T>().within("cannot be served"));
        }
        plain.or(shared).ok_or_else(|| {
            let name = type_name::<T>();
            let remedy = match name.starts_with("dyn ") {
                true => format!(
                    "supply it as an `Arc<{name}>`, with `main!(state = …)` or `Builder::state`"
                ),
                false => "supply it with `main!(state = …)` or `Builder::state`, \
                    and take it as a plain reference"
                    .to_owned(),
            };
            Invalid::new(format!("needs state of type `{name}`"), remedy)
        })
    }

    fn exactly<T: ?Sized + Any>(&self) -> Option<Arc<T>> {
        self.by_type.get(&TypeId::of::<T>())?.downcast_ref().cloned()
    }
}
