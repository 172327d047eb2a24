//! `lazy close` and `lazy reject`

use lazy_core::CloseOptions;
use lazy_core::internal::frontend::BulkAction;

use crate::commands::several::TasksArg;
use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TasksArg,
    /// A reason, recorded with each task
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// End their open subtasks too
    #[arg(long)]
    with_subtasks: bool,
}

pub fn run(ui: &Ui, args: Args, reject: bool) -> Outcome {
    let session = Session::open(ui)?;
    let mut chosen = args.tasks.choose(ui, &session, None)?;
    chosen.codes = session
        .project
        .tasks()
        .in_order_for(BulkAction::Close, &chosen.codes)?;
    let options = CloseOptions::default()
        .with_reason(args.reason.unwrap_or_default())
        .with_subtasks(args.with_subtasks);
    let (tasks, actor) = (session.project.tasks(), &session.actor);
    let (meter, done) = (Meter::new(), if reject { "Rejected" } else { "Closed" });
    chosen.each(ui, &meter, &done.to_lowercase(), |code| {
        let notes = meter.during(|watch| match reject {
            true => tasks.reject(actor, code, &options, watch),
            false => tasks.close(actor, code, &options, watch),
        })?;
        notes.iter().for_each(|note| ui.note(note));
        ui.say(format!(
            "{done} task {code}. `lazy reopen {code}` brings it back."
        ))
    })
}
