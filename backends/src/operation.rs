//! An action together with the type of its result.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use schemars::JsonSchema;

use crate::{Capped, Caps, Envelope, Environment, Json, Page, Shape, Trimmed, Variables};

/// An action `A`, such as a request or a query, whose result is a `T`.
pub struct Operation<A, T = Json> {
    pub(crate) plan: Plan<A>,
    result: PhantomData<fn() -> T>,
}

/// An operation without its Rust type, so that a driver is compiled once and not for each tool.
#[cfg_attr(not(feature = "postgres"), allow(dead_code, reason = "the drivers read these"))]
pub(crate) struct Plan<A> {
    /// Unlike that of any other, as a key for what a driver has prepared.
    pub id: u64,
    pub action: A,
    /// `None` if the call only succeeds or fails.
    pub returns: Option<Shape>,
}

impl<A> Deref for Plan<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.action
    }
}

impl<A: Variables, T> Operation<A, T> {
    fn with(action: A, returns: Option<Shape>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        // The variables were found to be set when the sources were opened.
        let action = Environment::default().fill(action);
        let plan = Plan { id: NEXT_ID.fetch_add(1, Relaxed), action, returns };
        Self { plan, result: PhantomData }
    }

    /// One whose result is a `T` as it is.
    pub fn new(action: A) -> Self
    where
        T: JsonSchema,
    {
        Self::with(action, Some(Shape::of::<T>()))
    }

    /// Replaces the default [`Caps`].
    #[must_use]
    pub fn limit(mut self, rows: usize, bytes: usize) -> Self {
        self.plan.returns = self.plan.returns.map(|shape| shape.capped(Caps { rows, bytes }));
        self
    }

    /// Says that its result is for other code to read, and not for a model.
    #[must_use]
    pub fn internal(mut self) -> Self {
        self.plan.returns = self.plan.returns.map(Shape::internal);
        self
    }
}

impl<A: Variables, T: JsonSchema> Operation<A, Capped<T>> {
    /// One whose result can be cut, and is not a record.
    pub fn capped(action: A) -> Self {
        Self::with(action, Some(Shape::of::<T>()))
    }
}

impl<A: Variables, T: JsonSchema> Operation<A, Trimmed<T>> {
    /// One whose result is a record with lists that can be cut.
    pub fn trimmed(action: A) -> Self {
        Self::with(action, Some(Shape::of::<T>().within(Envelope::Trimmed)))
    }
}

impl<A: Variables, T: JsonSchema> Operation<A, Page<T>> {
    /// One whose result is a list in pages. Its last argument is the cursor.
    pub fn paged(action: A) -> Self {
        Self::with(action, Some(Shape::of::<T>().within(Envelope::Paged)))
    }
}

impl<A: Variables> Operation<A, ()> {
    /// One that only succeeds or fails, or whose answer is a file.
    pub fn without_result(action: A) -> Self {
        Self::with(action, None)
    }
}

impl<A: Variables> Operation<A, Json> {
    /// One of a served catalog, whose result has a shape and no Rust type.
    pub fn untyped(action: A, returns: Option<Shape>) -> Self {
        Self::with(action, returns)
    }
}
