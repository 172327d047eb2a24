//! `lazy unblock`

use lazy_core::TurnOptions;
use lazy_core::internal::frontend::AgentName;

use super::start;
use crate::commands::several::Chosen;
use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Send a task back to its agent, with your comments and decisions
///
/// The agent continues the same conversation, in the background. If the task conflicts with its
/// target, the agent is given that merge to resolve.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Wait for the task to park, and fail if its turn fails or is interrupted
    #[arg(long)]
    wait: bool,
    /// One more comment on the task
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// Start a new conversation, from the goal, the last report and the open feedback
    #[arg(long)]
    fresh: bool,
    /// Hand the task to this agent from now on. Another agent starts a new conversation
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// Use this model from now on. An empty name means the agent's default
    #[arg(long)]
    model: Option<String>,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let options = TurnOptions::default().with_fresh(args.fresh);
    let options = args
        .message
        .into_iter()
        .fold(options, TurnOptions::with_message);
    let options =
        (args.agent.map(AgentName::as_str).into_iter()).fold(options, TurnOptions::with_agent);
    let options = args
        .model
        .into_iter()
        .fold(options, TurnOptions::with_model);
    let session = Session::open(ui)?;
    let (agents, chosen) = (
        session.project.agents(),
        Chosen::one(session.task(&args.task)?),
    );
    start::run_turns(ui, &session, &chosen, args.wait, |code, watch| {
        agents.start_with(&session.actor, code, &options, watch)
    })
}
