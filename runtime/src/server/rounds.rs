//! Carries a handler's questions to the client: as input rounds, or as old-era requests.

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Exchange;
use super::invoke::{Interruption, Started};
use crate::context::{Questions, RoundState, is_confirmation};
use crate::schema::raw;
use crate::wire::{Answer, RpcError, shape};
use crate::{Arguments, ToolError, seal};

/// What `requestState` holds.
#[derive(Default, Serialize, Deserialize)]
struct State {
    memo: RoundState,
    /// The keys of this round's confirmations: the only ones whose answers count.
    confirming: Vec<String>,
    /// Present when a confirmation is involved. It is removed from the store when the state is used,
    /// so that a yes counts once.
    ticket: Option<String>,
}

impl Exchange<'_> {
    fn binding(&self, arguments: &Arguments) -> String {
        let params = &self.request.params;
        let name = params.name.as_deref();
        let uri = params.uri.as_deref();
        json!([
            "round",
            self.peer.caller.identity,
            &*self.request.method,
            name,
            uri,
            arguments.fingerprint()
        ])
        .to_string()
    }

    /// Ends this round.
    pub(super) async fn suspend(
        &self,
        started: Started,
        questions: Questions,
    ) -> Result<Answer, RpcError> {
        let context = &started.run.context;
        context.call_id();
        let memo = context.0.dialogue.with_round_state(|memo| memo.clone());
        started.run.suspend();
        let confirming: Vec<_> =
            questions.keys().filter(|key| is_confirmation(key)).cloned().collect();
        let is_single_use =
            !confirming.is_empty() || memo.answers.keys().any(|key| is_confirmation(key));
        let ticket = is_single_use.then(|| format!("ticket/{}", seal::random_id()));
        let life = self.core.limits.answer_time;
        if let Some(ticket) = &ticket {
            self.core.services.store.put(ticket, "", life, &self.peer.caller.identity).await?;
        }
        let binding = self.binding(&started.arguments.unwrap_or_default());
        let state =
            self.core.services.sealer.seal(&binding, &State { memo, confirming, ticket }, life);
        Ok(Answer::of_type(
            "input_required",
            json!({ "inputRequests": questions, "requestState": state }).to_string(),
        ))
    }

    /// What earlier rounds left, with this round's answers.
    pub(super) async fn resume(&self, arguments: &Arguments) -> Result<RoundState, RpcError> {
        let answers = self.input_responses()?;
        let State { mut memo, confirming, ticket } = match &self.request.params.request_state {
            None => State::default(),
            Some(sealed) => self.core.services.sealer.open(&self.binding(arguments), sealed).ok_or_else(|| {
                RpcError::bad_params("`requestState` is altered, expired or from another call; start the call again")
            })?,
        };
        if let Some(ticket) = ticket
            && !self.core.services.store.remove(&ticket).await?
        {
            return Err(RpcError::bad_params(
                "This confirmation was already used, or came from a replica that shares no store with this one",
            ));
        }
        for (key, answer) in answers {
            if !is_confirmation(&key) || confirming.contains(&key) {
                memo.answers.entry(key).or_insert(answer);
            }
        }
        Ok(memo)
    }

    pub(super) fn input_responses(&self) -> Result<Map<String, Value>, RpcError> {
        let json = self.request.params.input_responses.map_or("{}", |json| json.get());
        let answers = serde_json::from_str::<Map<_, _>>(json)
            .ok()
            .filter(|all| all.values().all(Value::is_object));
        answers.ok_or_else(|| {
            RpcError::bad_params("`inputResponses` must map each key to a result object")
        })
    }

    /// Sends the questions as requests of our own, and waits for all the answers.
    pub(super) async fn ask_live(
        &self,
        questions: Questions,
    ) -> Result<Vec<(String, Value)>, Interruption> {
        let session = self.session()?;
        let ask = |(key, question): (String, Value)| async move {
            let id = seal::random_id();
            let quoted = raw::quote(&id);
            let reply = session.questions.wait_for(&quoted);
            self.peer.sink.send(shape::legacy_request(&id, &question, self.client.revision));
            let answer = reply.await.ok_or_else(|| {
                ToolError::new("The client could not put the question to the user.")
            })?;
            Ok::<_, ToolError>((key, answer))
        };
        let reason = tokio::select! {
            biased;
            answered = try_join_all(questions.into_iter().map(ask)) => return Ok(answered?),
            () = tokio::time::sleep(self.core.limits.answer_time) => "The user did not answer in time.",
            _ = self.core.closing.wait() => "The connection closed before the user answered.",
            _ = session.ended.wait() => "The session ended before the user answered.",
        };
        Err(ToolError::new(reason).into())
    }
}
