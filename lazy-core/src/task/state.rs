//! A task's state, and queries on it. `fold` builds the state from the task's events.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;

use super::{
    Artifact, Branch, Brief, Comment, CommentStatus, Decision, Delivery, End, Event, Filed,
    ImageRef, Kept, Landed, LandingId, Outcome, QueueState, Raised, Restoring, Reviewer, Ruling,
    Stamp, Status, Step, Turn, TurnEvent, TurnReport, Who,
};
use crate::base::{BranchName, CommentId, RaisedId, RepoPath, TaskCode, Time};
use crate::check::Checks;
use crate::check::Evidence;
use crate::diff::{Digest, ObjectId};
use crate::walkthrough::CapExceeded;

/// An approval or a sign-off. It is valid for as long as the change has this digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Consent {
    pub by: Who,
    pub at: Time,
    pub digest: Digest,
}

/// Why the agent keeps the change to a protected file that had this digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub digest: Digest,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub code: TaskCode,
    /// How many events it has.
    pub version: usize,
    pub brief: Brief,
    pub created_by: Who,
    pub created_at: Time,
    pub updated_at: Time,
    pub parent: Option<TaskCode>,
    pub target: BranchName,
    pub reviewer: Reviewer,
    pub branch: Option<Branch>,
    /// The commit of the target that the branch started from.
    pub fork: Option<ObjectId>,
    /// Later commits known to be on the target, oldest first: tips that were synced, and each
    /// squashed head followed by its squash.
    pub taken_in: Vec<ObjectId>,
    /// Each head that lazy has seen, the latest last.
    pub heads: Vec<ObjectId>,
    /// The worktree that lazy made.
    pub worktree: Option<Utf8PathBuf>,
    pub set_up: bool,
    /// The files that lazy copied into the worktree.
    pub copied: BTreeSet<RepoPath>,
    /// The untracked files that checks and `setup` created, with their stamps at that time.
    pub generated: BTreeMap<RepoPath, Stamp>,
    pub turns: Vec<Turn>,
    pub(super) rounds: super::rounds::Rounds,
    /// The head when a turn last failed or was interrupted.
    pub head_after_turn: Option<ObjectId>,
    /// Whether there was a comment or a decision since the last turn opened.
    pub reviewed: bool,
    pub walkthrough: Option<Filed>,
    pub screenshots: Vec<ImageRef>,
    /// The cap that a walkthrough was refused for, and in which turn.
    pub refused: Option<(CapExceeded, usize)>,
    pub artifacts: BTreeMap<String, Artifact>,
    /// The names of the artifacts that someone other than the task's agent attached.
    pub(super) given: BTreeSet<String>,
    pub raised: Vec<Raised>,
    pub comments: Vec<Comment>,
    /// Deleted comments count too.
    pub(crate) comments_made: usize,
    /// The reviews by an agent, and the answers to questions, oldest first.
    pub consultations: Vec<super::Consultation>,
    pub protected_reasons: BTreeMap<RepoPath, Reason>,
    pub maintain_reasons: BTreeMap<String, String>,
    pub approvals: BTreeMap<RepoPath, Consent>,
    /// Who approved each credential as test data, by the digest of its value.
    pub approved_secrets: BTreeMap<Digest, Who>,
    /// By region, `None` being the whole change: each person's latest, in order.
    pub sign_offs: BTreeMap<Option<String>, Vec<Consent>>,
    pub owners: BTreeMap<String, String>,
    pub checks: Checks,
    pub evidence: Option<Box<Evidence>>,
    /// Who dismissed each place of an alert, by the digest of its lines.
    pub dismissed: BTreeMap<Digest, Who>,
    /// The recorded landings, so that replaying the journal records none twice.
    pub landings: Vec<LandingId>,
    /// The accepted task that this one undoes.
    pub reverts: Option<TaskCode>,
    /// The tasks that were made to undo this one, whether or not they landed.
    pub reverted_by: Vec<TaskCode>,
    pub pull_request: Option<super::TaskPull>,
    /// The last commit that both the task's branch and its branch on the forge were at.
    pub shared_head: Option<ObjectId>,
    /// The last commit that came from the forge, unless a person has since asked to run its code.
    pub foreign_code: Option<ObjectId>,
    pub queue: QueueState,
    pub end: Option<End>,
    pub ended_at: Option<Time>,
    pub kept: Option<Kept>,
    /// Set from a reopen until the worktree's files are restored.
    pub restoring: Option<Restoring>,
    /// Whether the task has ended, and its worktree or branch is still to be removed.
    pub needs_cleanup: bool,
}

impl Task {
    pub fn status(&self) -> Status {
        match self.end.as_ref().map(|end| &end.outcome) {
            Some(Outcome::Accepted { .. }) => Status::Accepted,
            Some(Outcome::Rejected) => Status::Rejected,
            Some(Outcome::Closed) => Status::Closed,
            None if self.running_turn().is_some() => Status::Working,
            None if self.branch.is_some() => Status::Parked,
            None => Status::Backlog,
        }
    }

    pub fn branch_name(&self) -> Option<&BranchName> {
        self.branch.as_ref().map(|branch| &branch.name)
    }

    /// `tip`, else the last commit that lazy saw the branch at.
    pub fn head_or_last_seen<'a>(&'a self, tip: Option<&'a ObjectId>) -> Option<&'a ObjectId> {
        tip.or(self.heads.last()).or(self.fork.as_ref())
    }

    /// Commits that count as part of the target, whether or not they are in its history.
    pub fn absorbed(&self) -> Vec<ObjectId> {
        self.fork.iter().chain(&self.taken_in).cloned().collect()
    }

    /// The commit that accepting the task created.
    pub fn landed(&self) -> Option<&Landed> {
        match &self.end.as_ref()?.outcome {
            Outcome::Accepted { landed, .. } => landed.as_ref(),
            Outcome::Rejected | Outcome::Closed => None,
        }
    }

    /// The artifact that `written` names.
    pub fn artifact(&self, written: &str) -> Option<&Artifact> {
        self.artifacts.get(&Artifact::clean_name(written))
    }

    /// The artifacts that were attached for the task's agent, and not by it.
    pub fn given_artifacts(&self) -> impl Iterator<Item = &Artifact> {
        (self.given.iter()).filter_map(|name| self.artifacts.get(name))
    }

    /// The latest turn that has a report, and the report.
    pub fn latest_report(&self) -> Option<(&Turn, &TurnReport)> {
        let mut turns = self.turns.iter().rev();
        turns.find_map(|turn| Some((turn, turn.report.as_ref()?)))
    }

    /// Whether whoever worked on the task last was not started by lazy.
    pub fn is_run_by_hand(&self) -> bool {
        let linked = self.branch.as_ref().is_some_and(|branch| !branch.made);
        self.turns.last().map_or(linked, |turn| turn.by_hand)
    }

    /// The event that opens a turn, if a write by the agent now would be the first of one.
    pub fn opening(&self) -> Option<Event> {
        let open = |turn: &Turn| turn.is_running() || (turn.by_hand && !self.reviewed);
        let opens = !self.turns.last().is_some_and(open);
        opens.then_some(Event::Turn(TurnEvent::Opened { by_hand: true }))
    }

    /// Whether the agent can act on feedback now. Each step after `work` has a single, different
    /// job.
    pub(super) fn takes_feedback(&self) -> bool {
        let step = self.running_turn().and_then(|turn| turn.steps.last());
        step.is_none_or(|record| record.step == Step::Work)
    }

    /// The event that delivers all queued feedback, if there is any and the agent can act on it.
    pub fn delivery(&self) -> Option<Event> {
        if !self.takes_feedback() {
            return None;
        }
        let comments: Vec<_> = self.queued_comments().map(|comment| comment.id).collect();
        let items: Vec<_> = self.queued_decisions().map(|raised| raised.id).collect();
        (!comments.is_empty() || !items.is_empty()).then_some(Event::Delivered {
            comments,
            items,
            as_of: Some(self.version),
        })
    }

    pub fn queued_comments(&self) -> impl Iterator<Item = &Comment> {
        self.comments
            .iter()
            .filter(|comment| comment.status() == CommentStatus::Queued)
    }

    /// The queued comments that people wrote or kept, with their text. A task that has had no turn has no agent to wait for.
    pub(crate) fn undelivered_comments(&self) -> Vec<(CommentId, String)> {
        self.queued_comments()
            .filter(|_| !self.turns.is_empty())
            .filter_map(|comment| {
                let mut unsent = comment.messages().filter(|it| it.is_unsent());
                let message = unsent
                    .find(|it| comment.kept_by.is_some() || matches!(it.by, Who::Person(_)))?;
                Some((comment.id, message.body.into()))
            })
            .collect()
    }

    /// The raised items whose written answer has not reached the agent.
    pub(crate) fn undelivered_answers(&self) -> Vec<RaisedId> {
        let answers =
            |decision: &Decision| decision.ruling == Ruling::Responded || decision.text.is_some();
        self.queued_decisions()
            .filter(|raised| raised.decision.as_ref().is_some_and(answers))
            .map(|raised| raised.id)
            .collect()
    }

    /// How many comments and decisions have not reached the agent.
    pub fn queued(&self) -> usize {
        self.queued_comments().count() + self.queued_decisions().count()
    }

    /// The raised items whose decision has not reached the agent.
    pub fn queued_decisions(&self) -> impl Iterator<Item = &Raised> {
        let queued = |decision: &Decision| decision.delivery == Delivery::Queued;
        self.raised
            .iter()
            .filter(move |raised| raised.decision.as_ref().is_some_and(queued))
    }

    /// Whether its last turn ended on questions that have all been decided since.
    pub fn waits_for_its_answers(&self) -> bool {
        let ending = self.turns.last().and_then(|turn| turn.ending);
        ending == Some(super::Ending::NeedsDecision) && self.blocking_items().next().is_none()
    }

    pub fn blocking_items(&self) -> impl Iterator<Item = &Raised> {
        self.raised.iter().filter(|raised| raised.blocks())
    }
}
