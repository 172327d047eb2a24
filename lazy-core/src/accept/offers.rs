//! Which actions a page offers with a blocker or a notice, the likeliest first.

use super::{BlockerKind, NotParked, NoticeKind};
use crate::base::{Offer, Remedy, TaskCode};

/// `remedy` is the one that the blocker's rule gave.
pub fn blocker_offers(task: &TaskCode, kind: &BlockerKind, remedy: Remedy) -> Vec<Offer> {
    use {BlockerKind as Kind, Remedy::*};
    let remedies: &[Remedy] = match (kind, remedy) {
        // The blocker `not-parked` has the turn's controls.
        (_, WaitForAgent) => &[],
        (Kind::NotParked(why), _) => match why {
            NotParked::ParentWorking(parent) => return offers(parent, &[SeeTurns]),
            NotParked::Backlog => &[Start, CreateWorktree],
            NotParked::Working => &[SeeTurns, Stop],
            NotParked::Ended(_) => &[Reopen],
            NotParked::OwnTurn | NotParked::Accepted => &[],
        },
        (Kind::BranchMissing { .. }, _) => &[Close],
        (Kind::TargetMissing, _) => &[Retarget],
        (Kind::NoChanges { has_uncommitted }, Manual) => match has_uncommitted {
            true => &[TellAgent],
            false => &[TellAgent, Close],
        },
        (Kind::FeedbackUndelivered(_), _) => &[SendBack, DeliverFeedback],
        (Kind::Secret(_), _) => &[TellAgent, ApproveSecrets],
        (Kind::DirtyWorktree(dirty), _)
            if dirty.worktree.as_ref().is_some_and(|it| it.is_merging()) =>
        {
            &[remedy, AbortMerge]
        }
        (Kind::Conflict { merging: true, .. }, _) => &[SendBack],
        (Kind::Conflict { .. }, _) => &[SendBack, ResolveInWorktree],
        (Kind::RevertedOnTarget(_), _) => &[Sync, Close],
        (Kind::CheckFailed(check), _) if check.target_fails => &[RunCheck],
        (Kind::CheckFailed(check), _) if check.merged => &[SendBack, Sync],
        (Kind::CheckFailed(_), _) => &[SendBack],
        (Kind::CheckTimeout(_), _) => &[SendBack, RunCheck],
        (Kind::CheckCouldNotRun(_), _) => &[RunCheck],
        (Kind::HookRefused(failure), _) if failure.hook == "commit-msg" => &[ChooseCommit],
        (Kind::PreAcceptFailed { .. } | Kind::HookRefused(_), _) => &[TellAgent],
        (_, Manual) => &[],
        _ => &[remedy],
    };
    offers(task, remedies)
}

pub fn notice_offers(task: &TaskCode, kind: &NoticeKind) -> Vec<Offer> {
    let remedies: &[Remedy] = match kind {
        NoticeKind::UnseenChanges(_) => &[Remedy::ReadChanges],
        NoticeKind::AnswerUndelivered(_) => &[Remedy::SendBack],
        NoticeKind::HistoryOnlyFiles(_) => &[Remedy::ChooseCommit],
        _ => &[],
    };
    offers(task, remedies)
}

fn offers(task: &TaskCode, remedies: &[Remedy]) -> Vec<Offer> {
    let offer = |&remedy| Offer {
        remedy,
        task: Some(task.clone()),
    };
    remedies.iter().map(offer).collect()
}
