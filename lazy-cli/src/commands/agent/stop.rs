//! `lazy stop`

use lazy_core::Stopped;
use lazy_core::internal::frontend::AllTasks;

use crate::commands::several::TasksArg;
use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Stop tasks' turns, reviews and questions, and any server that their agents left running
///
/// The work so far is committed, and the feedback is delivered again by the next `lazy unblock`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TasksArg,
    /// Stop every task that is working, or waits for a free agent
    #[arg(long, conflicts_with = "tasks")]
    all: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let mut chosen = (args.tasks).choose(ui, &session, args.all.then_some(AllTasks::ToStop))?;
    if chosen.is_several {
        let order = (session.project.tasks()).all(&session.actor, AllTasks::ToStop)?;
        (chosen.codes).sort_by_key(|code| order.iter().position(|other| other == code));
    }
    chosen.each(ui, &Meter::new(), "stopped", |code| {
        ui.say(match session.project.agents().stop(&session.actor, code)? {
            Stopped::Turn => format!(
                "Stopped task {code}. Its work is kept, and `lazy unblock {code}` resumes it."
            ),
            Stopped::Consultation => format!("Stopped the review or question of task {code}."),
            Stopped::Leftovers => {
                format!("Stopped the processes that the agent of task {code} left running.")
            }
            _ => format!("Nothing is running for task {code}."),
        })
    })
}
