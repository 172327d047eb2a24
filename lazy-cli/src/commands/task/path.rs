//! `lazy path`

use lazy_core::internal::frontend::json;

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Print the path of a task's worktree, creating the worktree and branch if needed
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Print the path as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    let path =
        Meter::new().during(|watch| session.project.tasks().path(&session.actor, &code, watch))?;
    let settings = session
        .project
        .tasks()
        .settings(Some(&session.project.tasks().task(&code)?.target))?;
    settings
        .problems
        .iter()
        .for_each(|problems| ui.warn(problems));
    match args.json {
        true => ui.json(&json::TaskPath {
            code,
            path: path.display().to_string(),
        }),
        false => ui.say(path.display()),
    }
}
