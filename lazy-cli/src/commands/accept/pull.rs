//! `lazy pull`

use crate::session::Session;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// Fetch the targets, and accept the tasks that have landed elsewhere
///
/// Each target is fast-forwarded along with its checkout. One that has diverged is named, and left.
/// A task with a pull request gets its state, new commits, CI and comments.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print what was done as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let Session { project, actor, .. } = &Session::open(ui)?;
    let pulled = Meter::new().during(|watch| project.remotes().pull(actor, watch))?;
    if args.json {
        ui.json(&pulled)?;
    } else {
        pulled.summary().iter().try_for_each(|line| ui.say(line))?;
        pulled.notes().iter().for_each(|note| ui.note(note));
        pulled
            .problems()
            .iter()
            .for_each(|problem| ui.error(problem));
    }
    match pulled.problems().is_empty() {
        true => Ok(()),
        false => Err(Failure::Reported),
    }
}
