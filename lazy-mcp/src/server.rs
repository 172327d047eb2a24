//! The protocol's side of a call: finding the tool, running it off the runtime, and passing on its
//! progress and its cancellation.

use std::io;
use std::time::Duration;

use lazy_core::{Cancel, Progress, Project, Watch};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::answer::{Answer, Refusal};
use crate::call::Call;
use crate::role::Role;
use crate::{tools, transport};

/// How often a quiet call reports that it is still working, so that no client treats it as idle.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// An MCP server for one client.
#[derive(Clone, Debug)]
pub struct Server {
    project: Result<Project, String>,
    role: Role,
}

impl Server {
    /// Serves `project` to an agent in `role`.
    pub fn new(project: Project, role: Role) -> Self {
        Self {
            project: Ok(project),
            role,
        }
    }

    /// Lists its tools, and answers each call with `reason`. A client does not show the model why
    /// a server failed to start.
    pub fn without_project(reason: String, role: Role) -> Self {
        Self {
            project: Err(reason),
            role,
        }
    }

    /// Answers the messages of `input` on `output`, until the client hangs up.
    pub async fn serve(
        self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let (lines, pump) = transport::connect(input, output);
        let service = async {
            match Handler(self).serve(lines).await {
                Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(io::Error::other(error)),
            }
        };
        let (pumped, served) = tokio::join!(pump, service);
        pumped.and(served)
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Answer<Vec<ContentBlock>> {
        let tool = tools::find(&self.role, &request.name)?;
        let project = self.project.clone().map_err(Refusal)?;
        let (stop, (step, steps)) = (CancelOnDrop::default(), unbounded_channel());
        let watch = Watch::default()
            .with_cancel(stop.0.clone())
            .with_observer(move |progress| {
                if let Progress::Step(name) = progress {
                    let _ = step.send(name.to_owned());
                }
            });
        let call = Call::new(project, self.role.clone(), watch);
        let work = tokio::task::spawn_blocking(move || {
            let answer = tool.run(&call, request.arguments.unwrap_or_default());
            answer.map_err(|refusal| call.explain(refusal))
        });
        tokio::select! {
            answer = work => answer.unwrap_or_else(|error| Err(Refusal(format!("lazy failed, which is a bug: {error}")))),
            () = context.ct.cancelled() => Err(Refusal("The call was cancelled.".into())),
            never = send_progress(steps, context) => match never {},
        }
    }
}

/// Stops a use case once nobody waits for its answer.
#[derive(Default)]
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// If the client asked for progress, sends it each step, and repeats the latest one at every
/// heartbeat.
async fn send_progress(
    mut steps: UnboundedReceiver<String>,
    context: &RequestContext<RoleServer>,
) -> std::convert::Infallible {
    let (mut step, mut sent) = (String::from("Working"), 0.0);
    loop {
        tokio::select! {
            Some(next) = steps.recv() => step = next,
            () = tokio::time::sleep(HEARTBEAT) => {}
        }
        if let Some(token) = context.meta.get_progress_token() {
            sent += 1.0;
            let progress = ProgressNotificationParam::new(token, sent).with_message(&step);
            // A client that has gone is noticed by the transport.
            let _ = context.peer.notify_progress(progress).await;
        }
    }
}

/// Keeps rmcp's traits, and their `serve`, off [`Server`].
struct Handler(Server);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("lazy", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.0.role.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.role.tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.0.call(request, &context).await {
            Ok(blocks) => CallToolResult::success(blocks),
            Err(refusal) => CallToolResult::error(vec![ContentBlock::text(refusal.into_text())]),
        };
        Ok(result.into())
    }
}
