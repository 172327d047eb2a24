//! A step in a container: what its agent is given there, beyond the checkout.

use std::fs;
use std::process::Command;

use camino::Utf8Path;
use lazy_core::internal::adapter::{
    AgentName, AgentStep, Container, Exit, PortError, PortResult, StepEnd,
};

use super::protocol::{Invocation, McpServer};
use super::unusable;
use crate::adapters::container::{
    Access, ContainerRun, Containers, Engine, RelayListener, Workload,
};

/// The agent's home, where it keeps its conversations.
const HOME: &str = "/.lazy/home";
/// The location of that home among the task's files on the host.
pub const STATE: &str = "home";
const MCP_CONFIG: &str = "/.lazy/mcp.json";

/// The agent to run in `container`. Fails if none can run there.
pub fn choose(wanted: Option<AgentName>, container: Container<'_>) -> PortResult<AgentName> {
    if !cfg!(target_os = "linux") {
        let message = "Agents run in containers on Linux hosts only, so nothing was run. Run lazy \
                       in a Linux virtual machine, or set `type = \"host\"` under [runner] in lazy.toml.";
        return Err(PortError::new("container-unsupported", message));
    }
    Engine::with_image(container)?;
    let message = "lazy cannot tell which agent is installed in the container image. Set `name` under [agent] in lazy.toml.";
    let agent = wanted.ok_or_else(|| PortError::new("no-agent", message))?;
    super::endpoint::require_passed_on(agent, container)?;
    Ok(agent)
}

/// The variables by which an agent finds its model and signs in.
fn credentials(agent: AgentName) -> &'static [&'static str] {
    match agent {
        AgentName::Claude => &[
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "ANTHROPIC_BASE_URL",
            "CLAUDE_CODE_OAUTH_TOKEN",
        ],
        AgentName::Codex => &["CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
        AgentName::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"],
        // The others have no fixed endpoint, so lazy cannot tell where a key would go.
        _ => &[],
    }
}

/// Dropping it removes the container, and then ends its MCP servers.
pub struct Contained {
    container_run: ContainerRun,
    pub listener: RelayListener,
}

impl Contained {
    /// Prepares the step's container, and replaces `server` with the relay that reaches it from
    /// inside.
    pub fn prepare(
        containers: &Containers,
        container: Container<'_>,
        step: &AgentStep<'_>,
        home: &Utf8Path,
        server: &mut McpServer,
    ) -> PortResult<Self> {
        let mut container_run = containers.container_run(container, step.dir, Workload::Agent)?;
        let state = home.join(STATE);
        fs::create_dir_all(&state).map_err(|error| unusable(&state, &error))?;
        container_run.mount(&state, HOME.into(), Access::Write);
        container_run.set("HOME", HOME);
        container_run.mount(&server.config, MCP_CONFIG.into(), Access::Read);
        container_run.set("LAZY_MCP_CONFIG", MCP_CONFIG);
        (credentials(step.agent).iter()).for_each(|name| container_run.inherit(name));

        // The server runs in the supervisor's directory, not in the agent's checkout.
        let mut outside = Command::new(&server.command);
        outside.args(&server.args).envs(&server.env);
        let (listener, mut relay) = RelayListener::install(&mut container_run, outside)?;
        server.command = relay.remove(0);
        server.args = relay;
        server.config = MCP_CONFIG.into();
        Ok(Self {
            container_run,
            listener,
        })
    }

    pub fn command(&mut self, invocation: &Invocation, server: &McpServer) -> Command {
        for (name, value) in server.env.clone().into_iter().chain(invocation.env.clone()) {
            self.container_run.set(name, &value);
        }
        self.container_run.command(&invocation.argv)
    }

    /// Reports an engine failure as such, rather than as a failure of the agent.
    pub fn explain(&self, exit: &Exit, end: &mut StepEnd) {
        if let (Some(fault), StepEnd::Failed(cause)) =
            (self.container_run.engine().fault(exit), end)
        {
            let words = cause.split_once('\n').map_or("", |(_, words)| words);
            *cause = format!("The agent's container could not run: {fault}.\n{words}");
        }
    }
}
