//! `lazy mcp`

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use lazy_cli::adapters::process::shell_variables;
use lazy_core::internal::frontend::{Denied, Step};
use lazy_core::{Actor, TaskCode};
use lazy_mcp::{Role, Server};

use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

/// Serve lazy's tools to an agent, over MCP on stdio
///
/// An agent's client runs this; `lazy init` says how to register it. It serves the task of the
/// checkout that it runs in. On a branch with no task, the agent's first write creates one.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Serve this task's agent, regardless of the current directory
    #[arg(long, conflicts_with_all = ["lead", "accept_any"])]
    task: Option<TaskCode>,
    /// Serve a lead agent, which directs tasks and has none of its own
    #[arg(long)]
    lead: bool,
    /// Let the lead accept any task, even one whose reviewer is a person
    #[arg(long, requires = "lead")]
    accept_any: bool,
    /// How long the client waits for a tool. A slower call returns in time, and goes on in the background
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    client_timeout: u64,
    /// Add the variables of your login shell that the client did not pass on, for checks and agents
    #[arg(long)]
    shell_env: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    if args.shell_env {
        ui.warn(format!(
            "Your shell's variables were not added: {}.",
            restart_with_shell_variables()
        ));
    }
    let role = match (args.lead, args.accept_any) {
        (true, true) => Role::TrustedLead,
        (true, false) => Role::Lead,
        (false, _) => Role::Agent(args.task),
    };
    let server = match Session::open_without_queue(ui) {
        Ok(session) => {
            let role = permitted(&session, role)?;
            if let Actor::Step(task) = &session.actor {
                session.project.agents().note_connection(task)?;
            }
            if let Role::Reviewer(task) = &role {
                session.project.reviews().note_reviewer_connection(task)?;
            }
            Server::new(session.project, role)
        }
        Err(Failure::Error(_, reason)) => {
            ui.warn(&reason);
            Server::without_project(format!("{reason} Then restart this MCP server."), role)
        }
        Err(failure) => return Err(failure),
    };
    serve(server.with_client_timeout(Duration::from_secs(args.client_timeout))).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Error(
            "mcp-failed",
            format!(
                "The MCP connection failed: {error}. `lazy mcp` is meant to be started by an MCP client."
            ),
        ),
    })
}

/// Replaces this process, since its own variables cannot be set safely. Returns only on a failure.
fn restart_with_shell_variables() -> String {
    let restart = || -> io::Result<io::Error> {
        let program = env::current_exe()?;
        let variables = shell_variables(&program)?.into_iter();
        Ok(Command::new(program)
            .args(env::args_os().skip(1).filter(|arg| arg != "--shell-env"))
            .envs(variables.filter(|(name, _)| env::var_os(name).is_none()))
            .exec())
    };
    let (Ok(error) | Err(error)) = restart();
    error.to_string()
}

/// Inside a step the only allowed role is that step's own.
fn permitted(session: &Session, role: Role) -> Outcome<Role> {
    if let Actor::Consulted(own, step) = &session.actor {
        let is_own =
            matches!(&role, Role::Agent(named) if named.as_ref().is_none_or(|it| it == own));
        return match (is_own, step) {
            (false, _) => Err(Denied::ReadOnly.into()),
            (true, Step::Review) => Ok(Role::Reviewer(own.clone())),
            (true, _) => Ok(Role::Reader(own.clone())),
        };
    }
    let Actor::Step(own) = &session.actor else {
        return Ok(role);
    };
    let wanted = match role {
        Role::Agent(None) => session.project.tasks().task_here()?,
        Role::Agent(named) => named,
        _ => return Err(Denied::InStep.into()),
    };
    match wanted {
        Some(other) if other != *own => Err(Denied::InStep.into()),
        _ => Ok(Role::Agent(Some(own.clone()))),
    }
}

fn serve(server: Server) -> io::Result<()> {
    // Dropping the runtime waits for the use cases, so that a cancelled one ends its processes.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(server.serve(tokio::io::stdin(), tokio::io::stdout()))
}
