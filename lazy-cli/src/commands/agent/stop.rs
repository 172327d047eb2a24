//! `lazy stop`

use lazy_core::Stopped;

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Stop a task's turn, and any server that its agent left running
///
/// The work so far is committed, and the feedback is delivered again by the next `lazy unblock`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    ui.say(
        match session.project.agents().stop(&session.actor, &code)? {
            Stopped::Turn => {
                format!(
                    "Stopped task {code}. Its work is kept, and `lazy unblock {code}` resumes it."
                )
            }
            Stopped::Leftovers => {
                format!("Stopped the processes that the agent of task {code} left running.")
            }
            _ => format!("Nothing is running for task {code}."),
        },
    )
}
