//! The wording of a check or a `pre_accept` command that did not pass.

use super::{Blocker, Facts, Notice};
use crate::config::CheckIn;
use crate::task::{Exit, Run, WayOut};

/// The refusal for a check that did not pass. `fresh` if it ran in a fresh checkout.
pub(super) fn refusal(facts: &Facts, run: &Run, fresh: bool) -> Blocker {
    let Facts { task, target, .. } = facts;
    let place = match (facts.check_in, fresh) {
        (CheckIn::Merge, _) => "a fresh\ncheckout of the merge result",
        (_, true) => "a fresh\ncheckout of its head",
        (_, false) => "the task's\nown worktree",
    };
    let exit = &run.exit;
    let (code, cause, mend) = if *exit == Exit::TimedOut {
        let cause = format!(
            "Task {task} was not shown to build: its accept check timed out in {place}. \
             A timeout is a refusal, not a pass."
        );
        (
            "check-timeout",
            cause,
            "Make it finish, or raise accept_check_timeout in lazy.toml,",
        )
    } else if exit.could_not_run() {
        let cause = format!(
            "The accept check of task {task} COULD NOT RUN ({exit}) in {place}, \
             so nothing is known about whether the task builds."
        );
        (
            "check-could-not-run",
            cause,
            "Install what it needs, or correct it in lazy.toml,",
        )
    } else if facts.check_in == CheckIn::Merge && facts.merge_differs {
        let cause = format!(
            "Task {task} does not build together with `{target}`: its accept check failed ({exit}) in {place}, \
             so merging it would break `{target}`."
        );
        ("check-failed", cause, "Sync the task, fix it there")
    } else {
        let cause = format!(
            "Task {task} does not build: its accept check failed ({exit}) in {place}, \
             so merging it into `{target}` would break `{target}`."
        );
        ("check-failed", cause, "Fix it in the task")
    };
    let elsewhere = format!(
        "{mend} and re-run the accept.\n\nThere is no override on this surface: --allow-broken is \
         a CLI flag with no equivalent here, so merging a tree that does not build takes a human \
         at a terminal."
    );
    let doubt = match code {
        "check-failed" => " or — if you know this tree is broken\nand want it merged anyway",
        _ => "\nor — if you want this tree merged unchecked",
    };
    let terminal = format!(
        "{mend} and re-run the accept,{doubt} — say so explicitly:\n\n  {}",
        facts.command_with(WayOut::AllowBroken)
    );
    let way_out = facts.way_out(terminal, &elsewhere, &elsewhere);
    Blocker::new(code, format!("{cause}\n\n{}", run.transcript()), way_out)
}

/// The warning that stands in for the refusal under `--allow-broken`.
pub(super) fn overridden(facts: &Facts, run: &Run) -> Notice {
    let (task, outcome) = (&facts.task, run.outcome());
    let warning =
        format!("The accept check of task {task} {outcome}, and --allow-broken lets it through.");
    Notice::new(
        "check-overridden",
        format!("{warning}\n\n{}", run.transcript()),
    )
}

pub(super) fn pre_accept_refusal(facts: &Facts, run: &Run) -> Blocker {
    let task = &facts.task;
    let mend = match run.exit.could_not_run() {
        true => "Install what it needs, or correct lazy.toml, and re-run the accept.",
        false => "Fix it in the task and re-run the accept.",
    };
    let command = facts.command_with(WayOut::SkipPreAccept);
    let terminal = format!("{mend} To merge without these commands:\n\n  {command}");
    let elsewhere = format!("{mend} Skipping these commands takes a person at a terminal.");
    Blocker::new(
        "pre-accept-failed",
        format!(
            "A pre_accept command of task {task} failed ({}).\n\n{}",
            run.exit,
            run.transcript()
        ),
        facts.way_out(terminal, &elsewhere, &elsewhere),
    )
}
