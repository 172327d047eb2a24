//! The text of a check, a `pre_accept` command or a git hook that did not pass.

use std::fmt;

use super::MAX_LISTED;
use super::blockers::Text;
use super::context::Context;
use crate::accept::{CheckPlace, FailedCheck, HookFailure};
use crate::base::RepoPath;
use crate::base::text::{bullets, list};
use crate::check::Run;
use crate::task::Override;

const IF_BROKEN: &str = " or — if you know this tree is broken\nand want it merged anyway";
const IF_UNCHECKED: &str = "\nor — if you want this tree merged unchecked";

pub(super) fn failed(cx: &Context, check: &FailedCheck) -> Text {
    let Context { task, target, .. } = cx;
    let (exit, place) = (&check.run.exit, place(check));
    if check.target_fails {
        let cause = format!(
            "`{target}` fails the accept check by itself, so task {task} may not be at fault.\n\
             With the task, the check failed ({exit}) in {place}."
        );
        let fix = format!("Fix `{target}` first");
        return (with_output(cx, check, cause), advice(cx, &fix, IF_BROKEN));
    }
    let cause = match check.fresh && check.merged {
        true => format!(
            "Task {task} does not build together with `{target}`: its accept check failed ({exit}) in {place}, \
             so merging it would break `{target}`."
        ),
        false => format!(
            "Task {task} does not build: its accept check failed ({exit}) in {place}, \
             so merging it into `{target}` would break `{target}`."
        ),
    };
    let fix = match check.merged {
        true => "Sync the task, fix it there",
        false => "Fix it in the task",
    };
    (with_output(cx, check, cause), advice(cx, fix, IF_BROKEN))
}

pub(super) fn timed_out(cx: &Context, check: &FailedCheck) -> Text {
    let cause = format!(
        "Task {} was not shown to build: its accept check timed out in {}. \
         A timeout is a refusal, not a pass.",
        cx.task,
        place(check)
    );
    let fix = "Make it finish, or raise accept_check_timeout in lazy.toml,";
    (with_output(cx, check, cause), advice(cx, fix, IF_UNCHECKED))
}

pub(super) fn could_not_run(cx: &Context, check: &FailedCheck) -> Text {
    let cause = format!(
        "The accept check of task {} COULD NOT RUN ({}) in {}, \
         so nothing is known about whether the task builds.",
        cx.task,
        check.run.exit,
        place(check)
    );
    let fix = "Install what it needs, or correct it in lazy.toml,";
    (with_output(cx, check, cause), advice(cx, fix, IF_UNCHECKED))
}

fn place(check: &FailedCheck) -> &'static str {
    match check.place {
        CheckPlace::Worktree => "the task's\nown worktree",
        CheckPlace::FreshHead => "a fresh\ncheckout of its head",
        CheckPlace::FreshMerge => "a fresh\ncheckout of the merge result",
    }
}

fn with_output(cx: &Context, check: &FailedCheck, mut cause: String) -> String {
    if check.merged && !check.fresh {
        cause += &format!(
            "\n`{}` has moved since the task left it, so the check ran on their merge.",
            cx.target
        );
    }
    if !check.tasks_below.is_empty() {
        cause += &format!(
            "\nIt was checked on top of these tasks, which its branch lacks: {}.",
            list(&check.tasks_below, MAX_LISTED)
        );
    }
    format!("{cause}\n\n{}", output(&check.run, &check.set_aside))
}

/// `fix`, or `--allow-broken` on the given `condition`.
fn advice(cx: &Context, fix: &str, condition: &str) -> String {
    let command = cx.accept_with(Override::AllowBroken);
    cx.by_audience(
        format!("{fix} and re-run the accept,{condition} — say so explicitly:\n\n  {command}"),
        &format!("{fix} and accept again. Only a person at a terminal can land it as it is."),
        &format!(
            "{fix} and re-run the accept.\n\nThere is no override on this surface: --allow-broken is \
             a CLI flag with no equivalent here, so merging a tree that does not build takes a human \
             at a terminal."
        ),
    )
}

/// The run's output, and the files that it ran without. The files that the output names come first.
fn output(run: &Run, set_aside: &[RepoPath]) -> String {
    let transcript = run.transcript();
    if set_aside.is_empty() {
        return transcript;
    }
    let mut paths = Vec::from_iter(set_aside);
    paths.sort_by_cached_key(|path| !transcript.contains(&*path.to_text()));
    format!(
        "{transcript}\n\nIt ran without these files, which are in the worktree but would not land:\n{}\n\
         If it needs one, commit it (with `git add -f` if it is ignored), or have `copy` or `setup`\n\
         under [worktrees] in lazy.toml make it.",
        bullets(paths, MAX_LISTED)
    )
}

pub(super) fn pre_accept(cx: &Context, run: &Run, set_aside: &[RepoPath]) -> Text {
    let cause = format!(
        "A pre_accept command of task {} failed ({}).\n\n{}",
        cx.task,
        run.exit,
        output(run, set_aside)
    );
    let fix = match run.exit.could_not_run() {
        true => "Install what it needs, or correct lazy.toml, and re-run the accept.",
        false => "Fix it in the task and re-run the accept.",
    };
    let command = cx.accept_with(Override::SkipPreAccept);
    let advice = cx.terminal_or(
        format!("{fix} To merge without these commands:\n\n  {command}"),
        &format!("{fix} Only a person at a terminal can skip these commands."),
    );
    (cause, advice)
}

pub(super) fn hook(cx: &Context, failure: &HookFailure) -> Text {
    let cause = format!("A hook refused the merge of task {}. {failure}", cx.task);
    let fix = "Fix what the hook reports, and re-run the accept.";
    let reword = match failure.hook == "commit-msg" {
        true => " `--subject TEXT` replaces the task's goal as the commit's subject.",
        false => "",
    };
    let command = cx.accept_with(Override::NoVerify);
    let advice = cx.terminal_or(
        format!("{fix}{reword} To merge without this hook:\n\n  {command}"),
        &format!("{fix} Only a person at a terminal can skip a hook."),
    );
    (cause, advice)
}

impl fmt::Display for HookFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hook, run) = (self.hook, &self.run);
        let (outcome, transcript) = (run.outcome(), run.transcript());
        write!(f, "Git's {hook} hook {outcome}.\n\n{transcript}")?;
        if self.in_container {
            f.write_str(
                "\n\nIt ran in the container, so the image must have the tools that it calls.",
            )?;
        }
        Ok(())
    }
}
