//! Pull requests.

use schemars::JsonSchema;
use serde::Serialize;

use super::Message;
use crate::base::TaskCode;
use crate::task::{CiState, PullSummary, TaskPull};

/// A task's pull request, as of the last publish or pull.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PullRequest {
    #[serde(flatten)]
    pub summary: PullSummary,
    /// The CI jobs of `head`, by name. A required job that has not reported is pending.
    pub jobs: Vec<Job>,
}

/// A CI job.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Job {
    /// Its name.
    pub name: String,
    /// Its result.
    pub state: CiState,
    /// Its page.
    pub url: Option<String>,
}

/// What became of each task, parents first.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PublishResults {
    /// One for each task.
    pub results: Vec<PublishResult>,
}

/// What became of one task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PublishResult {
    /// The task's code.
    pub task: TaskCode,
    /// Its pull request. Null if it was not published.
    pub pull_request: Option<PullSummary>,
    /// Why it was not published.
    pub error: Option<Message>,
}

impl PublishResult {
    pub fn new(task: &TaskCode, result: Result<&PullSummary, &crate::base::Error>) -> Self {
        Self {
            task: task.clone(),
            pull_request: result.ok().cloned(),
            error: (result.err()).map(|error| Message::new(error.code(), error.to_string())),
        }
    }
}

pub(super) fn pull_request(pull: &TaskPull) -> PullRequest {
    let jobs = pull.jobs().iter().map(|job| Job {
        name: job.name.clone(),
        state: job.state,
        url: job.url.clone(),
    });
    PullRequest {
        summary: pull.summary(),
        jobs: jobs.collect(),
    }
}
