//! Why a task cannot land on a remote.

use super::{BlockerKind, Effect, Facts, HeadMoved};
use crate::base::RepoPath;
use crate::diff::ObjectId;
use crate::task::{CiState, Commit, Job, PullState, PullSummary, RemoteBranch, Task};

/// Why the merge is not pushed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushRefusal {
    /// An agent asks for the accept.
    NotAPerson,
    /// A push was asked for, and the target tracks no branch that a remote has.
    NoUpstream,
    /// The target only started from this branch. Another local branch stands for it.
    OtherBranch(RemoteBranch),
    Diverged(RemoteBranch),
    /// The push would publish these commits of the local target too, and nobody has agreed to that.
    Unpushed(RemoteBranch, Vec<Commit>),
    /// A commit message has a credential of this kind. Without a commit, it is the message of the accept.
    SecretInMessage(&'static str, Option<ObjectId>),
    /// A file has the forge's token. Without a commit, the accept's own commit writes it.
    TokenInFile(RepoPath, Option<ObjectId>),
    /// The remote or the `pre-push` hook refused, in these words.
    Rejected(RemoteBranch, String),
}

/// Why the pull request is not merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ForgeRefusal {
    /// An agent asks for the accept.
    NotAPerson,
    Draft,
    Closed,
    /// It is merged, and the task is not yet recorded as accepted, or has later work.
    Merged,
    /// It is at this earlier head of the task.
    Unpublished(ObjectId),
    /// It would merge into this branch, which is not the task's target.
    OtherBase(String),
    /// The subtask's parent is not at the head of the parent's pull request.
    ParentDiffers,
    /// It has these commits of the local target, which are not in the task's change.
    Unpushed(RemoteBranch, Vec<Commit>),
    /// The forge refused, in these words.
    Rejected(String),
}

/// The pull request through which a task is to land, as lazy last saw it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullFacts {
    pub pull: PullSummary,
    /// Whether the task has ever been at the pull request's head.
    pub had_head: bool,
    pub jobs: Vec<Job>,
    /// What only an accept finds out.
    pub refusal: Option<ForgeRefusal>,
    /// Whether the forge has refused because its head was not the task's.
    pub has_moved: bool,
    /// Whether the task is being queued. The worker waits for CI, and records an earlier merge.
    pub is_for_queue: bool,
}

impl PullFacts {
    pub(crate) fn of(task: &Task) -> Option<Self> {
        let known = task.pull_request.as_ref()?;
        Some(Self {
            pull: known.summary(),
            had_head: task.heads.contains(&known.seen.head)
                || task.shared_head.as_ref() == Some(&known.seen.head),
            jobs: known.jobs().into(),
            refusal: None,
            has_moved: false,
            is_for_queue: false,
        })
    }

    /// What keeps the forge from merging `head`.
    fn blocker(&self, head: &ObjectId, facts: &Facts) -> Option<BlockerKind> {
        let pull = &self.pull;
        let refused = |why| Some(BlockerKind::ForgeRefused(pull.number, why));
        let jobs = |state| Vec::from_iter(self.jobs.iter().filter(|it| it.state == state).cloned());
        match (pull.state, self.refusal.clone()) {
            _ if facts.actor.person_id().is_none() => refused(ForgeRefusal::NotAPerson),
            (PullState::Merged, _) if self.is_for_queue => None,
            (PullState::Merged, _) => refused(ForgeRefusal::Merged),
            (PullState::Closed, _) => refused(ForgeRefusal::Closed),
            _ if self.has_moved || pull.head != *head && !self.had_head => {
                let (number, head) = (pull.number, head.clone());
                Some(BlockerKind::HeadMoved(HeadMoved::OnForge { number, head }))
            }
            _ if pull.head != *head => refused(ForgeRefusal::Unpublished(pull.head.clone())),
            (_, Some(why)) => refused(why),
            (PullState::Draft, None) => refused(ForgeRefusal::Draft),
            (PullState::Open, None) => match pull.ci {
                CiState::Failed => Some(BlockerKind::CiFailed(pull.number, jobs(CiState::Failed))),
                CiState::Pending if !self.is_for_queue => {
                    Some(BlockerKind::CiPending(pull.number, jobs(CiState::Pending)))
                }
                CiState::Pending | CiState::Passed | CiState::None => None,
            },
        }
    }
}

/// The first thing that is wrong with the task's pull request. Work that is on the target already
/// needs no merge.
pub(super) fn pull_request_blocker(facts: &Facts) -> Option<BlockerKind> {
    let head = facts
        .head
        .as_ref()
        .filter(|_| facts.effect == Effect::Changes)?;
    facts.pull_request.as_ref()?.blocker(head, facts)
}
