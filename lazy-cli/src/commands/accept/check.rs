//! `lazy check`

use lazy_core::CheckIn;
use lazy_core::internal::frontend::json;

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// Run a task's accept check and record the result, without merging
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Check the merge in the task's own worktree, or in a fresh checkout [default: as in lazy.toml]
    #[arg(long, value_name = "worktree|merge")]
    check_in: Option<CheckIn>,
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
    if args.json {
        let blockers = checked.blocker().map_or(&[][..], std::slice::from_ref);
        ui.json(&json::check_output(
            &code,
            record,
            checked.is_current(),
            blockers,
        ))?;
    } else if let Some(refusal) = checked.blocker() {
        ui.tell(refusal.message());
    } else {
        ui.say(format!(
            "The accept check of task {code} passed in {} ({}).",
            record.place(),
            run.elapsed()
        ))?;
    }
    checked.blocker().map_or(Ok(()), |_| Err(Failure::Reported))
}
