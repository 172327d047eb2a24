//! `lazy sync`

use lazy_core::internal::frontend::text::bullets;
use lazy_core::internal::frontend::{AllTasks, Syncing};
use lazy_core::{Synced, TaskCode};

use crate::commands::several::TasksArg;
use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Merge each task's target into it
///
/// On a conflict nothing changes, and the files are named. Read marks, sign-offs and approvals stay
/// for every hunk that the merge leaves alone.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TasksArg,
    /// Sync every parked task that is not in the queue
    #[arg(long, conflicts_with_all = ["tasks", "resolve", "no_verify"])]
    all: bool,
    /// On a conflict, leave the merge in the task's worktree to be resolved
    #[arg(long)]
    resolve: bool,
    /// Merge even if a git hook would refuse. Skips pre-merge-commit and commit-msg
    #[arg(long)]
    no_verify: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let all = args.all.then_some(AllTasks::ToSyncOrCheck);
    let (chosen, meter) = (args.tasks.choose(ui, &session, all)?, Meter::new());
    let how = Syncing {
        resolve: args.resolve,
        verify: !args.no_verify,
    };
    chosen.each(ui, &meter, "synced", |code| {
        sync(ui, &session, &meter, code, how)
    })
}

fn sync(ui: &Ui, session: &Session, meter: &Meter, code: &TaskCode, how: Syncing) -> Outcome {
    let synced = meter.during(|watch| {
        session
            .project
            .tasks()
            .sync_with(&session.actor, code, how, watch)
    })?;
    let task = session.project.tasks().task(code)?;
    let target = &task.target;
    if task.queue.entry.is_some() && !matches!(synced, Synced::UpToDate) {
        ui.note(format!(
            "Task {code} is in the queue as it was before this merge, so the queue will refuse it. \
             `lazy accept {code} --queue` queues it as it is now."
        ));
    }
    ui.say(match synced {
        Synced::UpToDate => format!("Task {code} already has all of {target}."),
        Synced::Merged(head) => format!("Merged {target} into task {code}, which is now at {}.", head.short()),
        Synced::ToResolve { worktree, conflicts } => format!(
            "The merge of {target} is left in {worktree}, with conflicts in:\n{}\n\nResolve them and commit, or have the agent do so with `lazy unblock {code}`.",
            bullets(conflicts, usize::MAX)
        ),
    })
}
