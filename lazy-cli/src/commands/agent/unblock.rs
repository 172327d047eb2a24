//! `lazy unblock`

use super::start;
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Send a task back to its agent, with your comments and decisions
///
/// The agent continues the same conversation, in the background. If the task conflicts with its
/// target, the agent is given that merge to resolve.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    turn: start::Args,
    /// One more comment on the task
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    start::run_turn(ui, &args.turn, args.message.as_deref())
}
