//! `lazy reopen`

use lazy_core::TaskCode;

use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Restore a rejected or closed task, with its branch and its uncommitted work
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task's code. `lazy list --all` shows ended tasks too
    task: TaskCode,
}

pub fn run(ui: &Ui, Args { task }: Args) -> Outcome {
    let Session { project, actor, .. } = &Session::open(ui)?;
    let notes = Meter::new().during(|watch| project.tasks().reopen(actor, &task, watch))?;
    notes.iter().for_each(|note| ui.note(note));
    ui.say(format!("Reopened task {task}."))
}
