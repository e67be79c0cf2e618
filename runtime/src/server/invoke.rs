//! The one call path: authorization, arguments, the handler, and the shaping of its result.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures_util::FutureExt as _;
use serde_json::json;

use super::Exchange;
use super::run::{Run, Step};
use crate::context::{CallState, Dialogue, Reports, Request, RoundState};
use crate::error::Cause;
use crate::lock::Mutex;
use crate::manifest::{Code, Entry, Erased};
use crate::schema::raw;
use crate::shares::{Holder, Upstream};
use crate::wire::shape::{self, Structure};
use crate::wire::{Answer, Feature, Revision, RpcError, RpcErrorKind};
use crate::{Arguments, Context, Errors, Output, ToolError};

/// Why a call has no result.
pub(super) enum Interruption {
    Failed(ToolError),
    /// It is answered otherwise: by an input round, or by a task.
    Answered(Answer),
    RpcError(RpcError),
}

impl From<ToolError> for Interruption {
    fn from(error: ToolError) -> Self {
        Self::Failed(error)
    }
}

impl From<RpcError> for Interruption {
    fn from(rpc_error: RpcError) -> Self {
        Self::RpcError(rpc_error)
    }
}

/// A run that has its place among the calls in flight.
pub(super) struct Started {
    pub run: Run,
    source: Upstream,
    /// Kept where the handler may ask, to bind `requestState` to them.
    pub arguments: Option<Arguments>,
}

impl Exchange<'_> {
    pub(super) async fn call_tool(&self) -> Result<Answer, RpcError> {
        let name = self.name()?;
        let tool = self.authorized(self.surface.tools.find(name, &self.peer.caller)?)?;
        let task_place = self.task_place(tool)?;
        let result = async {
            let arguments =
                tool.signature.check(self.request.params.arguments(), &self.peer.caller)?;
            let started = self.start(tool, &tool.handler.code, arguments).await?;
            if let Some(place) = task_place {
                return Err(Interruption::Answered(
                    self.create_task(name, tool, place, started).boxed().await?,
                ));
            }
            self.finish(started).await
        };
        let result = match result.await {
            Ok(output) => Ok(output.typed()),
            Err(Interruption::Failed(error)) => {
                self.note_error(&error);
                Err(error)
            }
            Err(Interruption::Answered(answer)) => return Ok(answer),
            Err(Interruption::RpcError(rpc_error)) => return Err(rpc_error),
        };
        tool_answer(name, result, tool.details.structure, self.client.revision)
    }

    pub(super) async fn read_resource(&self) -> Result<Answer, RpcError> {
        let uri = self.request.params.uri.as_deref().ok_or_else(|| RpcError::missing("uri"))?;
        let (resource, variables) =
            self.surface.locate(uri).ok_or_else(|| self.not_found(uri, "Resource not found"))?;
        let (details, _) = &self.authorized(resource)?.details;
        let result = async {
            let variables: Vec<_> =
                variables.iter().map(|(name, value)| (name, raw::quote(value))).collect();
            let arguments =
                resource.signature.check_strings(&raw::borrowed(&variables), &self.peer.caller)?;
            let started = self.start(resource, &resource.handler.code, arguments).await?;
            let context = started.run.context.clone();
            Ok((
                self.finish(started).await?.typed::<Vec<crate::Contents>>(),
                context.0.is_personal.load(Relaxed),
            ))
        };
        match result.await {
            Ok((contents, _)) if contents.is_empty() => {
                Err(self.not_found(uri, "Resource not found"))
            }
            Ok((contents, is_personal)) => {
                let locate = |contents: crate::Contents| {
                    contents.0.located(uri, details.mime_type.as_deref())
                };
                let documents =
                    shape::to_json(&contents.into_iter().map(locate).collect::<Vec<_>>());
                let is_private = details.is_private
                    || is_personal
                    || resource.needs_caller()
                    || self.peer.caller.is_known();
                let json = format!(r#"{{"contents":{documents}}}"#);
                Ok(Answer::complete(shape::cacheable(
                    json,
                    details.cache_time,
                    is_private,
                    self.client.revision,
                )))
            }
            Err(Interruption::Failed(error))
                if matches!(error.cause, Cause::NotFound | Cause::BadArguments) =>
            {
                self.note_error(&error);
                Err(self.not_found(uri, &error.message))
            }
            Err(interruption) => self.interrupted(&details.uri, interruption),
        }
    }

    pub(super) async fn get_prompt(&self) -> Result<Answer, RpcError> {
        let name = self.name()?;
        let prompt = self.authorized(self.surface.prompts.find(name, &self.peer.caller)?)?;
        let result = async {
            // Hosts send an empty string for a field that the user left blank.
            let is_optional = |given: &str| {
                prompt.signature.parameters().any(|(name, _, required)| name == given && !required)
            };
            let mut filled = self.request.params.arguments().to_vec();
            filled.retain(|(name, json)| *json != r#""""# || !is_optional(name));
            let arguments = prompt.signature.check_strings(&filled, &self.peer.caller)?;
            self.finish(self.start(prompt, &prompt.handler.code, arguments).await?).await
        };
        match result.await {
            Ok(messages) => {
                let description = prompt.listing["description"].as_str();
                Ok(Answer::complete(shape::prompt_result(
                    description,
                    messages.typed(),
                    self.client.revision,
                )))
            }
            Err(interruption) => self.interrupted(name, interruption),
        }
    }

    fn name(&self) -> Result<&str, RpcError> {
        self.request.params.name.as_deref().ok_or_else(|| RpcError::missing("name"))
    }

    pub(super) fn authorized<'e, D, R>(
        &self,
        entry: &'e Entry<D, R>,
    ) -> Result<&'e Entry<D, R>, RpcError> {
        let must_sign_in = self.peer.caller.may_sign_in && entry.needs_caller();
        if !must_sign_in && self.peer.caller.has_scopes(&entry.scopes) {
            return Ok(entry);
        }
        let scope = entry.scopes.join(" ");
        let refusal = match must_sign_in {
            true => RpcErrorKind::MissingToken.because("This needs a signed-in caller"),
            false => RpcErrorKind::MissingScope.because(format!("This needs the scope `{scope}`")),
        };
        Err(refusal.with(json!({ "scope": scope })))
    }

    pub(super) fn not_found(&self, uri: &str, message: &str) -> RpcError {
        let kind =
            if self.is_modern() { RpcErrorKind::BadParams } else { RpcErrorKind::LegacyNotFound };
        kind.because(message).with(json!({ "uri": uri }))
    }

    /// The response to a read, a prompt or a completion that has no result.
    pub(super) fn interrupted(
        &self,
        name: &str,
        interruption: Interruption,
    ) -> Result<Answer, RpcError> {
        if let Interruption::Failed(error) = &interruption {
            self.note_error(error);
        }
        match interruption {
            Interruption::Answered(answer) => Ok(answer),
            Interruption::RpcError(rpc_error) => Err(rpc_error),
            Interruption::Failed(error) if error.cause == Cause::Internal => {
                Err(logged(name, &error))
            }
            Interruption::Failed(error) if error.cause == Cause::Revealed => {
                Err(RpcErrorKind::Internal.because(error.message))
            }
            Interruption::Failed(error) => {
                Err(RpcError::bad_params(explain(name, error, self.client.revision)?))
            }
        }
    }

    /// Starts `handler`, which belongs to `entry`, once it has a place.
    pub(super) async fn start<D, T>(
        &self,
        entry: &Entry<D, T>,
        handler: &Code,
        arguments: Arguments,
    ) -> Result<Started, Interruption> {
        self.peer.caller.require(&entry.claims)?;
        let params = &self.request.params;
        let is_later_round = params.request_state.is_some() || params.input_responses.is_some();
        let memo = if is_later_round && self.is_modern() {
            self.resume(&arguments).boxed().await?
        } else {
            RoundState::default()
        };
        let kept = handler.may_ask.then(|| arguments.clone());
        let time_limit = entry.timeout.unwrap_or(self.core.limits.call_time);
        let context = self.context(memo, entry.errors);
        let waited = self.take_place(&context, entry.source, time_limit).await?;
        let run = Run::start(handler, arguments, context, time_limit, waited);
        Ok(Started { run, source: entry.source, arguments: kept })
    }

    /// Gives the call a place among those in flight, and returns how long it waited for one.
    async fn take_place(
        &self,
        context: &Context,
        source: Upstream,
        timeout: Duration,
    ) -> Result<Duration, ToolError> {
        let holder = Holder { caller: self.peer.share, source: Some(source) };
        if let Some(permit) = self.core.calls.try_acquire(holder, 1) {
            context.0.place.hold(Some(permit));
            return Ok(Duration::ZERO);
        }
        let began = Instant::now();
        let turn = Box::pin(tokio::time::timeout(timeout, self.core.calls.acquire(holder, 1)));
        let permit = turn.await.map_err(|_| {
            ToolError::new("The call timed out while it waited for others to finish, and did not run. Try again later.")
        })?;
        context.0.place.hold(Some(permit));
        Ok(began.elapsed())
    }

    fn context(&self, memo: RoundState, errors: Errors) -> Context {
        let meta = &self.request.params.meta;
        let log_level = match &self.peer.session {
            Some(session) if !self.is_modern() => {
                Some(session.log_level.lock().unwrap_or(crate::LogLevel::Info))
            }
            _ => meta.log_level,
        };
        let progress_token =
            meta.progress_token().and_then(|token| serde_json::from_str(token).ok());
        let sink = Some(Arc::clone(&self.peer.sink));
        Context(Arc::new(CallState {
            services: Arc::clone(&self.core.services),
            caller: Arc::clone(&self.peer.caller),
            client: self.client,
            dialogue: Dialogue::resuming(memo),
            reports: Mutex::new(Reports { sink, progress_token, log_level, last_progress: None }),
            stop: Default::default(),
            place: Default::default(),
            is_personal: false.into(),
            wants_task: false.into(),
            entry: self.entry.clone(),
            request: Request {
                head: self.peer.head.clone(),
                client_info: meta.client_info.map(Box::from),
                meta: if meta.others.is_empty() {
                    Arguments::default()
                } else {
                    Arguments::of(&meta.others)
                },
                session: self.peer.session.as_ref().map(|session| Arc::clone(&session.state)),
            },
            errors,
        }))
    }

    pub(super) async fn finish(&self, mut started: Started) -> Result<Erased, Interruption> {
        loop {
            let questions = match started.run.step().await {
                Step::Done(result) => return Ok(result?),
                Step::Asks(questions) => questions,
            };
            if self.is_modern() {
                return Err(Interruption::Answered(
                    self.suspend(started, questions).boxed().await?,
                ));
            }
            // A call that waits for the user must not keep other calls out.
            let context = &started.run.context;
            context.0.place.hold(None);
            let asked = Instant::now();
            let answers = self.ask_live(questions).boxed().await;
            if let Some(entry) = &self.entry {
                entry.note_wait_for_user(asked.elapsed());
            }
            let answers = answers?;
            self.take_place(context, started.source, started.run.time_left()).boxed().await?;
            answers.into_iter().for_each(|(key, answer)| context.0.dialogue.supply(key, answer));
        }
    }
}

/// A tool's result, or the error that takes its place.
pub(super) fn tool_answer(
    name: &str,
    result: Result<Output, ToolError>,
    structure: Structure,
    revision: Revision,
) -> Result<Answer, RpcError> {
    Ok(match result {
        Ok(Output { data, blocks, meta }) => {
            Answer::complete(shape::tool_result(data, blocks, structure, revision))
                .with_meta(meta.as_deref())
        }
        Err(mut error) => {
            let blocks = std::mem::take(&mut error.blocks);
            let json = shape::tool_error(explain(name, error, revision)?, blocks, revision);
            Answer { is_tool_error: true, ..Answer::complete(json) }
        }
    })
}

/// What the model may read of `error`, or the protocol error that it amounts to.
fn explain(name: &str, error: ToolError, revision: Revision) -> Result<String, RpcError> {
    match &error.cause {
        Cause::Panic => Err(logged(name, &error)),
        Cause::Foreign | Cause::Internal => Ok(logged(name, &error).message),
        Cause::BadAnswer if revision.has(Feature::Stateless) => {
            Err(RpcError::bad_params(error.message))
        }
        Cause::Unable(needed) if revision.has(Feature::Stateless) => {
            Err(RpcError::missing_capability(&error.message, needed))
        }
        _ => Ok(error.message),
    }
}

fn logged(name: &str, error: &ToolError) -> RpcError {
    ToolError::caused_by(Cause::Internal, format!("`{name}` failed: {error}")).into()
}
