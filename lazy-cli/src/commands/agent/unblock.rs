//! `lazy unblock`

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
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (agents, chosen) = (
        session.project.agents(),
        Chosen::one(session.task(&args.task)?),
    );
    start::run_turns(ui, &session, &chosen, args.wait, |code, watch| {
        agents.unblock(&session.actor, code, args.message.as_deref(), watch)
    })
}
