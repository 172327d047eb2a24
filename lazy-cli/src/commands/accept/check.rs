//! `lazy check`

use lazy_core::internal::frontend::{AllTasks, FindingView, json};
use lazy_core::{CheckIn, TaskCode};

use crate::commands::several::TasksArg;
use crate::session::Session;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Page, Ui, report};

/// Run tasks' accept check and record the results, without merging
///
/// If it passes and the task changes tests, the check also runs on the task's code with the target's
/// tests, and on the target's code with the task's tests. What those runs find never fails the command.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TasksArg,
    /// Check every parked task that is not in the queue
    #[arg(long, conflicts_with = "tasks")]
    all: bool,
    /// Check the merge in the task's own worktree, or in a fresh checkout [default: as in lazy.toml]
    #[arg(long, value_name = "worktree|merge")]
    check_in: Option<CheckIn>,
    /// Run the check only once, and not with the target's tests or code
    #[arg(long)]
    no_evidence: bool,
    /// Print the result as JSON. For several tasks or --all, print `results` and `errors`
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let all = args.all.then_some(AllTasks::ToSyncOrCheck);
    let (chosen, meter) = (args.tasks.choose(ui, &session, all)?, Meter::new());
    let mut outputs = json::CheckOutputs::default();
    let outcome = chosen.each(ui, &meter, "passed", |code| {
        if chosen.is_several && !args.json {
            ui.tell(format!("== {code}"));
        }
        let outcome = check(ui, (&session, &meter), &args, code, &mut outputs.results);
        if let Err(Failure::Error(kind, message)) = &outcome {
            let (task, error) = (code.clone(), json::Message::new(kind, message));
            outputs.errors.push(json::CheckError { task, error });
        }
        outcome
    });
    match outputs.results.first() {
        _ if args.json && chosen.is_several => ui.json(&outputs)?,
        Some(only) => ui.json(only)?,
        None => {}
    }
    outcome
}

/// Prints the result, or under `--json` adds it to `results`.
fn check(
    ui: &Ui,
    (session, meter): (&Session, &Meter),
    args: &Args,
    code: &TaskCode,
    results: &mut Vec<json::CheckOutput>,
) -> Outcome {
    let checked = meter.during(|watch| {
        session
            .project
            .accepts()
            .check(&session.actor, code, args.check_in, watch)
    })?;
    let (record, run) = (checked.record(), &checked.record().run);
    checked.notes().iter().for_each(|note| ui.note(note));
    let findings = || -> Outcome<Vec<FindingView>> {
        if args.no_evidence || !run.passed() {
            return Ok(Vec::new());
        }
        let accepts = session.project.accepts();
        let tested = meter.during(|watch| accepts.test_the_tests(&session.actor, code, watch))?;
        tested.notes.iter().for_each(|note| ui.note(note));
        Ok(tested.findings)
    };
    if args.json {
        let blockers = checked.blocker().map_or(&[][..], std::slice::from_ref);
        results.push(json::check_output(
            code,
            record,
            checked.is_current(),
            blockers,
            findings()?,
        ));
    } else if let Some(refusal) = checked.blocker() {
        ui.tell(refusal.message());
    } else {
        ui.say(format!(
            "The accept check of task {code} passed in {} ({}).",
            record.place(),
            run.elapsed()
        ))?;
        let mut page = Page::new(ui.width());
        (findings()?.iter()).for_each(|found| report::finding(&mut page, found));
        ui.print(&page.lines)?;
    }
    checked.blocker().map_or(Ok(()), |_| Err(Failure::Reported))
}
