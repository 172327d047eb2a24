//! Creating, listing, syncing and ending tasks.

mod artifact;
mod choose;
mod close;
mod create;
mod find;
mod gc;
mod link;
mod link_commit;
mod list;
mod path;
mod protected;
mod recover;
mod reopen;
mod retarget;
mod revert;
mod sync;
mod to_read;

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::accept::WorktreeStatus;
use crate::base::{BranchName, RepoPath, Result, TaskCode};
use crate::config::Config;
use crate::ports::{Git, Host, Process, Pruner, Store, Worktrees};
use crate::services::{
    Access, Branches, Changes, CheckRecovery, Checkouts, Cleanup, Configs, Folding, Forecast,
    Lander, Locks, Merges, Objects, Settings, Syncer, TaskLog, Transfers, Turns, WorkFiles,
};
use crate::task::{Record, Task};

pub use choose::AllTasks;
pub use close::CloseOptions;
pub use create::NewTask;
pub use find::BranchChoices;
pub use gc::{GcOptions, Pruned};
pub use link::NewLink;
pub use revert::Revert;
pub use sync::OnConflict;

/// Creates, links, syncs and ends tasks. [`Project::tasks`](crate::Project::tasks) gives it.
pub struct Tasks {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) process: Arc<dyn Process>,
    pub(crate) pruner: Arc<dyn Pruner>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) consultations: Arc<crate::services::Consultations>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) folding: Arc<Folding>,
    pub(crate) forecast: Arc<Forecast>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) checkouts: Arc<Checkouts>,
    pub(crate) cleanup: Arc<Cleanup>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) transfers: Arc<Transfers>,
    pub(crate) syncer: Arc<Syncer>,
    pub(crate) check_recovery: Arc<CheckRecovery>,
    pub(crate) turns: Arc<Turns>,
    pub(crate) access: Arc<Access>,
}

#[doc(hidden)]
impl Tasks {
    /// A task's events, oldest first, without the text of deleted comments.
    pub fn history(&self, code: &TaskCode) -> Result<Vec<Record>> {
        let mut records = self.store.events(code)?;
        if let Some(task) = Task::fold(code.clone(), &records) {
            task.hide_deleted(&mut records);
        }
        Ok(records)
    }

    /// A task as it is now.
    pub fn task(&self, code: &TaskCode) -> Result<Task> {
        self.access.task(code)
    }

    /// The settings for a task with this target, or for a new one on the default branch.
    pub fn settings(&self, target: Option<&BranchName>) -> Result<Settings> {
        self.configs.settings(target)
    }

    /// The root of the checkout that the project was opened in.
    pub fn here(&self) -> Option<&Utf8Path> {
        self.configs.here()
    }

    /// Where a new `lazy.toml` belongs: the main checkout, or in a bare repository the current
    /// checkout.
    pub fn config_home(&self) -> Result<Option<Utf8PathBuf>> {
        self.configs.config_home()
    }

    /// Whether a new worktree gets the file at `path`: from the default branch, or as a copy.
    pub fn worktrees_get(&self, path: &RepoPath, config: &Config) -> Result<bool> {
        self.work_files.worktrees_get(path, config)
    }

    /// The task's checkout and its uncommitted work, if it is open and has one.
    pub fn worktree_status(&self, task: &Task) -> Result<Option<WorktreeStatus>> {
        self.checkouts.worktree_status(task)
    }
}
