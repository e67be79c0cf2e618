//! The twin of `catalogen/src/wide.rs`.

mod serve;

use std::sync::Arc;

use rmcp::handler::server::{router::tool::ToolRouter, wrapper::Parameters};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, tool, tool_handler, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Echo {
    text: String,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Order {
    lines: Vec<workload::Line>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nap {
    millis: u64,
}

#[derive(Clone)]
struct Wide(Arc<ToolRouter<Self>>);

#[tool_router]
impl Wide {
    #[tool(description = "Repeat some text.")]
    fn echo(&self, Parameters(echo): Parameters<Echo>) -> String {
        echo.text
    }

    #[tool(description = "Count the units of an order.")]
    fn total(&self, Parameters(order): Parameters<Order>) -> String {
        workload::total(&order.lines)
    }

    #[tool(description = "Wait for a while.")]
    fn nap(&self, Parameters(nap): Parameters<Nap>) -> String {
        workload::nap(nap.millis)
    }

    #[tool(description = "Repeat some text, after a yield.")]
    async fn echo_later(&self, Parameters(echo): Parameters<Echo>) -> String {
        tokio::task::yield_now().await;
        echo.text
    }
}

#[tool_handler(router = self.0)]
impl ServerHandler for Wide {
    /// rmcp leaves templates to its user, and this is the cheapest way to match them.
    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let id = request.uri.rsplit('/').next().unwrap_or_default();
        Ok(ReadResourceResult::new(vec![ResourceContents::text(
            format!("Item {id}"),
            &request.uri,
        )])
        .into())
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let text = format!("Answer this: {}", arguments["text"].as_str().unwrap_or_default());
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tools = Wide::tool_router();
    for index in 2..500 {
        let mut route = tools.map["echo"].clone();
        route.attr.name = format!("echo_{index}").into();
        tools.add_route(route);
    }
    serve::serve(Wide(tools.into())).await
}
