//! Drives a task to its end, on the replica that started it.

use std::sync::Arc;
use std::time::SystemTime;

use serde_json::value::RawValue;
use tokio::sync::Notify;

use super::record::{Ending, POLL_EVERY, PRESUMED_DEAD, Record};
use crate::error::Cause;
use crate::journal::Outcome;
use crate::manifest::Erased;
use crate::server::Core;
use crate::server::invoke::tool_answer;
use crate::server::record::error_type;
use crate::server::run::{Run, Step};
use crate::shares::{Holder, Permit};
use crate::wire::shape::Structure;
use crate::wire::{Revision, RpcError};
use crate::{Output, ToolError};

/// A task's place among those that run here.
pub(in crate::server) struct Place {
    core: Arc<Core>,
    pub id: String,
    nudge: Arc<Notify>,
    /// The handler takes this over, since it may run on after its task is cancelled.
    pub permit: Option<Permit>,
}

impl Place {
    pub fn take(core: &Arc<Core>, holder: Holder, id: String) -> Option<Self> {
        let permit = core.task_places.try_acquire(holder, 1)?;
        let nudge = Arc::<Notify>::default();
        core.tasks.lock().insert(id.clone(), nudge.clone());
        Some(Self { core: core.clone(), id, nudge, permit: Some(permit) })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.core.tasks.lock().remove(&self.id);
    }
}

pub(super) struct Runner {
    pub place: Place,
    pub record: Record,
    pub run: Run,
    pub tool: String,
    pub structure: Structure,
}

impl Runner {
    pub async fn run_to_end(mut self, first: Option<Step>) {
        let ending = self.drive(first).await;
        if let Some(entry) = &self.run.context.0.entry {
            entry.finish(Outcome::Cancelled, None);
        }
        let Some(mut ending) = ending else { return };
        drop(self.run);
        let store = &*self.place.core.services.store;
        // The result exists nowhere else, so outlast a short outage of the store.
        while let Err(error) = self.record.end(store, &ending).await {
            if error.cause == Cause::Busy && matches!(ending, Ending::Completed(_)) {
                let message = format!("The task ran, but its result could not be kept. {error}");
                ending = Ending::Failed(RpcError::from(ToolError { message, ..error }).to_json());
                continue;
            }
            tracing::error!("cannot save a task's result: {error}");
            if self.record.seen.elapsed().is_ok_and(|silence| silence > PRESUMED_DEAD) {
                break;
            }
            tokio::time::sleep(POLL_EVERY).await;
        }
    }

    /// `None` if the task was ended from outside, or outlived its time.
    async fn drive(&mut self, mut step: Option<Step>) -> Option<Ending> {
        let mut is_unsaved = false;
        while !self.record.life_left().is_zero() {
            match step {
                Some(Step::Done(result)) => return Some(self.ending(result.map(Erased::typed))),
                Some(Step::Asks(questions)) => {
                    self.record.questions.extend(questions);
                    self.record.updated = SystemTime::now();
                    is_unsaved = true;
                }
                None => {}
            }
            match self.exchange_with_store(&mut is_unsaved).await {
                Ok(true) => return None,
                Ok(false) => {}
                Err(error) => tracing::error!("cannot reach a task's record: {error}"),
            }
            // A task's own timeout does not run while the user is being asked.
            let is_working = self.record.questions.is_empty();
            step = tokio::select! {
                step = self.run.step(), if is_working => Some(step),
                () = self.place.nudge.notified() => None,
                () = tokio::time::sleep(POLL_EVERY) => None,
                _ = self.place.core.closing.wait() => return Some(Ending::interrupted()),
            };
        }
        None
    }

    /// Reads new answers from the store, and writes a heartbeat. Returns whether the task has been ended.
    async fn exchange_with_store(&mut self, is_unsaved: &mut bool) -> Result<bool, ToolError> {
        let store = &*self.place.core.services.store;
        for (key, answer) in self.record.take_answers(store).await? {
            self.run.context.0.dialogue.supply(key, answer);
            self.record.updated = SystemTime::now();
            *is_unsaved = true;
        }
        if *is_unsaved
            || self.record.seen.elapsed().is_ok_and(|silence| silence > PRESUMED_DEAD / 3)
        {
            self.record.save(store).await?;
            *is_unsaved = false;
        }
        Ok(self.record.ending(store).await?.is_some())
    }

    fn ending(&self, result: Result<Output, ToolError>) -> Ending {
        if let (Some(entry), Err(error)) = (&self.run.context.0.entry, &result) {
            entry.note_error(error);
        }
        let revision = Revision::default();
        let response = tool_answer(&self.tool, result, self.structure, revision);
        if let Some(entry) = &self.run.context.0.entry {
            entry.finish(Outcome::Ok, error_type(&response).as_deref());
        }
        match response {
            Err(rpc_error) => Ending::Failed(rpc_error.to_json()),
            Ok(answer) => {
                let json = answer.into_json(revision, self.place.core.surface().info(revision));
                Ending::Completed(RawValue::from_string(json).expect("a result is JSON"))
            }
        }
    }
}
