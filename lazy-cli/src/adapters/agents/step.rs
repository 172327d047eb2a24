//! One step, from its command line to its outcome. [`command`] is the one place where an agent
//! becomes a process.

use std::fs;
use std::process::Command;
use std::time::Instant;

use camino::Utf8Path;
use lazy_core::internal::ports::{
    AgentStep, Cancel, Container, PortError, PortResult, StepEnd, StepOutcome,
};
use lazy_core::internal::task::Exit;
use serde_json::json;

use super::dialect::{self, Invocation, McpServer, Verdict};
use super::hearing::Hearing;
use super::log::Log;
use super::unusable;
use crate::adapters::process::{Attended, Leftovers};

/// What Claude Code sets for its own children. If it started this turn, they are not this agent's.
const OUTER_AGENT: [&str; 4] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
];

/// Fails unless steps can run under this runner. There is never a fall-back to the host.
pub fn require_runner(container: Option<Container<'_>>) -> PortResult<()> {
    let Some(Container { engine, .. }) = container else {
        return Ok(());
    };
    let message = format!(
        "This build of lazy cannot run an agent with {engine}, so nothing was run. \
         To run it on the host, set `type = \"host\"` under `[runner]` in lazy.toml."
    );
    Err(PortError::new("container-unavailable", message))
}

/// Runs `step`, with its files in `home`. Returns what it left running, if it finished.
pub fn run(
    lazy_program: &Utf8Path,
    home: &Utf8Path,
    step: AgentStep<'_>,
    conversing: &mut dyn FnMut(&str),
    cancel: &Cancel,
) -> PortResult<(StepOutcome, Option<Leftovers>)> {
    let (mut dialect, server) = (dialect::of(step.agent), server(lazy_program, home, &step));
    let invocation = dialect.invocation(&step, &server);
    let command = command(&step, &invocation, &server)?;
    let mut hearing = Hearing::new(step.agent, dialect);
    let mut agent = match Attended::start(lazy_program, &command) {
        Ok(agent) => agent,
        Err(reason) => return Ok((hearing.outcome(&Exit::NotStarted(reason)), None)),
    };
    hearing.heard.replies = invocation.input;

    let (mut log, started, mut told) = (Log::open(home), Instant::now(), None);
    let exit = loop {
        (hearing.heard.replies.drain(..)).for_each(|input| agent.send(&input));
        let exit = agent.poll(&mut |stream, bytes| hearing.push(stream, bytes));
        let hopeless = matches!(hearing.heard.verdict, Some(Verdict::Hopeless(_)));
        let exit = match exit.transpose() {
            _ if cancel.is_cancelled() || hopeless => Some(Ok(Exit::Cancelled)),
            None if started.elapsed() >= step.timeout => Some(Ok(Exit::TimedOut)),
            exit => exit,
        };
        if exit.is_some() {
            hearing.flush();
        }
        (hearing.heard.said.drain(..)).for_each(|line| log.write(&line));
        if told.is_none() {
            told = hearing.heard.conversation.as_deref().map(&mut *conversing);
        }
        if let Some(exit) = exit {
            break exit;
        }
    };
    match exit.map(|exit| hearing.outcome(&exit)) {
        Ok(outcome) if outcome.end == StepEnd::Finished => Ok((outcome, Some(agent.leave()))),
        outcome => {
            agent.end();
            outcome.map(|outcome| (outcome, None)).map_err(|error| {
                let message = format!("lazy lost track of the agent: {error}.");
                PortError::new("process-failed", message)
            })
        }
    }
}

/// The task is named in the arguments, since an agent need not pass its variables on.
fn server(lazy_program: &Utf8Path, home: &Utf8Path, step: &AgentStep<'_>) -> McpServer {
    let (task, name) = (step.task.to_string(), step.step.as_str());
    McpServer {
        command: lazy_program.to_string(),
        args: vec!["mcp".into(), "--task".into(), task.clone()],
        env: [("LAZY_TASK", task), ("LAZY_STEP", name.into())].into(),
        config: home.join("mcp.json"),
    }
}

/// Writes the step's MCP config, and returns the command that runs its agent.
fn command(
    step: &AgentStep<'_>,
    invocation: &Invocation,
    server: &McpServer,
) -> PortResult<Command> {
    require_runner(step.container)?;
    let mut entry = json!(server);
    for (key, value) in &invocation.server_settings {
        entry[key] = value.clone();
    }
    let config = json!({ "mcpServers": { "lazy": entry } });
    fs::write(&server.config, format!("{config}\n"))
        .map_err(|error| unusable(&server.config, &error))?;

    let (program, args) = (invocation.argv.split_first()).expect("a turn needs a command to start");
    let mut command = Command::new(program);
    command.args(args).current_dir(step.dir);
    crate::adapters::git::scrub(&mut command);
    for name in OUTER_AGENT {
        command.env_remove(name);
    }
    command
        .envs(&server.env)
        .envs(invocation.env.iter().cloned())
        .env("LAZY_MCP_CONFIG", &server.config)
        .env("PWD", step.dir);
    Ok(command)
}
