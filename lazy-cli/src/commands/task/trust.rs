//! `lazy trust`

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Let the code that a task got from its pull request run here
///
/// That covers `setup`, git hooks, checks and agents, for the commits that the task has now. Checking,
/// starting or accepting the task does the same.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    session.project.pulls().trust(&session.actor, &code)?;
    ui.say(format!("The code that task {code} has now may run here."))
}
