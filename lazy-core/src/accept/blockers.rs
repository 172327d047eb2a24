//! The rules that refuse an accept. Each reads the facts, and returns a blocker or `None`.

use super::{
    BlockerKind, CheckPlace, DirtyWorktree, Effect, EvaluationError, Facts, FailedCheck,
    ForgeRefusal, HeadMoved, NotParked, Remedy, Secret,
};
use crate::check::Exit;
use crate::config::{CheckIn, MergeStyle};
use crate::diff::ObjectId;
use crate::task::{Actor, OffBranch, Operation, Override, Reviewer, Status};

type Blocked = (BlockerKind, Remedy);

/// Every rule, in the order in which blockers are listed.
const RULES: &[fn(&Facts) -> Option<Blocked>] = &[
    not_parked,
    needs_person,
    no_changes,
    dirty_worktree,
    turn_unfinished,
    head_moved,
    blocking_item,
    feedback_undelivered,
    secret,
    protected_pending,
    sign_off_missing,
    conflict,
    reverted_on_target,
    target_busy,
    check_failed,
    pre_accept_failed,
    hook_refused,
    push_refused,
    pull_request,
];

/// Every blocker, each with the action that clears it.
pub fn blockers(facts: &Facts) -> Vec<Blocked> {
    // A task that has no branch yet, or has ended, gets only the blocker that says so.
    if !matches!(facts.status, Status::Parked | Status::Working) {
        return Vec::from_iter(not_parked(facts));
    }
    let errors = facts.errors.iter().map(evaluation_error);
    errors
        .chain(RULES.iter().filter_map(|rule| rule(facts)))
        .collect()
}

/// `remedy`, which changes the task's branch or files. While the task's agent is working, only that
/// agent may change them.
fn unless_working(facts: &Facts, remedy: Remedy) -> Remedy {
    match facts.status == Status::Working && !facts.actor.is_agent_of(&facts.task) {
        true => Remedy::WaitForAgent,
        false => remedy,
    }
}

fn evaluation_error(error: &EvaluationError) -> Blocked {
    let kind = match error.clone() {
        EvaluationError::Config(problems) => BlockerKind::InvalidConfig(problems),
        EvaluationError::Failure(message) => BlockerKind::CannotJudge(message),
        EvaluationError::BranchMissing(branch, last_seen) => {
            BlockerKind::BranchMissing { branch, last_seen }
        }
        EvaluationError::TargetMissing => BlockerKind::TargetMissing,
    };
    (kind, Remedy::Manual)
}

fn not_parked(facts: &Facts) -> Option<Blocked> {
    let why = match facts.status {
        Status::Parked => {
            let parent = facts.working_parent.clone()?;
            if facts.actor == Actor::Agent(parent.clone()) {
                return None;
            }
            NotParked::ParentWorking(parent)
        }
        Status::Working if facts.actor.is_agent_of(&facts.task) => NotParked::OwnTurn,
        Status::Working => NotParked::Working,
        Status::Backlog => NotParked::Backlog,
        Status::Accepted => NotParked::Accepted,
        ended @ (Status::Rejected | Status::Closed) => NotParked::Ended(ended),
    };
    Some((BlockerKind::NotParked(why), Remedy::SeeTurns))
}

fn needs_person(facts: &Facts) -> Option<Blocked> {
    let is_agent = matches!(facts.actor, Actor::Agent(_) | Actor::Lead | Actor::Step(_));
    (is_agent && facts.reviewer == Reviewer::Human)
        .then_some((BlockerKind::NeedsPerson, Remedy::Manual))
}

fn no_changes(facts: &Facts) -> Option<Blocked> {
    let has_uncommitted =
        (facts.worktree_status.as_ref()).is_some_and(|worktree| !worktree.uncommitted.is_clean());
    let remedy = match facts.cut_short && !has_uncommitted {
        true => Remedy::ContinueTurn,
        false => Remedy::Manual,
    };
    let kind = BlockerKind::NoChanges { has_uncommitted };
    (facts.effect == Effect::Nothing).then(|| (kind, unless_working(facts, remedy)))
}

fn dirty_worktree(facts: &Facts) -> Option<Blocked> {
    if !facts.is_dirty() || facts.lifts(Override::LeaveUncommitted) {
        return None;
    }
    let dirty = DirtyWorktree {
        worktree: facts.worktree_status.clone(),
        check_edits: facts.check_edits.clone(),
        cut_short: facts.cut_short,
        // The uncommitted work may be the resolution of the conflicts, which the branch needs.
        can_leave: facts.off_branch().is_none() || facts.conflicts.is_empty(),
    };
    let remedy = unless_working(facts, Remedy::TellAgent);
    Some((BlockerKind::DirtyWorktree(dirty), remedy))
}

fn turn_unfinished(facts: &Facts) -> Option<Blocked> {
    let turn = facts.lands_unfinished()?;
    (!facts.lifts(Override::AllowUnfinished))
        .then_some((BlockerKind::TurnUnfinished(turn), Remedy::ContinueTurn))
}

fn head_moved(facts: &Facts) -> Option<Blocked> {
    let head = facts.head.clone()?;
    let moved = match (facts.checked_head.clone(), facts.reviewed_head.clone()) {
        (Some(checked), _) if checked != head => HeadMoved::DuringCheck { checked, head },
        (_, Some(reviewed)) if !abbreviates(&reviewed, &head) => {
            HeadMoved::SinceReview { reviewed, head }
        }
        _ => return None,
    };
    Some((BlockerKind::HeadMoved(moved), Remedy::ReadChanges))
}

fn abbreviates(given: &str, id: &ObjectId) -> bool {
    let given = given.trim().to_ascii_lowercase();
    given.len() >= 4 && id.as_str().starts_with(&given)
}

fn blocking_item(facts: &Facts) -> Option<Blocked> {
    let items = non_empty(&facts.blocking)?;
    Some((BlockerKind::BlockingItem(items), Remedy::DecideItems))
}

fn feedback_undelivered(facts: &Facts) -> Option<Blocked> {
    let kind = BlockerKind::FeedbackUndelivered(non_empty(&facts.undelivered_comments)?);
    (facts.effect == Effect::Changes)
        .then(|| (kind, unless_working(facts, Remedy::DeliverFeedback)))
}

/// A credential that lands stays in the target's history, even if a later commit removed it.
fn secret(facts: &Facts) -> Option<Blocked> {
    let lands = |secret: &&Secret| secret.in_change || facts.style == MergeStyle::Merge;
    let secrets: Vec<Secret> = facts.secrets.iter().filter(lands).cloned().collect();
    (!secrets.is_empty() && facts.effect == Effect::Changes)
        .then_some((BlockerKind::Secret(secrets), Remedy::ApproveSecrets))
}

fn protected_pending(facts: &Facts) -> Option<Blocked> {
    let paths = non_empty(&facts.unapproved)?;
    // A subtask's protected files are approved when its parent is accepted.
    (!facts.own_subtask).then_some((BlockerKind::ProtectedPending(paths), Remedy::ApproveFiles))
}

fn sign_off_missing(facts: &Facts) -> Option<Blocked> {
    let regions = non_empty(&facts.unsigned)?.into_iter().flatten().collect();
    (!facts.own_subtask).then_some((BlockerKind::SignOffMissing(regions), Remedy::SignOff))
}

fn conflict(facts: &Facts) -> Option<Blocked> {
    let kind = BlockerKind::Conflict {
        paths: non_empty(&facts.conflicts)?,
        merging: facts.off_branch() == Some(&OffBranch::Operation(Operation::Merge)),
    };
    Some((kind, unless_working(facts, Remedy::TellAgent)))
}

fn reverted_on_target(facts: &Facts) -> Option<Blocked> {
    let paths = non_empty(&facts.undone)?;
    Some((BlockerKind::RevertedOnTarget(paths), Remedy::Manual))
}

fn target_busy(facts: &Facts) -> Option<Blocked> {
    let kind = match &facts.busy {
        Some(busy) => BlockerKind::TargetBusy(busy.clone()),
        None if facts.outrun => BlockerKind::TargetKeptMoving,
        None => return None,
    };
    Some((kind, Remedy::Manual))
}

fn check_failed(facts: &Facts) -> Option<Blocked> {
    let (run, fresh) = facts.failed_check()?;
    if facts.lifts(Override::AllowBroken) {
        return None;
    }
    let place = match (facts.check_in, fresh) {
        (CheckIn::Merge, _) => CheckPlace::FreshMerge,
        (_, true) if facts.checked_merge => CheckPlace::FreshMerge,
        (_, true) => CheckPlace::FreshHead,
        (_, false) => CheckPlace::Worktree,
    };
    let failed = FailedCheck {
        run: run.clone(),
        place,
        fresh,
        merged: facts.checked_merge,
        tasks_below: facts.tasks_below.clone(),
        target_fails: facts.target_fails,
        set_aside: facts.set_aside.clone(),
    };
    let kind = match &run.exit {
        Exit::TimedOut => BlockerKind::CheckTimeout(failed),
        exit if exit.could_not_run() => BlockerKind::CheckCouldNotRun(failed),
        _ => BlockerKind::CheckFailed(failed),
    };
    Some((kind, Remedy::Manual))
}

fn pre_accept_failed(facts: &Facts) -> Option<Blocked> {
    let kind = BlockerKind::PreAcceptFailed {
        run: facts.failed_pre_accept.clone()?,
        set_aside: facts.set_aside.clone(),
    };
    Some((kind, Remedy::Manual))
}

fn hook_refused(facts: &Facts) -> Option<Blocked> {
    let failure = facts.failed_hook.clone()?;
    Some((BlockerKind::HookRefused(failure), Remedy::Manual))
}

fn pull_request(facts: &Facts) -> Option<Blocked> {
    let kind = super::remote::pull_request_blocker(facts)?;
    let remedy = match &kind {
        BlockerKind::CiFailed(..) => unless_working(facts, Remedy::SendFailedJobs),
        BlockerKind::CiPending(..)
        | BlockerKind::HeadMoved(_)
        | BlockerKind::ForgeRefused(_, ForgeRefusal::Merged) => Remedy::Pull,
        BlockerKind::ForgeRefused(
            _,
            ForgeRefusal::Closed | ForgeRefusal::Unpublished(_) | ForgeRefusal::OtherBase(_),
        ) => Remedy::Publish,
        _ => Remedy::Manual,
    };
    Some((kind, remedy))
}

fn push_refused(facts: &Facts) -> Option<Blocked> {
    let why = facts.push_refused.clone()?;
    Some((BlockerKind::PushRefused(why), Remedy::Manual))
}

pub(super) fn non_empty<T: Clone>(items: &[T]) -> Option<Vec<T>> {
    (!items.is_empty()).then(|| items.to_vec())
}
