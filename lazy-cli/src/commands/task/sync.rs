//! `lazy sync`

use lazy_core::Synced;
use lazy_core::internal::frontend::Syncing;
use lazy_core::internal::frontend::text::bullets;

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Merge a task's target into it
///
/// On a conflict nothing changes, and the files are named. Read marks, sign-offs and approvals stay
/// for every hunk that the merge leaves alone.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// On a conflict, leave the merge in the task's worktree to be resolved
    #[arg(long)]
    resolve: bool,
    /// Merge even if a git hook would refuse. Skips pre-merge-commit and commit-msg
    #[arg(long)]
    no_verify: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&args.task)?;
    let how = Syncing {
        resolve: args.resolve,
        verify: !args.no_verify,
    };
    let synced = Meter::new().during(|watch| {
        session
            .project
            .tasks()
            .sync_with(&session.actor, &code, how, watch)
    })?;
    let target = session.project.tasks().task(&code)?.target;
    ui.say(match synced {
        Synced::UpToDate => format!("Task {code} already has all of {target}."),
        Synced::Merged(head) => format!("Merged {target} into task {code}, which is now at {}.", head.short()),
        Synced::ToResolve { worktree, conflicts } => format!(
            "The merge of {target} is left in {worktree}, with conflicts in:\n{}\n\nResolve them and commit, or have the agent do so with `lazy unblock {code}`.",
            bullets(conflicts, usize::MAX)
        ),
    })
}
