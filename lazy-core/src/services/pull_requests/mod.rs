//! Asking the forge about a task's pull request, and recording what it says.

mod bring;
mod comments;

use std::sync::Arc;

use crate::base::{BranchName, Coded, Explanation, Remedy, Result, TaskCode};
use crate::ports::{Forge, ForgeSettings, Forges, Git, Host, Store};
use crate::services::{Access, Branches, Changes, Configs, Lander, TaskLog, Transfers};
use crate::task::{Ci, Event, PullEvent, PullRequest, RemoteBranch, Task, TaskPull, Who};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PullError {
    #[error("Task {0} has no pull request. Publish it first.")]
    None(TaskCode),
    #[error(
        "Task {task} is a subtask of {parent}, which has no open pull request in this repository to stack on. Publish {parent} first."
    )]
    ParentUnpublished { task: TaskCode, parent: TaskCode },
    #[error(
        "`{0}` tracks no branch of a remote, so lazy knows no forge for it. Push it first: git push --set-upstream REMOTE {0}"
    )]
    NoUpstream(BranchName),
}

impl Coded for PullError {
    fn code(&self) -> &'static str {
        match self {
            Self::None(_) | Self::ParentUnpublished { .. } => "no-pull-request",
            Self::NoUpstream(_) => "no-remote",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        let Self::ParentUnpublished { parent, .. } = self else {
            return None;
        };
        Some(Explanation::new(self.to_string()).offering(Remedy::SeeTask, parent))
    }
}

impl Task {
    pub(crate) fn require_pull(&self) -> std::result::Result<&TaskPull, PullError> {
        (self.pull_request.as_ref()).ok_or_else(|| PullError::None(self.code.clone()))
    }
}

/// Keeps the record of each task's pull request in step with its forge.
pub(crate) struct PullRequests {
    pub(crate) forges: Arc<dyn Forges>,
    pub(crate) git: Arc<dyn Git>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) transfers: Arc<Transfers>,
    pub(crate) access: Arc<Access>,
}

impl PullRequests {
    /// The forge of `remote`, under the `lazy.toml` of `target`.
    pub(crate) fn forge(&self, remote: &str, target: &BranchName) -> Result<Box<dyn Forge>> {
        let settings = self.configs.settings(Some(target))?;
        let config = settings.require()?;
        let (kind, url) = (config.forge_kind(), config.forge_url());
        Ok(self.forges.open(remote, ForgeSettings { kind, url })?)
    }

    /// The forge that has the task's pull request.
    pub(crate) fn forge_of(&self, task: &Task) -> Result<Box<dyn Forge>> {
        self.forge(&task.require_pull()?.seen.remote, &task.target)
    }

    pub(crate) fn upstream(&self, target: &BranchName) -> Result<RemoteBranch> {
        let upstream = self.transfers.upstream(target)?;
        Ok(upstream.ok_or_else(|| PullError::NoUpstream(target.clone()))?)
    }

    /// The branch on the forge that stands for the task's target.
    pub(crate) fn base_branch(&self, task: &Task) -> Result<RemoteBranch> {
        let Some(parent) = &task.parent else {
            return self.upstream(&task.target);
        };
        match self.log.load(parent)?.pull_request.map(|pull| pull.seen) {
            Some(pull) if pull.state.is_open() && !pull.from_fork => Ok(RemoteBranch {
                branch: pull.branch.parse()?,
                remote: pull.remote,
            }),
            _ => {
                let (task, parent) = (task.code.clone(), parent.clone());
                Err(PullError::ParentUnpublished { task, parent }.into())
            }
        }
    }

    /// The base that the task's pull request must have.
    pub(crate) fn base_for(&self, task: &Task) -> Result<String> {
        Ok(self.base_branch(task)?.branch.to_string())
    }

    /// Reads and records the pull request's state and CI. It moves no branch, and takes no lock.
    pub(crate) fn refresh(&self, forge: &dyn Forge, task: &Task) -> Result<Task> {
        let pull = forge.pull_request(task.require_pull()?.seen.number)?.pull;
        self.record(forge, &task.code, &pull)
    }

    /// Records `pull`, and its CI while it is open, as far as they have changed.
    pub(crate) fn record(
        &self,
        forge: &dyn Forge,
        code: &TaskCode,
        pull: &PullRequest,
    ) -> Result<Task> {
        let jobs = pull.state.is_open().then(|| forge.jobs(pull)).transpose()?;
        let head = pull.head.clone();
        let ci = jobs.map(|jobs| Ci { head, jobs });
        self.log.record(code, &Who::Lazy, |task| {
            let known = task.require_pull()?;
            let seen = (known.seen != *pull).then(|| PullEvent::Seen(pull.clone().into()));
            let ci = ci.clone().filter(|ci| known.ci.as_ref() != Some(ci));
            // The task may have got another pull request meanwhile.
            let events = seen.into_iter().chain(ci.map(PullEvent::Ci));
            let events = events.filter(|_| known.seen.number == pull.number);
            Ok(events.map(Event::PullRequest).collect())
        })
    }
}
