//! One run of a handler, under the limit on its time.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;
use std::time::Duration;

use tokio::time::Sleep;

use crate::context::Questions;
use crate::error::Cause;
use crate::executor::{self, Running};
use crate::manifest::{Code, Erased};
use crate::{Arguments, Context, ToolError};

/// How long a handler that is waiting for its cancellation may go on after it.
const CLEAN_UP_TIME: Duration = Duration::from_secs(5);

pub(super) enum Step {
    Done(Result<Erased, ToolError>),
    Asks(Questions),
}

/// Dropping a run that is not done cancels it.
pub(super) struct Run {
    running: Running<Result<Erased, ToolError>>,
    pub context: Context,
    time_limit: Duration,
    /// Set only for a handler that did not finish at once, since a timer costs more than a quick call.
    timer: Option<Pin<Box<Sleep>>>,
    time_left: Duration,
    is_done: bool,
}

impl Run {
    /// The time that it `waited` for a place counts towards its limit.
    pub fn start(
        handler: &Code,
        arguments: Arguments,
        context: Context,
        time_limit: Duration,
        waited: Duration,
    ) -> Self {
        let running = handler.start(arguments, context.clone());
        Self {
            running,
            context,
            time_limit,
            timer: None,
            time_left: time_limit.saturating_sub(waited),
            is_done: false,
        }
    }

    /// Runs until the handler ends or asks. The clock stops at a question, until the next step.
    pub async fn step(&mut self) -> Step {
        poll_fn(|cx| self.poll_step(cx)).await
    }

    /// As [`Self::step`], but `None` as soon as the handler waits for anything but an answer.
    pub async fn first_step(&mut self) -> Option<Step> {
        poll_fn(|cx| {
            match self.poll_step(cx) {
                // In this order, so that the questions of the first poll are never missed.
                Poll::Pending
                    if self.running.has_waited() && !self.context.0.dialogue.has_questions() =>
                {
                    Poll::Ready(None)
                }
                step => step.map(Some),
            }
        })
        .await
    }

    /// Lets the handler go on between steps.
    pub fn keep_going(&mut self) {
        if !self.is_done {
            self.running.keep_going();
        }
    }

    pub fn set_time_limit(&mut self, limit: Duration) {
        self.time_limit = limit;
        self.time_left = limit;
        self.timer = None;
    }

    fn poll_step(&mut self, cx: &mut std::task::Context<'_>) -> Poll<Step> {
        if let Poll::Ready(result) = self.running.poll(cx) {
            self.is_done = true;
            return Poll::Ready(Step::Done(result));
        }
        if let Poll::Ready(questions) = self.context.0.dialogue.poll_questions(cx) {
            if let Some(timer) = self.timer.take() {
                self.time_left =
                    timer.deadline().saturating_duration_since(tokio::time::Instant::now());
            }
            self.keep_going();
            return Poll::Ready(Step::Asks(questions));
        }
        if !self.running.is_detached() {
            return Poll::Pending;
        }
        let timer = self.timer.get_or_insert_with(|| Box::pin(tokio::time::sleep(self.time_left)));
        timer.as_mut().poll(cx).map(|()| {
            let limit = humantime::format_duration(self.time_limit);
            Step::Done(Err(ToolError::caused_by(
                Cause::TimedOut,
                format!("The call timed out after {limit}. It may still have taken effect."),
            )))
        })
    }

    pub fn time_left(&self) -> Duration {
        self.time_left
    }

    /// Stops progress and log messages, since the response is about to leave.
    pub fn silence(&self) {
        self.context.0.reports.lock().sink = None;
    }

    /// Drops a handler that will run again in the next round, and so must not clean up.
    pub fn suspend(mut self) {
        self.is_done = true;
        let context = self.context.clone();
        drop(self);
        context.0.stop.set();
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.silence();
        if !self.is_done && self.context.0.stop.set() {
            let mut running = self.running.hand_over();
            executor::spawn(Box::pin(async move {
                let _ = tokio::time::timeout(CLEAN_UP_TIME, poll_fn(|cx| running.poll(cx))).await;
            }));
        }
    }
}
