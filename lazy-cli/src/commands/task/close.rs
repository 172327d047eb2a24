//! `lazy close` and `lazy reject`

use lazy_core::CloseOptions;

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// A reason, recorded with the task
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// End its open subtasks too
    #[arg(long)]
    with_subtasks: bool,
}

pub fn run(ui: &Ui, args: Args, reject: bool) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    let options = CloseOptions::default()
        .with_reason(args.reason.unwrap_or_default())
        .with_subtasks(args.with_subtasks);
    let (tasks, actor) = (session.project.tasks(), &session.actor);
    let notes = Meter::new().during(|watch| match reject {
        true => tasks.reject(actor, &code, &options, watch),
        false => tasks.close(actor, &code, &options, watch),
    })?;
    notes.iter().for_each(|note| ui.note(note));
    ui.say(format!(
        "{} task {code}. `lazy reopen {code}` brings it back.",
        if reject { "Rejected" } else { "Closed" }
    ))
}
