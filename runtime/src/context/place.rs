//! A call's place among those in flight, held until its handler has really stopped.

use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};

use super::Context;
use crate::lock::Mutex;
use crate::shares::Permit;

#[derive(Default)]
pub(crate) struct Place {
    permit: Mutex<Option<Permit>>,
    /// A confirmation's handler starts another.
    occupants: AtomicUsize,
}

impl Place {
    /// Replaces the permit. A blocking handler keeps it after a cancellation, until it returns.
    pub fn hold(&self, permit: Option<Permit>) {
        let previous = std::mem::replace(&mut *self.permit.lock(), permit);
        drop(previous);
    }
}

/// A handler that has not yet stopped.
pub(crate) struct Occupant(pub Context);

impl Occupant {
    pub fn new(context: Context) -> Self {
        context.0.place.occupants.fetch_add(1, AcqRel);
        Self(context)
    }
}

impl Drop for Occupant {
    fn drop(&mut self) {
        let place = &self.0.0.place;
        if place.occupants.fetch_sub(1, AcqRel) == 1 {
            place.hold(None);
        }
    }
}
