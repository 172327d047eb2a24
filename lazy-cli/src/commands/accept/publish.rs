//! `lazy publish`

use lazy_core::internal::frontend::json;
use lazy_core::{PublishOptions, Published, TaskCode};

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// Push tasks, and open or update their pull requests
///
/// The goal is the title, and the report, the walkthrough and the evidence are the body. What people
/// have added to the body stays. A subtask's pull request is stacked on its parent's.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The tasks' codes. Optional inside a task's worktree
    #[arg(value_name = "TASK")]
    tasks: Vec<TaskCode>,
    /// Open a new pull request as a draft
    #[arg(long)]
    draft: bool,
    /// Also publish the target's commits that the task is built on, if the remote lacks them
    #[arg(long)]
    with_unpushed: bool,
    /// Skip git's pre-push hook
    #[arg(long)]
    no_verify: bool,
    /// Print the pull requests as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let (session, meter) = (Session::open(ui)?, Meter::new());
    let pulls = session.project.pulls();
    let codes = match args.tasks.is_empty() {
        true => vec![session.task(&TaskArg { task: None })?],
        false => pulls.parents_first(&args.tasks)?,
    };
    let options = PublishOptions::default()
        .with_draft(args.draft)
        .with_no_verify(args.no_verify);
    let publish = |code: &TaskCode, with_unpushed: bool| {
        let options = options.clone().with_unpushed(with_unpushed);
        meter
            .during(|watch| pulls.publish(&session.actor, code, &options.with_watch(watch.clone())))
    };
    let mut results = Vec::new();
    for code in codes.iter().take_while(|_| !meter.is_cancelled()) {
        let result: lazy_core::Result<Published> = match publish(code, args.with_unpushed) {
            Err(error) if error.code() == "unpushed-commits" && ui.can_ask() && !args.json => {
                ui.warn(&error);
                match ui.confirm("Publish those commits too?") {
                    true => publish(code, true),
                    false => Err(error),
                }
            }
            result => result,
        };
        match &result {
            Ok(published) => {
                if !args.json {
                    ui.say(published)?;
                }
                published.notes().iter().for_each(|note| ui.note(note));
            }
            Err(error) if error.code() == "unpushed-commits" => {
                ui.error(format!("{error} Or publish them with --with-unpushed."));
            }
            Err(error) => ui.error(error),
        }
        results.push(json::PublishResult::new(
            code,
            result.as_ref().map(Published::pull_request),
        ));
    }
    let is_done = results.len() == codes.len() && results.iter().all(|it| it.error.is_none());
    if args.json {
        ui.json(&json::PublishResults { results })?;
    }
    is_done.then_some(()).ok_or(Failure::Reported)
}
