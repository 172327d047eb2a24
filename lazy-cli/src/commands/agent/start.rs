//! `lazy start`

use super::wait;
use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// Start a task's agent in the background
///
/// When the turn ends, the task is parked: it waits for review. After the first turn, this command
/// is the same as `lazy unblock`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Wait for the task to park, and fail if its turn fails or is interrupted
    #[arg(long)]
    wait: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    run_turn(ui, &args, None)
}

pub fn run_turn(ui: &Ui, args: &Args, message: Option<&str>) -> Outcome {
    let session = Session::open(ui)?;
    let (project, actor, meter) = (&session.project, &session.actor, Meter::new());
    let code = session.task(&args.task)?;
    let started = meter.during(|watch| project.agents().unblock(actor, &code, message, watch))?;
    started.notes().iter().for_each(|note| ui.note(note));
    let (turn, agent) = (started.turn(), started.agent());
    ui.say(format!(
        "Started turn {turn} of task {code} ({agent}), in {}",
        started.worktree()
    ))?;
    if !args.wait {
        ui.tell(format!(
            "`lazy log {code} --follow` shows what it does, and `lazy wait {code}` waits for it."
        ));
        return Ok(());
    }
    let codes = [code];
    let parked = meter.during(|watch| project.agents().wait(actor, &codes, None, watch))?;
    let task = parked
        .first()
        .ok_or_else(|| wait::gave_up(&meter, &codes))?
        .task();
    wait::announce(ui, task)?;
    match task.turns[turn - 1].ending {
        Some(ending) if ending.is_abnormal() => Err(Failure::Reported),
        _ => Ok(()),
    }
}
