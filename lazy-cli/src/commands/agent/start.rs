//! `lazy start`

use std::collections::{HashMap, HashSet};

use lazy_core::internal::frontend::AllTasks;
use lazy_core::{Started, TaskCode, Watch};

use super::wait;
use crate::commands::several::{Chosen, TasksArg};
use crate::session::Session;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// Start tasks' agents in the background
///
/// When a turn ends, its task is parked: it waits for review. After the first turn, this command is
/// the same as `lazy unblock`. Past `max_parallel` in lazy.toml, a turn waits for a free agent.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TasksArg,
    /// Start every task in the backlog
    #[arg(long, conflicts_with = "tasks")]
    all: bool,
    /// Wait for the tasks to park, and fail if a turn fails or is interrupted
    #[arg(long)]
    wait: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let chosen = (args.tasks).choose(ui, &session, args.all.then_some(AllTasks::ToStart))?;
    let start = |code: &TaskCode, watch: &Watch| {
        (session.project.agents()).start(&session.actor, code, watch)
    };
    run_turns(ui, &session, &chosen, args.wait, start)
}

/// Starts a turn of each task with `start`, and says so. With `wait`, it then waits for all of them.
pub fn run_turns(
    ui: &Ui,
    session: &Session,
    chosen: &Chosen,
    wait: bool,
    start: impl Fn(&TaskCode, &Watch) -> lazy_core::Result<Started>,
) -> Outcome {
    let (meter, mut turns, mut told) = (Meter::new(), HashMap::new(), HashSet::new());
    // The notes on lazy.toml would otherwise come once for each task.
    let settings = chosen
        .is_several
        .then(|| session.project.tasks().settings(None));
    let shared = Vec::from_iter(settings.into_iter().flatten().flat_map(|it| it.notes()));
    let all_started = chosen.each(ui, &meter, "started", |code| {
        let started = meter.during(|watch| start(code, watch))?;
        turns.insert(code.clone(), started.turn());
        let notes = started.other_notes().iter();
        (notes.filter(|&note| !shared.contains(note) || told.insert(note.clone())))
            .for_each(|note| ui.note(note));
        ui.say(describe(code, &started))
    });
    match &chosen.codes[..] {
        _ if turns.is_empty() => {}
        _ if wait => wait_for_all(ui, session, &meter, turns)?,
        [code] => ui.tell(format!(
            "`lazy log {code} --follow` shows what it does, and `lazy wait {code}` waits for it."
        )),
        _ => ui.tell("`lazy list --watch` shows how they go."),
    }
    all_started
}

fn describe(code: &TaskCode, started: &Started) -> String {
    let (turn, agent, worktree) = (started.turn(), started.agent(), started.worktree());
    match started.is_waiting() {
        true => {
            format!("Turn {turn} of task {code} ({agent}) waits for a free agent, in {worktree}")
        }
        false => format!("Started turn {turn} of task {code} ({agent}), in {worktree}"),
    }
}

/// Announces each task as it parks. `turns` has the number of the turn that was started.
fn wait_for_all(
    ui: &Ui,
    session: &Session,
    meter: &Meter,
    mut turns: HashMap<TaskCode, usize>,
) -> Outcome {
    let (agents, mut outcome) = (session.project.agents(), Ok(()));
    while !turns.is_empty() {
        let mut codes = Vec::from_iter(turns.keys().cloned());
        codes.sort();
        let parked = meter.during(|watch| agents.wait(&session.actor, &codes, None, watch))?;
        if parked.is_empty() {
            return Err(wait::gave_up(meter, &codes));
        }
        for task in parked.iter().map(|idle| idle.task()) {
            wait::announce(ui, task)?;
            let ending = (turns.remove(&task.code)).and_then(|turn| task.turns[turn - 1].ending);
            if ending.is_some_and(|ending| ending.is_abnormal()) {
                outcome = Err(Failure::Reported);
            }
        }
    }
    outcome
}
