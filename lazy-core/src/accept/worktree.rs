//! The gate on a task's checkout: all of its work must be committed, on the task's branch.

use super::blockers::{MOST, go_on};
use super::{Astray, Blocker, Facts};
use crate::base::text::bullets;
use crate::task::WayOut;

pub(super) fn refusal(facts: &Facts) -> Option<Blocker> {
    let causes = causes(facts);
    (!causes.is_empty() && !facts.lifts(WayOut::LeaveUncommitted)).then(|| {
        let way_out = facts.unless_working(way_out(facts));
        Blocker::new("dirty-worktree", causes.join("\n"), way_out)
    })
}

fn causes(facts: &Facts) -> Vec<String> {
    let task = &facts.task;
    let mut causes = Vec::new();
    if let Some(place) = &facts.workplace {
        let mut subject = format!("The worktree of task {task} ({})", place.path);
        if let Some(astray) = &place.astray {
            causes.push(format!("{subject} is {astray}."));
            subject = "It".into();
        }
        let modified = place
            .dirt
            .modified
            .iter()
            .filter(|path| facts.check_edits.binary_search(path).is_err());
        let untracked = place
            .dirt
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

fn way_out(facts: &Facts) -> String {
    let only_committed = "Only what is committed on the task's branch lands.";
    let mend = match facts.astray() {
        _ if !facts.check_edits.is_empty() => {
            "Keep the check from writing to tracked files, or commit what it writes.".into()
        }
        Some(Astray::Operation(operation)) => format!("Finish the {operation} there, or abort it."),
        Some(Astray::Detached | Astray::OnBranch(_)) => {
            format!("{only_committed} Bring the worktree back onto it, with any work to keep.")
        }
        None if facts.cut_short => format!("{} Or commit the work yourself.", go_on(facts)),
        None => format!("{only_committed} Commit the work there, or discard it."),
    };
    // What is left out may be the very resolution, without which the branch cannot land.
    if facts.astray().is_some() && !facts.conflicts.is_empty() {
        return mend;
    }
    let command = facts.command_with(WayOut::LeaveUncommitted);
    let terminal =
        format!("{mend}\nTo land the branch as it is, and keep the worktree:\n\n  {command}");
    let elsewhere = format!("{mend} Landing without it takes a person at a terminal.");
    facts.way_out(terminal, &elsewhere, &elsewhere)
}
