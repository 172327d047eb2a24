//! What a publish takes, and what it gives.

use crate::base::TaskCode;
use crate::services::Watch;
use crate::task::PullSummary;

/// How to [publish](crate::Pulls::publish) a task.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PublishOptions {
    pub(super) draft: bool,
    pub(super) with_unpushed: bool,
    pub(super) no_verify: bool,
    pub(super) head: Option<String>,
    pub(super) watch: Watch,
}

impl PublishOptions {
    /// Whether a new pull request is opened as a draft. An existing one stays as it is.
    pub fn with_draft(self, draft: bool) -> Self {
        Self { draft, ..self }
    }

    /// Whether the task's branch may take along commits of its target that the remote lacks.
    pub fn with_unpushed(self, with_unpushed: bool) -> Self {
        Self {
            with_unpushed,
            ..self
        }
    }

    /// Whether git's `pre-push` hook is skipped. Only the owner may ask for that.
    pub fn with_no_verify(self, no_verify: bool) -> Self {
        Self { no_verify, ..self }
    }

    /// Publishes only if the task is at the commit with this full id.
    pub fn with_head(self, head: impl Into<String>) -> Self {
        Self {
            head: Some(head.into()),
            ..self
        }
    }

    /// Reports progress to `watch`, which can cancel.
    pub fn with_watch(self, watch: Watch) -> Self {
        Self { watch, ..self }
    }
}

/// What [`Pulls::publish`](crate::Pulls::publish) did. Its `Display` says so in one line.
#[derive(Clone, Debug)]
pub struct Published {
    pub(crate) task: TaskCode,
    pub(crate) pull: PullSummary,
    pub(crate) is_new: bool,
    pub(crate) notes: Vec<String>,
}

impl Published {
    /// The task's pull request.
    pub fn pull_request(&self) -> &PullSummary {
        &self.pull
    }

    /// Whether it was opened, rather than updated.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Notes for the user, such as that uncommitted work was left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl std::fmt::Display for Published {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { task, pull, .. }, did) = (self, if self.is_new { "Opened" } else { "Updated" });
        write!(
            f,
            "{did} pull request #{} for {task}: {}",
            pull.number, pull.url
        )
    }
}
