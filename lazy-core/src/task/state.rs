//! A task's state, folded from its events.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{
    Artifact, Branch, BranchName, Brief, CheckRecord, Comment, CommentId, CommentStatus, Decision,
    Delivery, End, Event, Filed, Kept, Landed, Outcome, Raised, RaisedId, Record, Reply, Reviewer,
    Shot, Stamp, TaskCode, Time, Who,
};
use crate::diff::{Digest, ObjectId, RepoPath};
use crate::turn::{Turn, TurnEvent, TurnReport};
use crate::walkthrough::CapExceeded;

/// Where a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has no branch yet.
    Backlog,
    /// lazy is running a turn.
    Working,
    /// It has a branch, and lazy is running no turn.
    Parked,
    /// It was merged.
    Accepted,
    /// It was ended unmerged, as unwanted.
    Rejected,
    /// It was ended unmerged.
    Closed,
}

impl Status {
    /// The status as JSON spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Backlog => "backlog",
            Self::Working => "working",
            Self::Parked => "parked",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Closed => "closed",
        }
    }

    /// Whether the task has not ended.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Backlog | Self::Working | Self::Parked)
    }

    /// Whether the task has landed, or still can.
    pub(crate) fn counts(self) -> bool {
        !matches!(self, Self::Rejected | Self::Closed)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// An approval or a sign-off. It holds for as long as the change has this digest.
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
    /// What the target has taken in since, oldest first: tips that were synced, and each squashed
    /// head followed by its squash.
    pub taken_in: Vec<ObjectId>,
    /// Each head that lazy has seen, the latest last.
    pub heads: Vec<ObjectId>,
    /// The worktree that lazy made.
    pub worktree: Option<Utf8PathBuf>,
    pub set_up: bool,
    /// The files that lazy copied into the worktree.
    pub copied: BTreeSet<RepoPath>,
    /// The untracked files that checks and `setup` made, as they left them.
    pub litter: BTreeMap<RepoPath, Stamp>,
    pub turns: Vec<Turn>,
    /// Whether there was a comment or a decision since the last turn opened.
    pub reviewed: bool,
    pub walkthrough: Option<Filed>,
    pub screenshots: Vec<Shot>,
    /// The cap that a walkthrough was refused for, and in which turn.
    pub refused: Option<(CapExceeded, usize)>,
    pub artifacts: BTreeMap<String, Artifact>,
    pub raised: Vec<Raised>,
    pub comments: Vec<Comment>,
    pub protected_reasons: BTreeMap<RepoPath, Reason>,
    pub maintain_reasons: BTreeMap<String, String>,
    pub approvals: BTreeMap<RepoPath, Consent>,
    /// By region, `None` being the whole change: each person's latest, in order.
    pub sign_offs: BTreeMap<Option<String>, Vec<Consent>>,
    pub owners: BTreeMap<String, String>,
    pub check: Option<CheckRecord>,
    pub end: Option<End>,
    pub ended_at: Option<Time>,
    pub kept: Option<Kept>,
    /// Whether it has ended, and its worktree or branch is still to be removed.
    pub needs_cleanup: bool,
}

impl Task {
    /// `None` unless `records` start with the task's creation.
    pub fn fold(code: TaskCode, records: &[Record]) -> Option<Self> {
        let (first, rest) = records.split_first()?;
        let Event::Created {
            brief,
            parent,
            target,
            reviewer,
        } = first.event.clone()
        else {
            return None;
        };
        let mut task = Self {
            code,
            version: 1,
            brief,
            created_by: first.by.clone(),
            created_at: first.at,
            updated_at: first.at,
            parent,
            target,
            reviewer,
            branch: None,
            fork: None,
            taken_in: Vec::new(),
            heads: Vec::new(),
            worktree: None,
            set_up: false,
            copied: BTreeSet::new(),
            litter: BTreeMap::new(),
            turns: Vec::new(),
            reviewed: false,
            walkthrough: None,
            screenshots: Vec::new(),
            refused: None,
            artifacts: BTreeMap::new(),
            raised: Vec::new(),
            comments: Vec::new(),
            protected_reasons: BTreeMap::new(),
            maintain_reasons: BTreeMap::new(),
            approvals: BTreeMap::new(),
            sign_offs: BTreeMap::new(),
            owners: BTreeMap::new(),
            check: None,
            end: None,
            ended_at: None,
            kept: None,
            needs_cleanup: false,
        };
        rest.iter().for_each(|record| task.apply(record));
        Some(task)
    }

    pub fn status(&self) -> Status {
        match self.end.as_ref().map(|end| &end.outcome) {
            Some(Outcome::Accepted { .. }) => Status::Accepted,
            Some(Outcome::Rejected) => Status::Rejected,
            Some(Outcome::Closed) => Status::Closed,
            None if self.turns.last().is_some_and(Turn::is_running) => Status::Working,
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

    /// Commits that count as part of the target, whether or not its history holds them.
    pub fn absorbed(&self) -> Vec<ObjectId> {
        self.fork.iter().chain(&self.taken_in).cloned().collect()
    }

    /// The commit that its accept made.
    pub fn landed(&self) -> Option<&Landed> {
        match &self.end.as_ref()?.outcome {
            Outcome::Accepted { landed, .. } => landed.as_ref(),
            Outcome::Rejected | Outcome::Closed => None,
        }
    }

    /// The latest turn that has a report, and the report.
    pub fn latest_report(&self) -> Option<(&Turn, &TurnReport)> {
        let mut turns = self.turns.iter().rev();
        turns.find_map(|turn| Some((turn, turn.report.as_ref()?)))
    }

    /// The event that opens a turn, if a write by the agent now would be the first of one.
    pub fn opening(&self) -> Option<Event> {
        let open = |turn: &Turn| turn.is_running() || (turn.by_hand && !self.reviewed);
        let opens = !self.turns.last().is_some_and(open);
        opens.then_some(Event::Turn(TurnEvent::Opened { by_hand: true }))
    }

    /// The event that delivers all queued feedback, if there is any.
    pub fn delivery(&self) -> Option<Event> {
        let comments: Vec<_> = self.queued_comments().map(|comment| comment.id).collect();
        let items: Vec<_> = self.queued_decisions().map(|raised| raised.id).collect();
        (!comments.is_empty() || !items.is_empty()).then_some(Event::Delivered { comments, items })
    }

    pub fn queued_comments(&self) -> impl Iterator<Item = &Comment> {
        self.comments
            .iter()
            .filter(|comment| comment.status() == CommentStatus::Queued)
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

    pub fn blocking_items(&self) -> impl Iterator<Item = &Raised> {
        self.raised.iter().filter(|raised| raised.blocks())
    }

    /// Moves the state on by one event.
    pub fn apply(&mut self, record: &Record) {
        let (by, at) = (record.by.clone(), record.at);
        self.version += 1;
        self.updated_at = at;
        self.reviewed |= matches!(
            record.event,
            Event::Commented { .. }
                | Event::Decided { .. }
                | Event::Approved { .. }
                | Event::SignedOff { .. }
                | Event::Reopened
        );
        match record.event.clone() {
            Event::Created { .. } => {}
            Event::Branched {
                branch,
                fork,
                taken_in,
            } => {
                (self.branch, self.fork, self.taken_in) = (Some(branch), Some(fork), taken_in);
            }
            Event::WorktreeMade(path) => {
                (self.worktree, self.set_up) = (Some(path), false);
                (self.copied, self.litter) = Default::default();
            }
            Event::Copied(paths) => self.copied.extend(paths),
            Event::Littered(litter) => self.litter = litter,
            Event::SetUp => self.set_up = true,
            Event::HeadSeen(head) => {
                self.heads.retain(|seen| *seen != head);
                self.heads.push(head);
            }
            Event::Synced(tip) => {
                self.taken_in.retain(|earlier| *earlier != tip);
                self.taken_in.push(tip);
            }
            Event::Retargeted {
                parent,
                target,
                reviewer,
                fork,
                taken_in,
            } => {
                (self.parent, self.target, self.reviewer) = (parent, target, reviewer);
                (self.fork, self.taken_in) = (fork, taken_in);
            }
            Event::Turn(event) => {
                Turn::apply(&mut self.turns, &event, &by, at);
                match event {
                    TurnEvent::Opened { .. } => self.reviewed = false,
                    TurnEvent::Ended { ending, .. } if ending.is_abnormal() => self.requeue(),
                    _ => {}
                }
            }
            Event::Reported {
                sections,
                images,
                raised,
                walkthrough,
                screenshots,
                refused,
            } => {
                let number = self.turns.len();
                if let Some(turn) = self.turns.last_mut() {
                    turn.report = Some(TurnReport {
                        sections,
                        images,
                        raised,
                    });
                }
                if walkthrough.is_some() {
                    self.walkthrough = walkthrough;
                    // A walkthrough cut down to fit must not read like one that chose its files.
                    self.refused.take_if(|(_, turn)| *turn < number);
                }
                if let Some(cap) = refused {
                    self.refused = Some((cap, number));
                }
                if let Some(screenshots) = screenshots {
                    self.screenshots = screenshots;
                }
            }
            Event::ArtifactAdded(artifact) => {
                self.artifacts.insert(artifact.name.clone(), artifact);
            }
            Event::ArtifactRemoved(name) => {
                self.artifacts.remove(&name);
            }
            Event::Raised(item) => {
                let id = RaisedId(self.raised.len() + 1);
                self.raised.push(Raised {
                    id,
                    item,
                    at,
                    decision: None,
                });
            }
            Event::Decided { item, ruling, text } => {
                if let Some(raised) = numbered(&mut self.raised, item.0) {
                    raised.decision = Some(Decision {
                        ruling,
                        text,
                        by,
                        at,
                        delivery: Delivery::Queued,
                    });
                }
            }
            Event::Commented { body, anchor } => self.comments.push(Comment {
                id: CommentId(self.comments.len() + 1),
                by,
                at,
                body,
                anchor,
                delivery: Delivery::Queued,
                replies: Vec::new(),
                resolved_by: None,
            }),
            Event::Delivered { comments, items } => self.deliver(&comments, &items),
            Event::Replied { comment, body } => {
                if let Some(comment) = numbered(&mut self.comments, comment.0) {
                    comment.replies.push(Reply { by, at, body });
                }
            }
            Event::Resolved(comment) => {
                if let Some(comment) = numbered(&mut self.comments, comment.0) {
                    comment.resolved_by = Some(by);
                }
            }
            Event::ProtectedJustified {
                path,
                digest,
                reason,
            } => {
                self.protected_reasons.insert(
                    path,
                    Reason {
                        digest,
                        text: reason,
                    },
                );
            }
            Event::MaintainJustified { group, reason } => {
                self.maintain_reasons.insert(group, reason);
            }
            Event::Approved { path, digest } => {
                self.approvals.insert(path, Consent { by, at, digest });
            }
            Event::Unapproved(path) => {
                self.approvals.remove(&path);
            }
            Event::SignedOff { region, digest } => {
                self.unsign(region, &by).push(Consent { by, at, digest });
            }
            Event::Unsigned { region } => {
                self.unsign(region, &by);
            }
            Event::OwnerSet { region, owner } => {
                self.owners.remove(&region);
                self.owners.extend(owner.map(|owner| (region, owner)));
            }
            Event::Checked(check) => self.check = Some(check),
            Event::Ended(end) => {
                (self.end, self.ended_at, self.kept) = (Some(end), Some(at), None);
                self.needs_cleanup = self.branch.is_some();
            }
            Event::Kept(kept) => self.kept = Some(kept),
            Event::CleanedUp { worktree_stays } => {
                self.needs_cleanup = false;
                self.worktree.take_if(|_| !worktree_stays);
            }
            Event::Reopened => (self.end, self.ended_at, self.needs_cleanup) = (None, None, false),
        }
    }

    fn deliver(&mut self, comments: &[CommentId], items: &[RaisedId]) {
        let delivery = Delivery::Delivered(self.turns.len());
        for id in comments {
            if let Some(comment) = numbered(&mut self.comments, id.0) {
                comment.delivery = delivery;
            }
        }
        for id in items {
            if let Some(Raised {
                decision: Some(decision),
                ..
            }) = numbered(&mut self.raised, id.0)
            {
                decision.delivery = delivery;
            }
        }
    }

    /// Queues again what was delivered to the last turn.
    fn requeue(&mut self) {
        let lost = Delivery::Delivered(self.turns.len());
        let comments = self
            .comments
            .iter_mut()
            .map(|comment| &mut comment.delivery);
        let decisions = self
            .raised
            .iter_mut()
            .filter_map(|raised| raised.decision.as_mut());
        for delivery in comments.chain(decisions.map(|decision| &mut decision.delivery)) {
            if *delivery == lost {
                *delivery = Delivery::Queued;
            }
        }
    }

    /// Drops a person's sign-off, and returns the region's others.
    fn unsign(&mut self, region: Option<String>, by: &Who) -> &mut Vec<Consent> {
        let sign_offs = self.sign_offs.entry(region).or_default();
        sign_offs.retain(|earlier| !earlier.by.is(by));
        sign_offs
    }
}

/// The item with this 1-based number.
fn numbered<T>(items: &mut [T], number: usize) -> Option<&mut T> {
    items.get_mut(number.checked_sub(1)?)
}
