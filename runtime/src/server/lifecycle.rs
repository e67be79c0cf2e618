//! How a client learns what the server is, in each era.

use serde_json::{Value, json};

use super::{Exchange, Session};
use crate::ClientInfo;
use crate::wire::{Answer, Client, Revision, RpcError, shape};

impl Exchange<'_> {
    pub(super) fn discover(&self) -> Answer {
        let mut result = self.introduction(self.client.revision);
        result["supportedVersions"] = json!(Revision::ALL.map(Revision::name));
        self.cacheable_list(result.to_string())
    }

    pub(super) fn initialize(&self) -> Result<Answer, RpcError> {
        let params = &self.request.params;
        let wanted =
            params.protocol_version.as_ref().ok_or_else(|| RpcError::missing("protocolVersion"))?;
        let revision = Revision::legacy(wanted).unwrap_or(Revision::NEWEST_LEGACY);
        let abilities =
            params.capabilities.as_ref().map(|declared| declared.abilities()).unwrap_or_default();
        let session = self.session()?;
        *session.client.lock() = Some(Client { revision, abilities });
        *session.state.client_info.lock() =
            params.client_info.and_then(|json| ClientInfo::parse(json.get()));
        let mut result = self.introduction(revision);
        result["protocolVersion"] = revision.name().into();
        result["serverInfo"] =
            serde_json::from_str(self.surface.info(revision)).unwrap_or_default();
        Ok(Answer::complete(result.to_string()))
    }

    fn introduction(&self, revision: Revision) -> Value {
        let surface = self.surface;
        let all = json!({ "capabilities": surface.capabilities(revision), "instructions": surface.instructions });
        shape::trimmed(&all, revision)
    }

    pub(super) fn set_log_level(&self) -> Result<Answer, RpcError> {
        let level = self.request.params.level.ok_or_else(|| RpcError::missing("level"))?;
        *self.session()?.log_level.lock() = Some(level);
        Ok(Answer::empty())
    }

    pub(super) fn session(&self) -> Result<&Session, RpcError> {
        self.peer.session.as_deref().ok_or_else(|| RpcError::unknown_method(&self.request.method))
    }
}
