//! The gate on a task's checkout: all of its work must be committed, on the task's branch.

use super::blockers::{MOST, go_on};
use super::{Blocker, Facts, OffBranch};
use crate::base::text::bullets;
use crate::task::Override;

pub(super) fn refusal(facts: &Facts) -> Option<Blocker> {
    let causes = causes(facts);
    (!causes.is_empty() && !facts.lifts(Override::LeaveUncommitted)).then(|| {
        let remedy = facts.unless_working(remedy(facts));
        Blocker::new("dirty-worktree", causes.join("\n"), remedy)
    })
}

fn causes(facts: &Facts) -> Vec<String> {
    let task = &facts.task;
    let mut causes = Vec::new();
    if let Some(place) = &facts.worktree_status {
        let mut subject = format!("The worktree of task {task} ({})", place.path);
        if let Some(off_branch) = &place.off_branch {
            causes.push(format!("{subject} is {off_branch}."));
            subject = "It".into();
        }
        let modified = place
            .uncommitted
            .modified
            .iter()
            .filter(|path| facts.check_edits.binary_search(path).is_err());
        let untracked = place
            .uncommitted
            .untracked
            .iter()
            .map(|path| format!("{path} (untracked)"));
        let files = bullets(modified.map(ToString::to_string).chain(untracked), MOST);
        if !files.is_empty() {
            causes.push(format!("{subject} has uncommitted changes:\n{files}"));
        }
    }
    if !facts.check_edits.is_empty() {
        let files = bullets(&facts.check_edits, MOST);
        causes.push(format!(
            "Tracked files were edited while the check of task {task} ran, so it did not judge the tree that would land:\n{files}"
        ));
    }
    causes
}

fn remedy(facts: &Facts) -> String {
    let only_committed = "Only what is committed on the task's branch lands.";
    let fix = match facts.off_branch() {
        _ if !facts.check_edits.is_empty() => {
            "Keep the check from writing to tracked files, or commit what it writes.".into()
        }
        Some(OffBranch::Operation(operation)) => {
            format!("Finish the {operation} there, or abort it.")
        }
        Some(OffBranch::Detached | OffBranch::OnBranch(_)) => {
            format!("{only_committed} Bring the worktree back onto it, with any work to keep.")
        }
        None if facts.cut_short => format!("{} Or commit the work yourself.", go_on(facts)),
        None => format!("{only_committed} Commit the work there, or discard it."),
    };
    // What is left out may be the very resolution, without which the branch cannot land.
    if facts.off_branch().is_some() && !facts.conflicts.is_empty() {
        return fix;
    }
    let command = facts.command_with(Override::LeaveUncommitted);
    let terminal =
        format!("{fix}\nTo land the branch as it is, and keep the worktree:\n\n  {command}");
    let elsewhere = format!("{fix} Landing without it takes a person at a terminal.");
    facts.remedy(terminal, &elsewhere, &elsewhere)
}
