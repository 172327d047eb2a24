//! `lazy approve`

use lazy_core::internal::frontend::Approvable;

use crate::session::Session;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Ui, done};

/// Approve the changes to protected files, or credentials that are test data
///
/// An approval survives a sync. Another edit of a protected file makes it pending again, and another
/// credential needs its own approval.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task's code, optional inside its worktree, and then the files
    #[arg(value_name = "[TASK] PATH", required = true)]
    words: Vec<String>,
    /// Withdraw the approvals
    #[arg(long)]
    undo: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (code, typed) = session.leading_task(&args.words)?;
    if typed.is_empty() {
        return Err(Failure::Usage(format!(
            "Name the files to approve. `lazy show {code}` lists those that need it."
        )));
    }
    let review = session.project.reviews().review(&session.actor, &code)?;
    let paths: Vec<String> = typed
        .iter()
        .map(|path| session.repo_path(&review.outline, path))
        .collect();
    let kinds = [Approvable::Change, Approvable::Secrets];
    let project = &session.project;
    if !args.undo {
        project
            .reviews()
            .require_protected_shown(&session.actor, &review, &paths)?;
    }
    for (path, kind) in
        project
            .reviews()
            .approve(&session.actor, &review, &paths, &kinds, !args.undo)?
    {
        ui.say(match kind {
            Approvable::Change => done::approval(path, !args.undo),
            Approvable::Secrets => done::secrets_approval(path, !args.undo),
        })?;
    }
    Ok(())
}
