//! `lazy ci`

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui, pull_request};

/// List the CI jobs of a task's pull request, or send the failed ones to its agent
///
/// The list is as of the last `lazy pull`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Give the agent each failed job's name, link and last lines, and start its turn
    #[arg(long)]
    send: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let project = &session.project;
    if args.send {
        let code = session.task(&args.task)?;
        let send = |watch: &_| {
            project
                .pulls()
                .send_failed_jobs(&session.actor, &code, watch)
        };
        let Some(started) = Meter::new().during(send)? else {
            return ui.say(format!("Queued the failed jobs for the agent of {code}."));
        };
        started.notes().iter().for_each(|note| ui.note(note));
        let turn = started.turn();
        return ui.say(format!(
            "Sent the failed jobs, and started turn {turn} of task {code}."
        ));
    }
    let code = session.task_to_read(&args.task)?;
    let outline = project.reviews().outline(&code)?;
    if outline.task.pull_request.is_none() {
        let message = format!("Task {code} has no pull request. `lazy publish {code}` opens one.");
        return Err(Failure::Error("no-pull-request", message));
    }
    ui.page(|page| pull_request::draw(page, &outline, true))
}
