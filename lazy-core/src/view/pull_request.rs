//! What frontends show of a task's pull request.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Badge, Outline, Tone};
use crate::base::{Error, TaskCode, text};
use crate::diff::ObjectId;
use crate::task::{CiState, PullState, PullSummary, Status, Task};

impl CiState {
    #[doc(hidden)]
    pub fn tone(self) -> Tone {
        match self {
            Self::None => Tone::Neutral,
            Self::Pending => Tone::Active,
            Self::Passed => Tone::Good,
            Self::Failed => Tone::Bad,
        }
    }
}

impl PullSummary {
    /// The badges of a task that is at `head`. The CI of another commit is not shown as the task's.
    #[doc(hidden)]
    pub fn badges(&self, head: Option<&ObjectId>) -> Vec<Badge> {
        let ci = match self.ci {
            _ if !self.state.is_open() => None,
            _ if head.is_some_and(|head| *head != self.head) => Some(Badge::PullDiffers),
            CiState::None => None,
            ci => Some(Badge::Ci(ci)),
        };
        let pull = Badge::PullRequest(self.number, self.state);
        [pull].into_iter().chain(ci).collect()
    }
}

impl Task {
    /// Whether the task has a branch that a publish could push.
    pub fn can_be_published(&self) -> bool {
        let is_ours = self
            .pull_request
            .as_ref()
            .is_none_or(|pull| match pull.seen.state {
                PullState::Open | PullState::Draft => !pull.seen.from_fork,
                PullState::Closed => !pull.is_linked,
                PullState::Merged => true,
            });
        is_ours && self.status() == Status::Parked
    }
}

impl Outline {
    pub fn pull_badges(&self) -> Vec<Badge> {
        let pull = self.task.pull_request.as_ref();
        pull.map_or(Vec::new(), |pull| pull.summary().badges(self.head()))
    }

    /// Whether CI has failed on an open pull request of an open task.
    pub fn has_failed_jobs(&self) -> bool {
        let pull = (self.task.pull_request.as_ref()).filter(|it| it.seen.state.is_open());
        self.task.status().is_open() && pull.is_some_and(|it| it.failed_jobs().next().is_some())
    }

    /// What to know before running anything in a task that has code from its forge.
    pub fn foreign_code_warning(&self) -> Option<&'static str> {
        (self.task.foreign_code.is_some() && self.task.status().is_open()).then_some(
            "Its commits from the forge have not been run here. Checking, starting or accepting the task runs their code.",
        )
    }
}

/// What a pull brought from one task's pull request.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PullNews {
    /// The task's code.
    pub task: TaskCode,
    /// The pull request's number.
    pub number: u64,
    /// Where the pull request stands.
    pub state: PullState,
    /// The result of its CI.
    pub ci: CiState,
    /// The commit that the task's branch was moved to.
    pub new_head: Option<ObjectId>,
    /// How many comments are new or edited.
    pub new_comments: usize,
    /// Whether anything differs from the last pull.
    pub changed: bool,
    /// Why something could not be brought.
    pub problem: Option<String>,
    /// The error code of `problem`.
    pub error_code: Option<&'static str>,
}

impl PullNews {
    /// No news of a task that has a pull request.
    pub(crate) fn of(task: &Task) -> Self {
        let pull = task
            .pull_request
            .as_ref()
            .expect("the task has a pull request")
            .summary();
        Self {
            task: task.code.clone(),
            number: pull.number,
            state: pull.state,
            ci: pull.ci,
            new_head: None,
            new_comments: 0,
            changed: false,
            problem: None,
            error_code: None,
        }
    }

    pub(crate) fn with_error(self, error: &Error) -> Self {
        Self {
            problem: Some(error.to_string()),
            error_code: Some(error.code()),
            ..self
        }
    }
}

impl fmt::Display for PullNews {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pull request #{} of {}", self.number, self.task)?;
        if self.problem.is_none() || self.changed {
            let state = match self.state {
                PullState::Draft => "a draft",
                state => state.as_str(),
            };
            write!(f, " is {state}")?;
            if let Some(head) = &self.new_head {
                write!(f, ", now at {}", head.short())?;
            }
            if self.state.is_open() && self.ci != CiState::None {
                write!(f, ", {}", Badge::Ci(self.ci))?;
            }
            if self.new_comments > 0 {
                write!(f, ", {}", text::count(self.new_comments, "new comment"))?;
            }
        }
        match &self.problem {
            Some(problem) => write!(f, ": {problem}"),
            None => f.write_str("."),
        }
    }
}
