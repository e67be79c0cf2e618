//! The Tasks extension: calls that go on after their response, while the client polls.

mod record;
mod runner;

use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use serde_json::json;

use super::Exchange;
use super::invoke::Started;
use super::run::Step;
use crate::manifest::ToolEntry;
use crate::shares::Holder;
use crate::wire::{Answer, RpcError, RpcErrorKind, TASKS_EXTENSION};
use crate::{Task, ToolError, executor, seal};
use record::{Ending, Record};
use runner::{Place, Runner};

impl Exchange<'_> {
    pub(super) fn require_tasks(&self) -> Result<(), RpcError> {
        let message = "This needs a client with the Tasks extension, on revision 2026-07-28";
        match (self.is_modern(), self.client.abilities.tasks) {
            (true, true) => Ok(()),
            (true, false) => Err(RpcError::missing_capability(
                message,
                &json!({ "extensions": { TASKS_EXTENSION: {} } }),
            )),
            (false, _) => Err(RpcError::bad_params(message)),
        }
    }

    /// The place that the call takes if it is to run as a task. It is taken before the handler starts.
    pub(super) fn task_place(&self, tool: &ToolEntry) -> Result<Option<Place>, RpcError> {
        match tool.details.task {
            Some(Task::Required) => self.require_tasks()?,
            Some(Task::Optional) if self.require_tasks().is_ok() => {}
            _ => return Ok(None),
        }
        let place = Place::take(self.core, Holder::caller(self.peer.share), seal::random_id());
        place.map(Some).ok_or_else(|| {
            RpcErrorKind::Busy.because("Too many tasks are running; try again later")
        })
    }

    /// Makes the run a task, unless it first has questions for an input round.
    pub(super) async fn create_task(
        &self,
        name: &str,
        tool: &ToolEntry,
        mut place: Place,
        mut started: Started,
    ) -> Result<Answer, RpcError> {
        let first = if tool.handler.code.may_ask { started.run.first_step().await } else { None };
        let first = match first {
            Some(Step::Asks(questions)) if !started.run.context.0.wants_task.load(Relaxed) => {
                return self.suspend(started, questions).await;
            }
            first => first,
        };
        started.run.keep_going();
        let now = SystemTime::now();
        let life = self.core.limits.task_time;
        let owner = self.peer.caller.identity.clone();
        let mut record = Record {
            id: place.id.clone(),
            owner,
            created: now,
            updated: now,
            seen: now,
            life,
            questions: Default::default(),
        };
        record.save(&*self.core.services.store).await.map_err(|error| ToolError {
            message: format!("The task was stopped, and may have taken effect. {error}"),
            ..error
        })?;
        let created = Answer::of_type("task", record.summary("working").to_string());
        let mut run = started.run;
        run.silence();
        run.context.0.place.hold(place.permit.take());
        run.set_time_limit(tool.timeout.unwrap_or(life));
        let runner =
            Runner { place, record, run, tool: name.to_owned(), structure: tool.details.structure };
        executor::spawn(Box::pin(runner.run_to_end(first)));
        Ok(created)
    }

    /// Another caller's task looks like no task at all.
    async fn own_task(&self) -> Result<Record, RpcError> {
        self.require_tasks()?;
        let id =
            self.request.params.task_id.as_deref().ok_or_else(|| RpcError::missing("taskId"))?;
        let record = Record::load(&*self.core.services.store, id).await?;
        let own = record.filter(|record| record.owner == self.peer.caller.identity);
        own.ok_or_else(|| RpcError::bad_params("No such task; it may have expired"))
    }

    pub(super) async fn get_task(&self) -> Result<Answer, RpcError> {
        Ok(Answer::complete(self.own_task().await?.details(&*self.core.services.store).await?))
    }

    pub(super) async fn update_task(&self) -> Result<Answer, RpcError> {
        let record = self.own_task().await?;
        for (key, answer) in self.input_responses()? {
            if record.questions.contains_key(&key) {
                record.add_answer(&*self.core.services.store, &key, &answer).await?;
            }
        }
        Ok(self.nudge(&record))
    }

    pub(super) async fn cancel_task(&self) -> Result<Answer, RpcError> {
        let record = self.own_task().await?;
        record.end(&*self.core.services.store, &Ending::Cancelled).await?;
        Ok(self.nudge(&record))
    }

    /// A task on another replica notices at its next look at the store.
    fn nudge(&self, record: &Record) -> Answer {
        if let Some(runner) = self.core.tasks.lock().get(&record.id) {
            runner.notify_one();
        }
        Answer::empty()
    }
}
