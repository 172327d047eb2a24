//! What can happen to a task. Events are stored as JSON, so their shapes are the store's format:
//! a new field needs a default, and nothing is renamed.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Anchor, Artifact, ImageRef, NewItem, QueueEvent, Ruling, Stamp, ThreadEvent, TurnEvent, Who,
    WorkVersion,
};
use super::{ConsultationEvent, Severity};
use crate::base::{BranchName, CommentId, RaisedId, RepoPath, TaskCode, Time};
use crate::check::{CheckRecord, Evidence};
use crate::config::{AgentName, MergeStyle};
use crate::diff::{Digest, ObjectId};
use crate::report::Section;
use crate::walkthrough::CapExceeded;

/// An event, with who and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub at: Time,
    pub by: Who,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Always the first event, and only the first.
    Created {
        brief: Brief,
        parent: Option<TaskCode>,
        target: BranchName,
        reviewer: Reviewer,
    },
    /// The task got its branch, which left the target at `fork`.
    Branched {
        branch: Branch,
        fork: ObjectId,
        taken_in: Vec<ObjectId>,
    },
    WorktreeMade(Utf8PathBuf),
    /// The worktree moved with the repository. `None` if it is gone, or belongs to the original of
    /// a copied repository.
    WorktreeMoved(Option<Utf8PathBuf>),
    /// lazy copied these files into the worktree.
    Copied(Vec<RepoPath>),
    /// These are all of the untracked files that checks and `setup` have left in its checkout.
    #[serde(rename = "littered")]
    FilesGenerated(BTreeMap<RepoPath, Stamp>),
    /// The worktree got its copied files, and its `setup` command succeeded.
    SetUp,
    /// The branch was seen at this commit. Recording it means that an amend cannot hide it.
    HeadSeen(ObjectId),
    /// The target, at this commit, was merged into the task or left there to be resolved.
    Synced(ObjectId),
    Retargeted {
        parent: Option<TaskCode>,
        target: BranchName,
        reviewer: Reviewer,
        fork: Option<ObjectId>,
        taken_in: Vec<ObjectId>,
    },
    /// Later turns run this agent with this model. `None` stands for the default.
    AgentChanged {
        agent: Option<AgentName>,
        model: Option<String>,
    },
    /// An event of the last turn.
    Turn(TurnEvent),
    /// An event of the turn with this number.
    InTurn(usize, TurnEvent),
    /// A field that the call omitted is `None`, and keeps its earlier value.
    Reported {
        sections: Vec<Section>,
        /// The artifacts that the sections show inline.
        images: Vec<ImageRef>,
        raised: Vec<RaisedId>,
        walkthrough: Option<Filed>,
        screenshots: Option<Vec<ImageRef>>,
        refused: Option<CapExceeded>,
        /// The work that the sections describe.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        version: Option<WorkVersion>,
    },
    ArtifactAdded(Artifact),
    ArtifactRemoved(String),
    Raised(NewItem),
    Decided {
        item: RaisedId,
        ruling: Ruling,
        text: Option<String>,
    },
    Commented {
        body: String,
        anchor: Option<Anchor>,
    },
    /// A comment that waits for a person to keep it. Resolving it dismisses it.
    Suggested {
        body: String,
        anchor: Option<Anchor>,
        severity: Option<Severity>,
    },
    /// A question that the agent answers outside any turn, in a new thread or an earlier question's.
    Asked {
        body: String,
        anchor: Option<Anchor>,
        thread: Option<CommentId>,
    },
    Consultation(ConsultationEvent),
    /// This feedback reached the agent.
    Delivered {
        comments: Vec<CommentId>,
        items: Vec<RaisedId>,
        /// The task's version when the feedback was read. `None` stands for the latest.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        as_of: Option<usize>,
    },
    Replied {
        comment: CommentId,
        body: String,
    },
    Resolved(CommentId),
    Thread(ThreadEvent),
    ProtectedJustified {
        path: RepoPath,
        digest: Digest,
        reason: String,
    },
    MaintainJustified {
        group: String,
        reason: String,
    },
    Approved {
        path: RepoPath,
        digest: Digest,
    },
    Unapproved(RepoPath),
    /// The credentials with these digests, found in `path`, are test data.
    SecretsApproved {
        path: RepoPath,
        digests: Vec<Digest>,
    },
    SecretsUnapproved {
        path: RepoPath,
        digests: Vec<Digest>,
    },
    /// `region` is `None` for the whole change.
    SignedOff {
        region: Option<String>,
        digest: Digest,
    },
    Unsigned {
        region: Option<String>,
    },
    OwnerSet {
        region: String,
        owner: Option<String>,
    },
    Checked(CheckRecord),
    /// It replaces the earlier one.
    Evidence(Box<Evidence>),
    /// A person dismissed the alert with this code, at the places whose lines have these digests.
    AlertDismissed {
        code: String,
        places: Vec<Digest>,
    },
    AlertRestored {
        code: String,
        places: Vec<Digest>,
    },
    /// The events before this one in its transaction record this landing.
    LandingRecorded(LandingId),
    Queue(QueueEvent),
    PullRequest(super::PullEvent),
    Ended(End),
    /// Work that was in the worktree and not on the branch is now under `refs/lazy/`.
    Kept(Kept),
    /// Nothing is left to remove. `worktree_stays` is set if the worktree was kept on purpose.
    CleanedUp {
        worktree_stays: bool,
    },
    Reopened,
    /// `lazy revert` made this task to undo that one.
    Reverts(TaskCode),
    /// `lazy revert` made that task to undo this one.
    RevertedBy(TaskCode),
    /// The reopened task's worktree contents are still to be restored.
    Restoring(Restoring),
    Restored,
}

/// A random id for one branch update by lazy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LandingId(pub String);

/// What a task is to do, and with which agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub goal: String,
    pub prompt: Option<String>,
    pub agent: Option<AgentName>,
    pub model: Option<String>,
}

/// Who is to review a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reviewer {
    Human,
    Agent,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: BranchName,
    /// Whether lazy created the branch, and so may delete it.
    pub made: bool,
}

/// The base and head commits of a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitRange {
    pub base: ObjectId,
    pub head: ObjectId,
}

/// A recorded walkthrough. Its groups are in the store, under `digest`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filed {
    pub digest: Digest,
    /// The tree that it describes.
    pub tree: ObjectId,
    /// Whether the task had subtasks then.
    pub as_parent: bool,
}

/// How a task ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub outcome: Outcome,
    /// The change when the task ended. `None` if the task never had a branch.
    #[serde(rename = "span")]
    pub range: Option<CommitRange>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// `landed` is `None` when the work had reached the target some other way.
    Accepted {
        landed: Option<Landed>,
        #[serde(rename = "ways_out")]
        overrides: Vec<Override>,
    },
    Rejected,
    Closed,
}

/// The commit that an accept put on the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landed {
    pub commit: ObjectId,
    /// The target's tip before the landing.
    pub onto: ObjectId,
    pub style: MergeStyle,
}

/// A flag that let an accept bypass a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Override {
    AllowBroken,
    SkipPreAccept,
    NoVerify,
    LeaveUncommitted,
    AllowUnfinished,
}

impl Override {
    pub fn flag(self) -> &'static str {
        match self {
            Self::AllowBroken => "--allow-broken",
            Self::SkipPreAccept => "--skip-pre-accept",
            Self::NoVerify => "--no-verify",
            Self::LeaveUncommitted => "--leave-uncommitted",
            Self::AllowUnfinished => "--allow-unfinished",
        }
    }
}

/// What to restore for a reopened task, besides its files in the trash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restoring {
    /// The task's [`Kept`] work is restored if the branch is at this commit.
    pub onto: Option<ObjectId>,
}

/// The state of a worktree, saved before the worktree was removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    /// A commit of its files, on top of whatever it had checked out.
    pub commit: ObjectId,
    pub tree: ObjectId,
    /// The index as a tree, if it held a version of a file that neither the head nor `tree` has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staged: Option<ObjectId>,
    /// Whether a merge or similar operation was in progress there. Its state is not saved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
}
