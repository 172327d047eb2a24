//! The text of `dirty-worktree`: the task has work that is not committed on its branch.

use super::MAX_LISTED;
use super::blockers::Text;
use super::context::Context;
use crate::accept::DirtyWorktree;
use crate::base::text::bullets;
use crate::task::{OffBranch, Override, Uncommitted};

pub(super) fn dirty(cx: &Context, dirty: &DirtyWorktree) -> Text {
    (causes(cx, dirty).join("\n"), advice(cx, dirty))
}

fn causes(cx: &Context, dirty: &DirtyWorktree) -> Vec<String> {
    let task = cx.task;
    let mut causes = Vec::new();
    if let Some(worktree) = &dirty.worktree {
        let mut subject = format!("The worktree of task {task} ({})", worktree.path);
        if let Some(off_branch) = &worktree.off_branch {
            causes.push(format!("{subject} is {off_branch}."));
            subject = "It".into();
        }
        let Uncommitted {
            modified,
            untracked,
        } = &worktree.uncommitted;
        let modified = (modified.iter())
            .filter(|path| dirty.check_edits.binary_search(path).is_err())
            .map(ToString::to_string);
        let untracked = untracked.iter().map(|path| format!("{path} (untracked)"));
        let files = bullets(modified.chain(untracked), MAX_LISTED);
        if !files.is_empty() {
            causes.push(format!("{subject} has uncommitted changes:\n{files}"));
        }
    }
    if !dirty.check_edits.is_empty() {
        let files = bullets(&dirty.check_edits, MAX_LISTED);
        causes.push(format!(
            "Tracked files were edited while the check of task {task} ran, so it did not test the tree that would land:\n{files}"
        ));
    }
    causes
}

fn advice(cx: &Context, dirty: &DirtyWorktree) -> String {
    let only_committed = "Only what is committed on the task's branch lands.";
    let off_branch = (dirty.worktree.as_ref()).and_then(|worktree| worktree.off_branch.as_ref());
    let fix = match off_branch {
        _ if !dirty.check_edits.is_empty() => {
            "Keep the check from writing to tracked files, or commit what it writes.".into()
        }
        Some(OffBranch::Operation(operation)) => {
            format!("Finish the {operation} there, or abort it.")
        }
        Some(OffBranch::Detached | OffBranch::OnBranch(_)) => format!(
            "{only_committed} Switch the worktree back to that branch, with any work to keep."
        ),
        None if dirty.cut_short => format!("{} Or commit the work yourself.", cx.continue_turn()),
        None => format!("{only_committed} Commit the work there, or discard it."),
    };
    if !dirty.can_leave {
        return fix;
    }
    let command = cx.accept_with(Override::LeaveUncommitted);
    cx.terminal_or(
        format!("{fix}\nTo land the branch as it is, and keep the worktree:\n\n  {command}"),
        &format!("{fix} Only a person at a terminal can land the branch without that work."),
    )
}
