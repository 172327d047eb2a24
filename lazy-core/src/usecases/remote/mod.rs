//! Following the remote branches that tasks land on.

mod pull;

use std::sync::Arc;

use super::{AcceptOptions, Accepts};
use crate::base::{Result, TaskCode, text};
use crate::ports::{Store, Worktrees};
use crate::services::{Access, Branches, Cleanup, Configs, Lander, PullRequests, Transfers};
use crate::task::{Actor, Commit};

/// Brings what has happened on the remotes. [`Project::remotes`](crate::Project::remotes) gives it.
///
/// ```
/// use lazy_core::{Actor, Watch};
///
/// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
/// let pulled = project.remotes().pull(&Actor::Owner, &Watch::default())?;
/// for task in pulled.accepted() {
///     println!("{task} has landed elsewhere");
/// }
/// # Ok(()) }
/// ```
pub struct Remotes {
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) cleanup: Arc<Cleanup>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) transfers: Arc<Transfers>,
    pub(crate) pull_requests: Arc<PullRequests>,
    pub(crate) access: Arc<Access>,
    pub(crate) accepts: Arc<Accepts>,
}

/// Commits of a local target that a push would publish along with a task.
#[derive(Clone, Debug)]
pub struct Unpushed {
    description: String,
    pub(super) commits: Vec<Commit>,
}

impl Unpushed {
    /// Names the branches and lists the commits, for the person who is asked.
    pub fn description(&self) -> &str {
        &self.description
    }
}

impl Remotes {
    /// The local commits that an accept of `task` would push with it, as last fetched. That accept
    /// is refused unless they are given to [`AcceptOptions::with_unpushed`].
    pub fn unpushed(
        &self,
        actor: &Actor,
        task: &TaskCode,
        options: &AcceptOptions,
    ) -> Result<Option<Unpushed>> {
        let task = self.access.task(task)?;
        let unpushed = self.accepts.unpushed(actor, &task, options)?;
        Ok(unpushed.map(|(upstream, commits)| Unpushed {
            description: format!(
                "`{}` has {} that `{upstream}` lacks:\n{}",
                task.target,
                text::count(commits.len(), "commit"),
                crate::wording::commit_list(&commits)
            ),
            commits,
        }))
    }
}
