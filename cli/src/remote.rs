//! A client of any stdio server.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Context;
use catalogen_rules::Invalid;
use catalogen_rules::schema::hints;
use rmcp::model::{
    ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction, Implementation,
    ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext, RunningService};
use rmcp::transport::{TokioChildProcess, which_command};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Map, Value, json};

const TIMEOUT: Duration = Duration::from_secs(120);

/// All that the server lists.
pub fn manifest(command: &[OsString]) -> anyhow::Result<Value> {
    let listing = async { list(connect(command, ()).await?).await };
    runtime()?.block_on(in_time(listing, command))
}

/// The result of a call. `arguments` gets the tool's schema, and `confirm` a question for a yes or no.
pub fn call(
    command: &[OsString],
    tool: &str,
    arguments: impl FnOnce(&Value) -> anyhow::Result<Map<String, Value>>,
    confirm: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> anyhow::Result<Value> {
    runtime()?.block_on(async {
        let starting = async {
            let client = connect(command, User(confirm)).await?;
            let tools = client.list_all_tools().await?;
            Ok((client, tools))
        };
        let (client, tools) = in_time(starting, command).await?;
        let listed = tools.iter().find(|listed| listed.name == tool).ok_or_else(|| {
            let advice =
                catalogen_rules::name::suggest(tool, tools.iter().map(|listed| &*listed.name));
            Invalid::new(format!("the server has no tool `{tool}`"), advice)
        })?;
        let request = json!({ "name": tool, "arguments": arguments(&json!(listed.input_schema))? });
        let result = client.call_tool(serde_json::from_value(request)?).await;
        client.cancel().await?;
        Ok(json!(result?))
    })
}

/// Answers a form that only wants a yes, and declines any other.
struct User<F>(F);

impl<F: Fn(&str) -> bool + Send + Sync + 'static> ClientHandler for User<F> {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.client_info = Implementation::new("catalogen", env!("CARGO_PKG_VERSION"));
        info.capabilities.elicitation = Some(Default::default());
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let request = json!(request);
        let question = request["message"].as_str().unwrap_or_default();
        let fields = request["requestedSchema"]["properties"].as_object();
        let Some(fields) = fields.filter(|fields| {
            fields.len() <= 1 && fields.values().all(|field| field["type"] == "boolean")
        }) else {
            anstream::eprintln!("{question} This needs an AI host to answer, so it was declined.");
            return Ok(ElicitResult::new(ElicitationAction::Decline));
        };
        Ok(match self.0(question) {
            true => ElicitResult::new(ElicitationAction::Accept)
                .with_content(fields.keys().map(|name| (name, true)).collect()),
            false => ElicitResult::new(ElicitationAction::Decline),
        })
    }
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

async fn in_time<T>(
    work: impl Future<Output = anyhow::Result<T>>,
    command: &[OsString],
) -> anyhow::Result<T> {
    let result =
        tokio::time::timeout(TIMEOUT, work).await.context("it did not answer in two minutes");
    result.flatten().map_err(|error| {
        let shown = command.join(" ".as_ref()).to_string_lossy().into_owned();
        anyhow::anyhow!(Invalid::new(
            format!("cannot list what `{shown}` serves: {error:#}"),
            "it must be an MCP server on stdio"
        ))
    })
}

async fn connect<H: ClientHandler>(
    command: &[OsString],
    handler: H,
) -> anyhow::Result<RunningService<RoleClient, H>> {
    let mut process = which_command(&command[0])?;
    process.args(&command[1..]);
    let lifecycle = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: Some(ProtocolVersion::V_2025_11_25),
    };
    Ok(handler.serve_with_lifecycle(TokioChildProcess::new(process)?, lifecycle).await?)
}

async fn list(client: RunningService<RoleClient, ()>) -> anyhow::Result<Value> {
    let info = json!(client.peer_info().as_deref());
    let mut manifest =
        json!({ "serverInfo": info["serverInfo"], "instructions": info["instructions"] });
    let has = |capability: &str| info["capabilities"][capability].is_object();
    if has("tools") {
        let as_written = |tool| {
            let mut tool = json!(tool);
            hints::remove(&mut tool["inputSchema"]);
            tool
        };
        manifest["tools"] = client.list_all_tools().await?.into_iter().map(as_written).collect();
    }
    if has("resources") {
        manifest["resources"] = json!(client.list_all_resources().await?);
        // Many servers with resources lack this method.
        manifest["resourceTemplates"] =
            json!(client.list_all_resource_templates().await.unwrap_or_default());
    }
    if has("prompts") {
        manifest["prompts"] = json!(client.list_all_prompts().await?);
    }
    client.cancel().await?;
    Ok(manifest)
}
