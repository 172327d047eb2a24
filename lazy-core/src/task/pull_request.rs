//! A task's pull request, as lazy last saw it on the forge.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Anchor, CommentKind, CommentStatus, Task, Who};
use crate::base::{CommentId, Time};
use crate::diff::{Digest, ObjectId};

/// Where a pull request stands on its forge.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum PullState {
    /// It is open, and ready for review.
    Open,
    /// It is open, and marked as a draft.
    Draft,
    /// The forge has merged it.
    Merged,
    /// It was closed without a merge.
    Closed,
}

impl PullState {
    /// The word for it in JSON.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether it is open, as a draft or not.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Draft)
    }
}

/// The result of a CI job, or of all the jobs of a commit.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum CiState {
    /// No job has reported, and none is required.
    None,
    /// No job has failed, and one is running or has yet to report.
    Pending,
    /// Every job has passed.
    Passed,
    /// A job has failed.
    Failed,
}

impl CiState {
    /// The word for it in JSON.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What a forge says about a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullRequest {
    /// The git remote whose forge has it.
    pub remote: String,
    pub number: u64,
    pub url: String,
    pub state: PullState,
    pub head: ObjectId,
    /// Its branch on the forge. If it is `from_fork`, that is a branch of the fork.
    pub branch: String,
    pub base: String,
    pub author: String,
    pub from_fork: bool,
    /// Only once it is merged.
    pub merge_commit: Option<ObjectId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub name: String,
    pub state: CiState,
    pub url: Option<String>,
    /// The id under which the forge's API has the job's log.
    pub log_id: Option<u64>,
}

/// The CI jobs of one commit. A required job that has not reported is pending.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ci {
    pub head: ObjectId,
    pub jobs: Vec<Job>,
}

impl Ci {
    pub fn state(&self) -> CiState {
        let any = |state: &CiState| self.jobs.iter().any(|job| job.state == *state);
        let worst = [CiState::Failed, CiState::Pending, CiState::Passed];
        worst.into_iter().find(any).unwrap_or(CiState::None)
    }
}

/// A comment on the forge. Anyone may have written it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForgeComment {
    /// Unique in its pull request, and the same after an edit.
    pub key: String,
    pub author: String,
    pub body: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// The commit in which `path` has that `line`. `None` for a removed line.
    pub commit: Option<ObjectId>,
}

/// What `lazy publish` last wrote to a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublishedText {
    pub title: String,
    /// lazy's part of the body, which is in the store under this digest.
    pub section: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PullEvent {
    /// The task was made from this pull request.
    Linked(Box<PullRequest>),
    /// The task's head was pushed, and this pull request opened or updated.
    Published {
        pull: Box<PullRequest>,
        text: Option<PublishedText>,
    },
    /// The task's branch was pushed at this commit. Its pull request may not exist yet.
    Pushed(ObjectId),
    Seen(Box<PullRequest>),
    Ci(Ci),
    /// The task's branch was moved to this commit from the forge.
    Pulled(ObjectId),
    /// A new comment, or the new text of an earlier one. It waits for a person to keep it.
    Commented {
        key: String,
        /// Of its text on the forge.
        digest: Digest,
        author: String,
        body: String,
        anchor: Option<Anchor>,
    },
    /// The comment with this key is no longer on the forge.
    CommentDeleted(String),
    /// A person asked for something that runs the code that came from the forge, up to this commit.
    CodeAllowed(ObjectId),
}

/// A task's pull request, with its CI and comments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskPull {
    pub seen: PullRequest,
    /// Whether `lazy link --pr` made the task, so that the title and the body are someone else's.
    pub is_linked: bool,
    pub ci: Option<Ci>,
    pub published: Option<PublishedText>,
    /// The task's comment for each key on the forge, and the digest of its text there.
    comments: BTreeMap<String, (CommentId, Digest)>,
}

/// A task's pull request, as lazy last saw it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PullSummary {
    /// Its number on the forge.
    #[doc(hidden)]
    pub number: u64,
    /// Its page on the forge.
    #[doc(hidden)]
    pub url: String,
    /// Where it stands.
    #[doc(hidden)]
    pub state: PullState,
    /// Its last commit, which may not be the task's.
    #[doc(hidden)]
    pub head: ObjectId,
    /// The result of CI for `head`.
    #[doc(hidden)]
    pub ci: CiState,
}

impl PullSummary {
    /// Its number on the forge.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Its page on the forge.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Where it stands.
    pub fn state(&self) -> PullState {
        self.state
    }

    /// Its last commit, which may not be the task's.
    pub fn head(&self) -> &str {
        self.head.as_str()
    }

    /// The result of CI for that commit.
    pub fn ci(&self) -> CiState {
        self.ci
    }
}

impl TaskPull {
    fn new(seen: PullRequest, is_linked: bool) -> Self {
        Self {
            seen,
            is_linked,
            ci: None,
            published: None,
            comments: BTreeMap::new(),
        }
    }

    /// The result of CI for `head`. It is pending until the forge has been asked about that commit.
    pub fn ci_at(&self, head: &ObjectId) -> CiState {
        let ci = self.ci.as_ref().filter(|ci| ci.head == *head);
        ci.map_or(CiState::Pending, Ci::state)
    }

    /// The jobs of the pull request's head.
    pub fn jobs(&self) -> &[Job] {
        let ci = self.ci.as_ref().filter(|ci| ci.head == self.seen.head);
        ci.map_or(&[], |ci| &ci.jobs)
    }

    pub fn failed_jobs(&self) -> impl Iterator<Item = &Job> {
        (self.jobs().iter()).filter(|job| job.state == CiState::Failed)
    }

    pub fn summary(&self) -> PullSummary {
        PullSummary {
            number: self.seen.number,
            url: self.seen.url.clone(),
            state: self.seen.state,
            head: self.seen.head.clone(),
            ci: self.ci_at(&self.seen.head),
        }
    }

    /// Whether the comment is recorded with its present text.
    pub(crate) fn has(&self, comment: &ForgeComment) -> bool {
        let known = self.comments.get(&comment.key);
        known.is_some_and(|(_, digest)| *digest == Digest::of(comment.body.as_bytes()))
    }

    /// The events for the recorded comments that are not among `now`, which is all that the forge has.
    pub(crate) fn deletions(&self, now: &[ForgeComment]) -> Vec<PullEvent> {
        let keys: HashSet<_> = now.iter().map(|comment| &comment.key).collect();
        let gone = self.comments.keys().filter(|key| !keys.contains(key));
        gone.cloned().map(PullEvent::CommentDeleted).collect()
    }
}

impl Task {
    pub(super) fn apply_to_pull(&mut self, event: PullEvent, at: Time) {
        match (event, &mut self.pull_request) {
            (PullEvent::Linked(seen), pull) => {
                self.shared_head = Some(seen.head.clone());
                self.foreign_code = Some(seen.head.clone());
                *pull = Some(TaskPull::new(*seen, true));
            }
            (PullEvent::Published { pull: seen, text }, pull) => {
                let same = pull.take().filter(|it| it.seen.number == seen.number);
                let mut now = same.unwrap_or_else(|| TaskPull::new((*seen).clone(), false));
                (now.seen, now.published) = (*seen, text);
                *pull = Some(now);
            }
            (PullEvent::Pushed(head), _) => self.shared_head = Some(head),
            (PullEvent::Pulled(head), _) => {
                self.shared_head = Some(head.clone());
                self.foreign_code = Some(head);
            }
            (PullEvent::CodeAllowed(head), _) => {
                self.foreign_code.take_if(|foreign| *foreign == head);
            }
            (PullEvent::Seen(seen), Some(pull)) => pull.seen = *seen,
            (PullEvent::Ci(ci), Some(pull)) => pull.ci = Some(ci),
            (
                PullEvent::Commented {
                    key,
                    digest,
                    author,
                    body,
                    anchor,
                },
                Some(pull),
            ) => {
                let id = CommentId(self.comments_made + 1);
                let earlier = pull.comments.insert(key, (id, digest));
                self.drop_if_waiting(earlier);
                self.add_comment_of(CommentKind::Suggested, Who::Forge(author), at, body, anchor);
            }
            (PullEvent::CommentDeleted(key), Some(pull)) => {
                let earlier = pull.comments.remove(&key);
                self.drop_if_waiting(earlier);
            }
            (_, None) => {}
        }
    }

    /// A comment that a person has kept or dismissed stays, with the text that they read.
    fn drop_if_waiting(&mut self, known: Option<(CommentId, Digest)>) {
        if let Some((id, _)) = known {
            (self.comments).retain(|it| it.id != id || it.status() != CommentStatus::Suggested);
        }
    }
}
