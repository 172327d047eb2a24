//! The text of each blocker: its cause, and what to do about it.

use super::context::Context;
use super::{MAX_LISTED, check, remote, secrets, worktree};
use crate::accept::{BlockerKind, HeadMoved, NotParked, Remedy, UnfinishedTurn};
use crate::base::text::{bullets, count, first_line, shell_quote, shorten, visible_line};
use crate::base::{CommentId, RaisedId, RepoPath, TaskCode};
use crate::task::{Ending, Override};

/// The cause, then the remedy.
pub(super) type Text = (String, String);

pub(super) fn text(cx: &Context, kind: &BlockerKind, remedy: Remedy) -> Text {
    let Context { task, target, .. } = cx;
    let (cause, advice) = match kind {
        BlockerKind::InvalidConfig(problems) => (problems.clone(), String::new()),
        BlockerKind::CannotJudge(message) => (
            format!("lazy could not tell whether task {task} can be accepted."),
            message.clone(),
        ),
        BlockerKind::BranchMissing { branch, last_seen } => (
            format!("The branch `{branch}` of task {task} no longer exists."),
            match last_seen {
                Some(head) => format!(
                    "Restore it at the last commit that lazy saw:\n\n  git branch {} {head}",
                    shell_quote(branch.as_str())
                ),
                None => "Create the branch again, or close the task.".into(),
            },
        ),
        BlockerKind::TargetMissing => (
            format!("The target branch `{target}` of task {task} no longer exists."),
            cx.by_audience(
                format!("Restore it, or choose another with `lazy retarget {task} BRANCH`."),
                "Restore it, or choose another.",
                "Restore it, or have a person change the task's target.",
            ),
        ),
        BlockerKind::NotParked(why) => not_parked(cx, why),
        BlockerKind::NeedsPerson => (
            format!("The reviewer of task {task} is a person."),
            "Leave it parked for them to accept.".into(),
        ),
        BlockerKind::NoChanges { has_uncommitted } => no_changes(cx, *has_uncommitted, remedy),
        BlockerKind::DirtyWorktree(dirty) => worktree::dirty(cx, dirty),
        BlockerKind::TurnUnfinished(turn) => turn_unfinished(cx, *turn),
        BlockerKind::HeadMoved(moved) => head_moved(cx, moved),
        BlockerKind::BlockingItem(items) => blocking_item(cx, items),
        BlockerKind::FeedbackUndelivered(comments) => feedback_undelivered(cx, comments),
        BlockerKind::Secret(found) => secrets::would_land(cx, found),
        BlockerKind::ProtectedPending(paths) => protected_pending(cx, paths),
        BlockerKind::SignOffMissing(regions) => sign_off_missing(cx, regions),
        BlockerKind::Conflict { paths, merging } => conflict(cx, paths, *merging),
        BlockerKind::RevertedOnTarget(paths) => reverted_on_target(cx, paths),
        BlockerKind::TargetBusy(busy) => {
            let (cause, advice) = busy.explain(target);
            (cause, advice.into())
        }
        BlockerKind::TargetKeptMoving => (
            format!("`{target}` moved again each time that the merge was made and checked."),
            format!("Try again when nothing else is committing to `{target}`."),
        ),
        BlockerKind::CheckFailed(failed) => check::failed(cx, failed),
        BlockerKind::CheckTimeout(failed) => check::timed_out(cx, failed),
        BlockerKind::CheckCouldNotRun(failed) => check::could_not_run(cx, failed),
        BlockerKind::PreAcceptFailed { run, set_aside } => check::pre_accept(cx, run, set_aside),
        BlockerKind::HookRefused(failure) => check::hook(cx, failure),
        BlockerKind::PushRefused(why) => remote::push_refused(cx, why),
        BlockerKind::CiPending(number, jobs) => remote::ci_pending(cx, *number, jobs),
        BlockerKind::CiFailed(number, jobs) => remote::ci_failed(cx, *number, jobs),
        BlockerKind::ForgeRefused(number, why) => remote::forge_refused(cx, *number, why),
    };
    let wait = "The task's agent is still working. Check again when its turn has ended.";
    match remedy {
        Remedy::WaitForAgent => (cause, wait.into()),
        _ => (cause, advice),
    }
}

fn not_parked(cx: &Context, why: &NotParked) -> Text {
    let task = cx.task;
    let wait = |code: &TaskCode| {
        cx.by_audience(
            format!(
                "Wait for it with `lazy wait {code}`, or end the turn with `lazy stop {code}`."
            ),
            "Wait for the turn to end, or stop it.",
            "Wait for the turn to end.",
        )
    };
    let (state, advice) = match why {
        NotParked::ParentWorking(parent) => (
            format!("would land on its parent {parent}, whose agent is working"),
            wait(parent),
        ),
        NotParked::OwnTurn => (
            "is working".into(),
            "That is your own turn. It can be accepted once you have ended it.".into(),
        ),
        NotParked::Working => ("is working".into(), wait(task)),
        NotParked::Backlog => (
            "is in the backlog, and has no branch yet".into(),
            cx.terminal_or(
                format!(
                    "Run `lazy start {task}`, or work in the folder that `lazy path {task}` prints."
                ),
                "Start it first.",
            ),
        ),
        NotParked::Accepted => ("is already accepted".into(), String::new()),
        NotParked::Ended(status) => (
            format!("was {status}"),
            cx.by_audience(
                format!("Run `lazy reopen {task}` to reopen it."),
                "Reopen it first.",
                "A person can reopen it.",
            ),
        ),
    };
    (format!("Task {task} {state}."), advice)
}

fn no_changes(cx: &Context, has_uncommitted: bool, remedy: Remedy) -> Text {
    let Context { task, target, .. } = cx;
    let advice = if has_uncommitted {
        "None of its work is committed yet.".into()
    } else if remedy == Remedy::ContinueTurn {
        cx.continue_turn()
    } else {
        cx.terminal_or(
            format!("Commit its work first. If there is none, run `lazy close {task}`."),
            "Its work has to be committed first. If there is none, close it.",
        )
    };
    let cause = format!("Merging task {task} into `{target}` would change nothing.");
    (cause, advice)
}

/// `Turn 2 of task t failed`
pub(super) fn unfinished(cx: &Context, turn: UnfinishedTurn) -> String {
    let ended = match turn.ending {
        Ending::Failed => "failed",
        _ => "was interrupted",
    };
    format!("Turn {} of task {} {ended}", turn.number, cx.task)
}

fn turn_unfinished(cx: &Context, turn: UnfinishedTurn) -> Text {
    let terminal = format!(
        "Run `lazy unblock {}` to let the agent continue, or finish the work and commit it.\n\
         To land it as it is:\n\n  {}",
        cx.task,
        cx.accept_with(Override::AllowUnfinished)
    );
    let others = "Send the task back to its agent to continue. Only a person at a terminal can land it as it is.";
    (
        format!("{}, so its work may be half done.", unfinished(cx, turn)),
        cx.terminal_or(terminal, others),
    )
}

fn head_moved(cx: &Context, moved: &HeadMoved) -> Text {
    let task = cx.task;
    let cause = match moved {
        HeadMoved::OnForge { number, head } => return remote::head_moved(cx, *number, head),
        HeadMoved::DuringCheck { checked, head } => format!(
            "Task {task} moved from {} to {} while its check ran.",
            checked.short(),
            head.short()
        ),
        HeadMoved::SinceReview { reviewed, head } => format!(
            "Task {task} is at {}, not at {}, which was reviewed.",
            head.short(),
            visible_line(reviewed)
        ),
    };
    let advice = cx.terminal_or(
        format!("Read what is new with `lazy diff {task} --full --unread`, then accept again."),
        "Read what is new, then accept again.",
    );
    (cause, advice)
}

fn blocking_item(cx: &Context, items: &[(RaisedId, String)]) -> Text {
    let (task, first) = (cx.task, items[0].0);
    let lines = (items.iter()).map(|(id, title)| format!("{id}: {}", visible_line(title)));
    let open = count(items.len(), "open blocking item");
    (
        format!("Task {task} has {open}:\n{}", bullets(lines, MAX_LISTED)),
        cx.by_audience(
            format!("Respond to each, or acknowledge, dismiss or promote it:\n\n  lazy raised respond {task} {first} 'your answer'"),
            "Respond to each, or acknowledge, dismiss or promote it.",
            "The task's reviewer has to decide each one.",
        ),
    )
}

fn feedback_undelivered(cx: &Context, comments: &[(CommentId, String)]) -> Text {
    let (task, first) = (cx.task, comments[0].0);
    let lines = comments
        .iter()
        .map(|(id, body)| format!("{id}: {}", visible_line(&shorten(first_line(body), 72))));
    let cause = format!(
        "The agent of task {task} has not received {}:\n{}",
        count(comments.len(), "comment"),
        bullets(lines, MAX_LISTED)
    );
    let advice = cx.by_audience(
        format!(
            "Run `lazy unblock {task}` to deliver them, or resolve each that no longer matters:\n\n  \
             lazy comments {task} --resolve {first}"
        ),
        "Send the task back to deliver them, or resolve each that no longer matters.",
        "Another turn of its agent delivers them. Only a person can resolve one.",
    );
    (cause, advice)
}

fn protected_pending(cx: &Context, paths: &[RepoPath]) -> Text {
    let cause = format!(
        "Task {} changes {}, which no person has approved:\n{}",
        cx.task,
        count(paths.len(), "protected file"),
        bullets(paths, MAX_LISTED)
    );
    let command = cx.approve(paths);
    let advice = cx.by_audience(
        format!("Read each change, then approve it:\n\n  {command}"),
        "Read each change, then approve it.",
        "Only a person can approve a protected file. Reverting the file also clears this blocker.",
    );
    (cause, advice)
}

fn sign_off_missing(cx: &Context, regions: &[String]) -> Text {
    let task = cx.task;
    let (missing, flag) = match regions.first() {
        None => ("its change has no current one.".into(), String::new()),
        Some(first) => (
            format!(
                "these regions have no current one:\n{}",
                bullets(regions, 33)
            ),
            format!(" --region {}", shell_quote(first)),
        ),
    };
    (
        format!("Task {task} needs a sign-off (require_sign_off is set), and {missing}"),
        cx.by_audience(
            format!("Read it, then sign it off:\n\n  lazy regions {task}{flag} --sign-off"),
            "Read it, then sign it off.",
            "Only a person can sign off.",
        ),
    )
}

fn conflict(cx: &Context, paths: &[RepoPath], merging: bool) -> Text {
    let Context { task, target, .. } = cx;
    let advice = match merging {
        true => cx.by_audience(
            format!("Resolve them in its worktree and commit, or have the agent do so:\n\n  lazy unblock {task}"),
            "Send it back, for its agent to finish the merge.",
            "Its agent can resolve them in the worktree, and commit with lazy_commit.",
        ),
        false => cx.by_audience(
            format!("Merge `{target}` into its worktree, then resolve the conflicts there:\n\n  lazy sync {task} --resolve"),
            "Send it back, for its agent to merge the target and resolve them.",
            "Its agent can merge the target with lazy_sync, resolve them, and commit with lazy_commit.",
        ),
    };
    let files = bullets(paths, MAX_LISTED);
    let cause = format!("Task {task} conflicts with `{target}` in:\n{files}");
    (cause, advice)
}

fn reverted_on_target(cx: &Context, paths: &[RepoPath]) -> Text {
    let Context { task, target, .. } = cx;
    let cause = format!(
        "`{target}` has commits of task {task}, but no longer their changes to:\n{}",
        bullets(paths, MAX_LISTED)
    );
    let restore = format!(
        "Merging again will not restore those changes. If you want them, revert the commit that undid them on `{target}`."
    );
    let advice = cx.terminal_or(
        format!(
            "{restore} If not, run `lazy close {task}`, or `lazy sync {task}` to keep its newer work."
        ),
        &format!("{restore} If not, close the task, or sync it to keep its newer work."),
    );
    (cause, advice)
}
