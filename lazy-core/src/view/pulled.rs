//! What a pull did.

use schemars::JsonSchema;
use serde::Serialize;

use super::PullNews;
use super::json::Message;
use crate::base::{BranchName, TaskCode};

/// What a pull did. It serializes as the output of `lazy pull --json`.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Pulled {
    /// The default branch and the targets of the open tasks, if they have an upstream branch.
    pub(crate) targets: Vec<PulledTarget>,
    /// The pull requests of the open tasks.
    pub(crate) pull_requests: Vec<PullNews>,
    /// The tasks of which work has landed elsewhere.
    pub(crate) tasks: Vec<PulledTask>,
    /// Other messages, such as what clean-up could not remove.
    pub(crate) notes: Vec<String>,
}

/// What a pull did with one target.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PulledTarget {
    /// The local branch.
    pub(crate) target: BranchName,
    /// The remote branch that it tracks, such as `origin/main`.
    pub(crate) upstream: String,
    /// The number of commits by which it was fast-forwarded.
    pub(crate) commits: usize,
    /// Why it was left behind: `diverged`, `target-busy`, `upstream-missing`, or the error of the fetch.
    pub(crate) problem: Option<Message>,
}

/// A task of which work has landed elsewhere.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PulledTask {
    /// The task's code.
    pub(crate) task: TaskCode,
    /// Whether it is now accepted. It stays open if it has further work.
    pub(crate) accepted: bool,
    /// The same for a person.
    pub(crate) message: String,
}

impl Pulled {
    /// The targets that were fast-forwarded.
    pub fn fast_forwarded(&self) -> Vec<&BranchName> {
        let moved = self.targets.iter().filter(|it| it.commits > 0);
        moved.map(|it| &it.target).collect()
    }

    /// The tasks that are now accepted, because their work has landed elsewhere.
    pub fn accepted(&self) -> Vec<&TaskCode> {
        let accepted = self.tasks.iter().filter(|it| it.accepted);
        accepted.map(|it| &it.task).collect()
    }

    /// What could not be fetched or fast-forwarded, each with its cause and the next step.
    pub fn problems(&self) -> Vec<String> {
        let problems = self.targets.iter().flat_map(|it| &it.problem);
        let pulls = self.pull_requests.iter().filter(|it| it.problem.is_some());
        (problems
            .map(|it| it.message.clone())
            .chain(pulls.map(ToString::to_string)))
        .collect()
    }

    /// What else to tell a person, such as what clean-up could not remove.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A line for each thing that has changed, or else one that says that nothing has.
    #[doc(hidden)]
    pub fn summary(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for it in self.targets.iter().filter(|it| it.commits > 0) {
            let commits = crate::base::text::count(it.commits, "commit");
            lines.push(format!(
                "Fast-forwarded {} to {}, by {commits}.",
                it.target, it.upstream
            ));
        }
        let news = (self.pull_requests.iter()).filter(|it| it.changed && it.problem.is_none());
        lines.extend(news.map(ToString::to_string));
        lines.extend(self.tasks.iter().map(|it| it.message.clone()));
        if lines.is_empty() && self.problems().is_empty() {
            lines.push(match self.targets.is_empty() {
                true => "No target has an upstream branch, so there is nothing to pull.".into(),
                false => "Already up to date.".into(),
            });
        }
        lines
    }
}
