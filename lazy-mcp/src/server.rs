//! The protocol's side of a call: finding the tool, running it off the runtime, and passing on its
//! progress and its cancellation.

use std::io;
use std::sync::{Arc, Mutex};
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
use crate::background::{Background, Job, Waiting, locked};
use crate::call::Call;
use crate::role::Role;
use crate::{tools, transport};

/// How often a quiet call reports that it is still working, so that no client treats it as idle.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// How long the official SDKs' clients wait for a tool.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

/// An MCP server for one client.
#[derive(Clone, Debug)]
pub struct Server {
    project: Result<Project, String>,
    role: Role,
    client_timeout: Duration,
    background: Background,
}

impl Server {
    /// Serves `project` to an agent in `role`.
    pub fn new(project: Project, role: Role) -> Self {
        Self {
            project: Ok(project),
            role,
            client_timeout: CLIENT_TIMEOUT,
            background: Background::default(),
        }
    }

    /// Lists its tools, and answers each call with `reason`. A client does not show the model why
    /// a server failed to start.
    pub fn without_project(reason: String, role: Role) -> Self {
        Self {
            project: Err(reason),
            role,
            client_timeout: CLIENT_TIMEOUT,
            background: Background::default(),
        }
    }

    /// Answers every call well within `client_timeout`.
    pub fn with_client_timeout(self, client_timeout: Duration) -> Self {
        Self {
            client_timeout,
            ..self
        }
    }

    /// Answers the messages of `input` on `output`, until the client hangs up.
    pub async fn serve(
        self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let (lines, pump) = transport::connect(input, output);
        let background = self.background.clone();
        let service = async {
            match Handler(self).serve(lines).await {
                Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(io::Error::other(error)),
            }
        };
        let (pumped, served) = tokio::join!(pump, service);
        background.cancel_all();
        pumped.and(served)
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Answer<Vec<ContentBlock>> {
        let tool = tools::find(&self.role, &request.name)?;
        let project = self.project.clone().map_err(Refusal)?;
        let job = Arc::new(Job {
            tool: tool.name,
            arguments: request.arguments.unwrap_or_default(),
            step: Mutex::new("Working".into()),
            ..Job::default()
        });
        if let Some(answer) = self.background.repeated(&job) {
            return answer;
        }
        let mut stop = CancelOnDrop(Some(job.cancel.clone()));
        let (observed, (step, steps)) = (job.clone(), unbounded_channel());
        let watch = Watch::default()
            .with_cancel(job.cancel.clone())
            .with_observer(move |progress| {
                if let Progress::Step(name) = progress {
                    *locked(&observed.step) = name.into();
                    let _ = step.send(name.to_owned());
                }
            });
        let patience = self.client_timeout * 5 / 6;
        let waiting = Waiting {
            background: self.background.clone(),
            patience,
            cancel: job.cancel.clone(),
        };
        let call = Call::new(project, self.role.clone(), watch, waiting);
        let arguments = job.arguments.clone();
        let work = tokio::task::spawn_blocking(move || {
            let answer = tool.run(&call, arguments);
            answer.map_err(|refusal| call.explain(refusal).0)
        });
        let mut work = Box::pin(async {
            let failed = |error| Err(format!("lazy failed, which is a bug: {error}"));
            work.await.unwrap_or_else(failed)
        });
        tokio::select! {
            answer = &mut work => answer.map_err(Refusal),
            () = tokio::time::sleep(patience), if !tool.waits => {
                stop.0.take();
                let finished = job.clone();
                tokio::spawn(async move { finished.answer.set(work.await) });
                self.background.add(job)
            }
            () = context.ct.cancelled() => Err(Refusal("The call was cancelled.".into())),
            never = send_progress(steps, context) => match never {},
        }
    }
}

/// Stops a use case once nobody waits for its answer.
struct CancelOnDrop(Option<Cancel>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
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
