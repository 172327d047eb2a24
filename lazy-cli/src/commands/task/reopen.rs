//! `lazy reopen`

use lazy_core::TaskCode;
use lazy_core::internal::frontend::BulkAction;

use crate::commands::several::Chosen;
use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Restore rejected or closed tasks, with their branches and their uncommitted work
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The tasks' codes. `lazy list --all` shows ended tasks too
    #[arg(value_name = "TASK", required = true)]
    tasks: Vec<TaskCode>,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (tasks, meter) = (session.project.tasks(), Meter::new());
    let mut chosen = Chosen::named(&session, &args.tasks)?;
    chosen.codes = tasks.in_order_for(BulkAction::Reopen, &chosen.codes)?;
    chosen.each(ui, &meter, "reopened", |code| {
        let notes = meter.during(|watch| tasks.reopen(&session.actor, code, watch))?;
        notes.iter().for_each(|note| ui.note(note));
        ui.say(format!("Reopened task {code}."))
    })
}
