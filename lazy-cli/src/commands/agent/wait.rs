//! `lazy wait`

use std::time::Duration;

use lazy_core::internal::frontend::text::list;
use lazy_core::internal::frontend::{Task, json};
use lazy_core::{Ending, Status, TaskCode};

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// Wait until one of these tasks stops working, and print how its turn ended
///
/// The exit status is 0 however the turn ended, and 1 if the time runs out first.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The tasks' codes. Inside a task's worktree, that task is the default
    #[arg(value_name = "TASK")]
    tasks: Vec<TaskCode>,
    /// Give up after this long. The agents keep running
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Print the tasks that are not working as JSON
    #[arg(long)]
    json: bool,
}

fn seconds(given: &str) -> Result<Duration, &'static str> {
    let seconds = given.parse().ok();
    (seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
        .ok_or("give a number of seconds, such as 90")
}

pub fn run(ui: &Ui, mut args: Args) -> Outcome {
    let (session, meter) = (Session::open(ui)?, Meter::new());
    if args.tasks.is_empty() {
        args.tasks.push(session.task(&TaskArg { task: None })?);
    }
    for code in &mut args.tasks {
        let task = Some(code.clone());
        *code = session.task_to_read(&TaskArg { task })?;
    }
    let (project, actor) = (&session.project, &session.actor);
    let parked = meter.during(|watch| {
        project
            .agents()
            .wait(actor, &args.tasks, args.timeout, watch)
    })?;
    if parked.is_empty() {
        Err(gave_up(&meter, &args.tasks))
    } else if args.json {
        let tasks = parked
            .iter()
            .map(|idle| json::progress(idle.task()))
            .collect();
        ui.json(&json::ProgressList { tasks })
    } else {
        parked.iter().try_for_each(|idle| announce(ui, idle.task()))
    }
}

pub fn gave_up(meter: &Meter, codes: &[TaskCode]) -> Failure {
    let (code, why) = match meter.is_cancelled() {
        true => ("interrupted", "Interrupted"),
        false => ("timeout", "Timed out"),
    };
    let (all, first) = (list(codes, 20), &codes[0]);
    let message = format!(
        "{why} while waiting for {all}. `lazy log {first}` shows the agent's progress, and `lazy \
         stop {first}` stops it."
    );
    Failure::Error(code, message)
}

/// Says how a task's last turn ended, and what to do next.
pub fn announce(ui: &Ui, task: &Task) -> Outcome {
    let (code, status) = (&task.code, task.status());
    let Some(turn) = task.turns.last().filter(|_| status == Status::Parked) else {
        return ui.say(format!(
            "Task {code} is not working: its status is {status}."
        ));
    };
    let check = match turn.check_passed {
        Some(true) => " The check passed.",
        Some(false) => " The check did not pass.",
        None => "",
    };
    ui.say(format!("Task {code} is parked. {}.{check}", turn.summary()))?;
    if let Some(cause) = &turn.cause {
        ui.tell(cause);
    }
    ui.tell(match turn.ending {
        Some(Ending::NeedsDecision) => format!("`lazy raised {code}` shows the agent's questions."),
        Some(ending) if ending.is_abnormal() => {
            format!(
                "The work and your feedback are kept, and `lazy unblock {code}` resumes the task."
            )
        }
        _ => format!("`lazy show {code}` shows the result."),
    });
    Ok(())
}
