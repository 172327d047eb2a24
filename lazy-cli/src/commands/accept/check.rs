//! `lazy check`

use lazy_core::CheckIn;
use lazy_core::internal::frontend::{FindingView, json};

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Page, Ui, report};

/// Run a task's accept check and record the result, without merging
///
/// If it passes and the task changes tests, the check also runs on the task's code with the target's
/// tests, and on the target's code with the task's tests. What those runs find never fails the command.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Check the merge in the task's own worktree, or in a fresh checkout [default: as in lazy.toml]
    #[arg(long, value_name = "worktree|merge")]
    check_in: Option<CheckIn>,
    /// Run the check only once, and not with the target's tests or code
    #[arg(long)]
    no_evidence: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    let checked = Meter::new().during(|watch| {
        session
            .project
            .accepts()
            .check(&session.actor, &code, args.check_in, watch)
    })?;
    let (record, run) = (checked.record(), &checked.record().run);
    checked.notes().iter().for_each(|note| ui.note(note));
    let findings = || -> Outcome<Vec<FindingView>> {
        if args.no_evidence || !run.passed() {
            return Ok(Vec::new());
        }
        let accepts = session.project.accepts();
        let tested =
            Meter::new().during(|watch| accepts.test_the_tests(&session.actor, &code, watch))?;
        tested.notes.iter().for_each(|note| ui.note(note));
        Ok(tested.findings)
    };
    if args.json {
        let blockers = checked.blocker().map_or(&[][..], std::slice::from_ref);
        ui.json(&json::check_output(
            &code,
            record,
            checked.is_current(),
            blockers,
            findings()?,
        ))?;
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
