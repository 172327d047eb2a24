//! The wording of a check or a `pre_accept` command that did not pass.

use super::blockers::MOST;
use super::{Blocker, Facts, Notice};
use crate::base::text::bullets;
use crate::check::{Exit, Run};
use crate::config::CheckIn;
use crate::task::Override;

/// The refusal for a check that did not pass. `fresh` if it ran in a fresh checkout.
pub(super) fn refusal(facts: &Facts, run: &Run, fresh: bool) -> Blocker {
    let Facts { task, target, .. } = facts;
    let place = match (facts.check_in, fresh) {
        (CheckIn::Merge, _) => "a fresh\ncheckout of the merge result",
        (_, true) if facts.checked_merge => "a fresh\ncheckout of the merge result",
        (_, true) => "a fresh\ncheckout of its head",
        (_, false) => "the task's\nown worktree",
    };
    let exit = &run.exit;
    let (code, cause, fix) = if *exit == Exit::TimedOut {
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
    } else if fresh && facts.checked_merge {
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
        let fix = match facts.checked_merge {
            true => "Sync the task, fix it there",
            false => "Fix it in the task",
        };
        ("check-failed", cause, fix)
    };
    let cause = match facts.checked_merge && !fresh {
        true => format!(
            "{cause}\n`{target}` has moved since the task left it, so the check ran on their merge."
        ),
        false => cause,
    };
    let elsewhere = format!(
        "{fix} and re-run the accept.\n\nThere is no override on this surface: --allow-broken is \
         a CLI flag with no equivalent here, so merging a tree that does not build takes a human \
         at a terminal."
    );
    let doubt = match code {
        "check-failed" => " or — if you know this tree is broken\nand want it merged anyway",
        _ => "\nor — if you want this tree merged unchecked",
    };
    let terminal = format!(
        "{fix} and re-run the accept,{doubt} — say so explicitly:\n\n  {}",
        facts.command_with(Override::AllowBroken)
    );
    let remedy = facts.remedy(terminal, &elsewhere, &elsewhere);
    Blocker::new(code, format!("{cause}\n\n{}", details(facts, run)), remedy)
}

/// The run's output, and the files that it ran without. Those that it names come first.
fn details(facts: &Facts, run: &Run) -> String {
    let transcript = run.transcript();
    if facts.set_aside.is_empty() {
        return transcript;
    }
    let mut paths = Vec::from_iter(&facts.set_aside);
    paths.sort_by_cached_key(|path| !transcript.contains(&*path.to_text()));
    format!(
        "{transcript}\n\nIt ran without these files, which are in the worktree but would not land:\n{}\n\
         If it needs one, commit it (with `git add -f` if it is ignored), or have `copy` or `setup`\n\
         under [worktrees] in lazy.toml make it.",
        bullets(paths, MOST)
    )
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
    let fix = match run.exit.could_not_run() {
        true => "Install what it needs, or correct lazy.toml, and re-run the accept.",
        false => "Fix it in the task and re-run the accept.",
    };
    let command = facts.command_with(Override::SkipPreAccept);
    let terminal = format!("{fix} To merge without these commands:\n\n  {command}");
    let elsewhere = format!("{fix} Skipping these commands takes a person at a terminal.");
    Blocker::new(
        "pre-accept-failed",
        format!(
            "A pre_accept command of task {task} failed ({}).\n\n{}",
            run.exit,
            details(facts, run)
        ),
        facts.remedy(terminal, &elsewhere, &elsewhere),
    )
}
