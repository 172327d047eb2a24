//! One step, from its command line to its outcome. It runs on the host, or is [`Contained`].

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use camino::Utf8Path;
use lazy_core::Cancel;
use lazy_core::internal::adapter::{AgentStep, Exit, PortError, PortResult, StepEnd, StepOutcome};
use serde_json::json;

use super::contained::Contained;
use super::log::Log;
use super::protocol::{self, AgentProtocol, Invocation, McpServer, Verdict};
use super::reader::OutputReader;
use super::{KEEPERS, consultation, unusable};
use crate::adapters::container::Containers;
use crate::adapters::process::{Attended, Leftovers};
use crate::adapters::trace::Timer;

/// Variables that Claude Code sets for its children. If Claude Code started this turn, they must
/// not reach this agent.
const OUTER_AGENT: [&str; 4] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
];

type SecondTry = Option<Box<dyn AgentProtocol>>;

/// What a step is run with.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub lazy_program: &'a Utf8Path,
    pub repository: &'a Utf8Path,
    pub containers: &'a Containers,
    /// Where the step's files go.
    pub home: &'a Utf8Path,
}

/// Runs `step`. Returns the processes that it left running, if it finished.
pub fn run(
    place: Place<'_>,
    step: AgentStep<'_>,
    conversing: &mut dyn FnMut(&str),
    cancel: &Cancel,
) -> PortResult<(StepOutcome, Option<Leftovers>)> {
    let _timer = Timer::start("step", step.step.as_str());
    let mut protocol = protocol::of(step.agent);
    loop {
        let (outcome, left, again) = run_once(place, step, protocol, conversing, cancel)?;
        match again.filter(|_| outcome.end == StepEnd::ConversationLost) {
            Some(again) => protocol = again,
            None => return Ok((outcome, left)),
        }
    }
}

/// Also returns the protocol's second try, if it has one.
fn run_once(
    Place {
        lazy_program,
        repository,
        containers,
        home,
    }: Place<'_>,
    step: AgentStep<'_>,
    mut protocol: Box<dyn AgentProtocol>,
    conversing: &mut dyn FnMut(&str),
    cancel: &Cancel,
) -> PortResult<(StepOutcome, Option<Leftovers>, SecondTry)> {
    let mut server = server(lazy_program, home, &step);
    let timeout = protocol
        .tool_seconds()
        .map(|it| format!("--client-timeout={it}"));
    server.args.extend(timeout);
    let is_read_only = step.step.is_read_only();
    if is_read_only {
        (server.env).insert(consultation::REPOSITORY_VARIABLE, repository.to_string());
    }
    let config = server.config.clone();
    let contain = |container| Contained::prepare(containers, container, &step, home, &mut server);
    let mut contained = step.container.map(contain).transpose()?;
    let invocation = protocol.invocation(&step, &server);
    write_config(&config, &invocation, &server)?;
    let command = match &mut contained {
        Some(contained) => contained.command(&invocation, &server),
        None => host_command(&step, &invocation, &server),
    };
    let stays = protocol.stays();
    let mut reader = OutputReader::new(step.agent, protocol);
    let mut agent = match Attended::start(lazy_program, &home.join(KEEPERS), &command) {
        Ok(agent) => agent,
        Err(reason) => return Ok((reader.outcome(&Exit::NotStarted(reason)), None, None)),
    };
    reader.parsed.replies = invocation.input;
    reader.resumes = step.conversation.is_some();

    let (mut log, started, mut told) = (Log::open(home), Instant::now(), None);
    let exit = loop {
        if let Some(contained) = &mut contained {
            contained.listener.answer();
        }
        (reader.parsed.replies.drain(..)).for_each(|input| agent.send(&input));
        let exit = agent.poll(&mut |stream, bytes| reader.push(stream, bytes));
        let hopeless = matches!(reader.parsed.verdict, Some(Verdict::Hopeless(_)));
        let exit = match exit.transpose() {
            _ if cancel.is_cancelled() || hopeless => Some(Ok(Exit::Cancelled)),
            _ if stays && reader.parsed.verdict.is_some() => Some(Ok(Exit::Code(0))),
            None if started.elapsed() >= step.timeout => Some(Ok(Exit::TimedOut)),
            exit => exit,
        };
        if exit.is_some() {
            reader.flush();
        }
        (reader.parsed.said.drain(..)).for_each(|line| log.write(&line));
        let spoken = std::mem::take(&mut reader.parsed.spoken);
        if is_read_only {
            consultation::add_spoken(home, &spoken);
        }
        if told.is_none() {
            told = reader.parsed.conversation.as_deref().map(&mut *conversing);
        }
        if let Some(exit) = exit {
            break exit;
        }
    };
    let again = reader.protocol.second_try();
    // The turn may go on, and then its cause does not show this.
    if let Some(Verdict::Error(words)) = &reader.parsed.verdict {
        log.write(&format!("Error: {words}"));
    }
    let outcome = exit.map(|exit| {
        let mut outcome = reader.outcome(&exit);
        if let Some(contained) = &contained {
            contained.explain(&exit, &mut outcome.end);
        }
        outcome
    });
    match outcome {
        Ok(outcome) if outcome.end == StepEnd::Finished && contained.is_none() => {
            if stays {
                agent.close();
            }
            Ok((outcome, Some(agent.leave()), None))
        }
        outcome => {
            agent.end();
            outcome
                .map(|outcome| (outcome, None, again))
                .map_err(|error| {
                    let message = format!("lazy could not wait for the agent's process: {error}.");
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

fn write_config(path: &Utf8Path, invocation: &Invocation, server: &McpServer) -> PortResult<()> {
    let mut entry = json!(server);
    for (key, value) in &invocation.server_settings {
        entry[key] = value.clone();
    }
    let config = json!({ "mcpServers": { "lazy": entry } });
    fs::write(path, format!("{config}\n")).map_err(|error| unusable(path, &error))
}

/// The variables of this process that an agent on the host gets.
pub fn inherited_variables() -> Vec<(String, String)> {
    let mut scrubbed = Command::new("agent");
    crate::adapters::git::scrub(&mut scrubbed);
    let is_kept = |name: &str| {
        name != "PWD"
            && !OUTER_AGENT.contains(&name)
            && scrubbed.get_envs().all(|(it, _)| it != name)
    };
    let all = env::vars_os();
    let all = all.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    all.filter(|(name, _)| is_kept(name)).collect()
}

fn host_command(step: &AgentStep<'_>, invocation: &Invocation, server: &McpServer) -> Command {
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
    command
}
