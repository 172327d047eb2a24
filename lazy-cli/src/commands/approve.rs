//! `lazy approve`

use crate::failure::{Failure, Outcome};
use crate::session::{Session, confirm_unseen};
use crate::ui::{Ui, done};

/// Approve the changes to protected files, as they are now
///
/// An approval survives a sync. Another edit of the file makes it pending again.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task's code, which may be left out inside its worktree, and then the files
    #[arg(value_name = "[TASK] PATH", required = true)]
    words: Vec<String>,
    /// Take the approvals back
    #[arg(long)]
    undo: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (code, typed) = session.leading_task(&args.words)?;
    if typed.is_empty() {
        return Err(Failure::Usage(format!(
            "Name the files to approve. `lazy show {code}` lists the protected ones."
        )));
    }
    let review = session.project.review(&session.actor, &code)?;
    if !args.undo {
        confirm_unseen(ui, &review, "Approve all the same?")?;
    }
    let paths: Vec<String> = typed
        .iter()
        .map(|path| session.repo_path(&review.outline, path))
        .collect();
    for path in session
        .project
        .approve(&session.actor, &review, &paths, !args.undo)?
    {
        ui.say(done::approval(path, !args.undo))?;
    }
    Ok(())
}
