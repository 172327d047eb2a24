//! `lazy retarget`

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Change the branch that a task lands on
///
/// The task's change is then everything on its branch that is not on the new target.
#[derive(Debug, clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// The new target: a branch, or a task to become a subtask of
    branch: String,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    let task = Meter::new().during(|watch| {
        session
            .project
            .tasks()
            .retarget(&session.actor, &code, &args.branch, watch)
    })?;
    ui.say(format!("Task {code} now lands on {}.", task.target))
}
