//! Turns a function that `complete` or `list` names into a handler.
//!
//! Its shapes cannot share an impl, so each has its own, which a type parameter keeps apart.

use std::sync::Arc;

use catalogen_rules::Invalid;
use futures_util::future::BoxFuture;

use crate::states::States;
use crate::{
    Arguments, Completion, Context, Handler, ListQuery, ListedResource, ResourcePage, ToolError,
};

/// A function that can be a `Handler<T>`.
#[diagnostic::on_unimplemented(
    message = "this function cannot supply completions or a list",
    note = "for `complete`, write `fn(typed: &str) -> Vec<String>`, or take a `Completion`",
    note = "for `list`, write `fn() -> Vec<ListedResource>`, or take a `ListQuery`",
    note = "either can be async, take `&State` first, and return a `Result<_, ToolError>`"
)]
pub trait Callback<T, Shape> {
    fn into_handler(self, states: &States) -> Result<Handler<T>, Invalid>;
}

/// What such a function gives.
pub trait Answer: Send + 'static {
    /// What it is asked.
    type Query: Send;

    fn query(arguments: &Arguments, context: Context) -> Result<Self::Query, ToolError>;
}

impl Answer for Vec<String> {
    type Query = Completion;

    fn query(arguments: &Arguments, context: Context) -> Result<Completion, ToolError> {
        let others: Option<_> = arguments.get("arguments")?;
        Ok(Completion {
            typed: arguments.get("value")?,
            arguments: others.unwrap_or_default(),
            context,
        })
    }
}

impl Answer for ResourcePage {
    type Query = ListQuery;

    fn query(arguments: &Arguments, context: Context) -> Result<ListQuery, ToolError> {
        Ok(ListQuery { cursor: arguments.get("cursor")?, context })
    }
}

/// What stands for a `T`.
pub trait Value<T> {
    fn convert(self) -> Result<T, ToolError>;
}

impl<Item: ToString> Value<Vec<String>> for Vec<Item> {
    fn convert(self) -> Result<Vec<String>, ToolError> {
        Ok(self.iter().map(Item::to_string).collect())
    }
}

impl Value<ResourcePage> for Vec<ListedResource> {
    fn convert(self) -> Result<ResourcePage, ToolError> {
        Ok(self.into())
    }
}

impl Value<Self> for ResourcePage {
    fn convert(self) -> Result<Self, ToolError> {
        Ok(self)
    }
}

impl<T, V: Value<T>, E: Into<ToolError>> Value<T> for Result<V, E> {
    fn convert(self) -> Result<T, ToolError> {
        self.map_err(E::into)?.convert()
    }
}

type Pending<'a, T> = BoxFuture<'a, Result<T, ToolError>>;

/// A [`Value`], or a future of one.
pub trait Returned<'a, T, Timing> {
    fn pending(self) -> Pending<'a, T>;
}

pub enum Now {}
pub enum Later {}

impl<'a, T: Send + 'a, V: Value<T>> Returned<'a, T, Now> for V {
    fn pending(self) -> Pending<'a, T> {
        Box::pin(std::future::ready(self.convert()))
    }
}

impl<'a, T, F: Future<Output: Value<T>> + Send + 'a> Returned<'a, T, Later> for F {
    fn pending(self) -> Pending<'a, T> {
        Box::pin(async { self.await.convert() })
    }
}

/// A function of the tuple `Inputs`. Unlike `Fn`, it lets the result borrow from those for `'a`.
pub trait Start<'a, Inputs, T, Timing>: Send + Sync + 'static {
    fn start(&self, inputs: Inputs) -> Pending<'a, T>;
}

macro_rules! start {
    ($($input:ident: $Input:ident),*) => {
        impl<'a, F, R, T, Timing, $($Input),*> Start<'a, ($($Input,)*), T, Timing> for F
        where
            F: Fn($($Input),*) -> R + Send + Sync + 'static,
            R: Returned<'a, T, Timing>,
        {
            fn start(&self, ($($input,)*): ($($Input,)*)) -> Pending<'a, T> {
                self($($input),*).pending()
            }
        }
    };
}

start!();
start!(first: A);
start!(first: A, second: B);

/// `shared` is all that `run` needs from call to call.
fn handler<C: Send + Sync + 'static, T: Answer>(
    shared: C,
    run: for<'a> fn(&'a C, T::Query) -> Pending<'a, T>,
) -> Result<Handler<T>, Invalid> {
    let shared = Arc::new(shared);
    Ok(Handler::new(move |arguments, context| {
        let shared = Arc::clone(&shared);
        async move { run(&shared, T::query(&arguments, context)?).await }
    }))
}

impl<F, T: Answer, Timing> Callback<T, (Timing, fn())> for F
where
    F: for<'a> Start<'a, (T::Query,), T, Timing>,
{
    fn into_handler(self, _: &States) -> Result<Handler<T>, Invalid> {
        handler(self, |function, query: T::Query| function.start((query,)))
    }
}

impl<F, S, T: Answer, Timing> Callback<T, (Timing, fn(), S)> for F
where
    F: for<'a> Start<'a, (&'a S, T::Query), T, Timing>,
    S: Send + Sync + 'static,
{
    fn into_handler(self, states: &States) -> Result<Handler<T>, Invalid> {
        handler((self, states.get::<S>()?), |(function, state), query: T::Query| {
            function.start((&**state, query))
        })
    }
}

impl<F, Timing> Callback<Vec<String>, (Timing,)> for F
where
    F: for<'a> Start<'a, (&'a str,), Vec<String>, Timing>,
{
    fn into_handler(self, _: &States) -> Result<Handler<Vec<String>>, Invalid> {
        handler(self, |function, query: Completion| {
            Box::pin(async move { function.start((query.typed.as_str(),)).await })
        })
    }
}

impl<F, S, Timing> Callback<Vec<String>, (Timing, Arc<S>)> for F
where
    F: for<'a> Start<'a, (&'a S, &'a str), Vec<String>, Timing>,
    S: Send + Sync + 'static,
{
    fn into_handler(self, states: &States) -> Result<Handler<Vec<String>>, Invalid> {
        handler((self, states.get::<S>()?), |(function, state), query: Completion| {
            Box::pin(async move { function.start((&**state, query.typed.as_str())).await })
        })
    }
}

impl<F, Timing> Callback<ResourcePage, (Timing,)> for F
where
    F: for<'a> Start<'a, (), ResourcePage, Timing>,
{
    fn into_handler(self, _: &States) -> Result<Handler<ResourcePage>, Invalid> {
        handler(self, |function, _: ListQuery| function.start(()))
    }
}

impl<F, S, Timing> Callback<ResourcePage, (Timing, Arc<S>)> for F
where
    F: for<'a> Start<'a, (&'a S,), ResourcePage, Timing>,
    S: Send + Sync + 'static,
{
    fn into_handler(self, states: &States) -> Result<Handler<ResourcePage>, Invalid> {
        handler((self, states.get::<S>()?), |(function, state), _: ListQuery| {
            function.start((&**state,))
        })
    }
}
