//! What a reviewer should know before an accept. A notice never refuses.

use camino::Utf8PathBuf;

use super::blockers::non_empty;
use super::{Check, Facts, UnfinishedTurn};
use crate::base::{RaisedId, RepoPath};
use crate::check::Run;
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::task::{Commit, Override, Status};

/// A variant holds what its message needs, and its name in kebab case is the notice's code.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum NoticeKind {
    /// `--allow-broken` overrides this failed check.
    CheckOverridden(Run),
    PreAcceptSkipped,
    HooksSkipped,
    UnfinishedAllowed(UnfinishedTurn),
    /// `--leave-uncommitted` leaves work in this worktree.
    UncommittedLeft(Utf8PathBuf),
    /// No accept check is set.
    CheckSkipped,
    /// The task changed these protected files and then reverted them.
    RevertedProtected(Vec<RepoPath>),
    /// The task changes these files, which decide what the check runs.
    CheckInputsChanged(Vec<RepoPath>),
    /// These files have changed since the reviewer last saw the task.
    UnseenChanges(Vec<RepoPath>),
    /// The agent has not received the answers to these items.
    AnswerUndelivered(Vec<RaisedId>),
    /// These files are in the task's commits, and not in its diff.
    HistoryOnlyFiles(Vec<RepoPath>),
    /// These commits of the target's remote branch land with the task.
    UpstreamCommits(Vec<Commit>),
    /// The forge made this commit, which is not the merge that was checked.
    BaseMoved(ObjectId),
    /// These protected patterns match no file of the target.
    PatternMatchesNothing(Vec<String>),
}

impl NoticeKind {
    /// The stable name, such as `reverted-protected`.
    pub fn code(&self) -> &'static str {
        self.into()
    }
}

/// Every notice, in the order in which they are listed.
pub fn notices(facts: &Facts) -> Vec<NoticeKind> {
    if !matches!(facts.status, Status::Parked | Status::Working) {
        return Vec::new();
    }
    let keeps_history = facts.style == MergeStyle::Merge;
    let found = [
        (facts.check == Check::Unset).then_some(NoticeKind::CheckSkipped),
        non_empty(&facts.reverted).map(NoticeKind::RevertedProtected),
        non_empty(&facts.check_inputs).map(NoticeKind::CheckInputsChanged),
        non_empty(&facts.unseen).map(NoticeKind::UnseenChanges),
        non_empty(&facts.undelivered_answers).map(NoticeKind::AnswerUndelivered),
        non_empty(&facts.history_only)
            .filter(|_| keeps_history)
            .map(NoticeKind::HistoryOnlyFiles),
        non_empty(&facts.incoming).map(NoticeKind::UpstreamCommits),
        facts.unchecked_merge.clone().map(NoticeKind::BaseMoved),
        non_empty(&facts.idle_patterns).map(NoticeKind::PatternMatchesNothing),
    ];
    let overrides = facts.overrides_used().into_iter();
    let overrides = overrides.map(|used| override_used(facts, used));
    overrides.chain(found).flatten().collect()
}

fn override_used(facts: &Facts, used: Override) -> Option<NoticeKind> {
    Some(match used {
        Override::AllowBroken => NoticeKind::CheckOverridden(facts.failed_check()?.0.clone()),
        Override::SkipPreAccept => NoticeKind::PreAcceptSkipped,
        Override::AllowUnfinished => NoticeKind::UnfinishedAllowed(facts.lands_unfinished()?),
        Override::NoVerify => NoticeKind::HooksSkipped,
        Override::LeaveUncommitted => {
            NoticeKind::UncommittedLeft(facts.worktree_status.as_ref()?.path.clone())
        }
    })
}
