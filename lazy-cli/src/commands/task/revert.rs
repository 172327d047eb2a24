//! `lazy revert`

use lazy_core::TaskCode;
use lazy_core::internal::frontend::json;

use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Create a task that undoes an accepted task
///
/// The target does not change until you accept the new task, which must pass the same gates as any
/// other.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The accepted task's code. `lazy list --all` shows ended tasks too
    task: TaskCode,
    /// The new task's name [default: revert-TASK]
    #[arg(long)]
    code: Option<TaskCode>,
    /// Print the new task as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let Session { project, actor, .. } = &Session::open(ui)?;
    let revert = (project.tasks()).revert(actor, &args.task, args.code.as_ref())?;
    if args.json {
        return ui.json(&json::revert(revert.task(), revert.conflicts()));
    }
    let code = revert.code();
    let next = match revert.conflicts() {
        [] => format!("lazy show {code}\n  lazy accept {code}"),
        _ => format!(
            "lazy sync {code} --resolve   # to resolve the conflict yourself\n  lazy start {code}            # to have an agent resolve it"
        ),
    };
    ui.say(format!("{}\n\n  {next}", revert.summary()))
}
