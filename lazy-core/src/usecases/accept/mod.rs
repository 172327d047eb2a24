//! Checking and merging tasks.

mod acceptance;
mod check;
mod elsewhere;
mod evidence;
mod forge;
mod hooks;
mod merge;
mod options;
mod push;

use std::sync::Arc;

use crate::ports::{Git, Hooks, Store, Worktrees};
use crate::services::{
    Access, Branches, Changes, Checkouts, Cleanup, Configs, Evaluator, EvidenceRunner, GateRunner,
    GitHooks, Lander, Locks, Merges, PullRequests, Secrets, TaskLog, Transfers,
};

pub use acceptance::Acceptance;
pub(crate) use acceptance::{left_behind, stale_submodules_note};
pub use check::Checked;
pub(crate) use hooks::AcceptHooks;
pub(crate) use merge::Accept;
pub use options::AcceptOptions;
pub(crate) use push::Moved;

/// Checks and merges tasks. [`Project::accepts`](crate::Project::accepts) returns it.
pub struct Accepts {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) hooks: Arc<dyn Hooks>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) checkouts: Arc<Checkouts>,
    pub(crate) transfers: Arc<Transfers>,
    pub(crate) pull_requests: Arc<PullRequests>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) git_hooks: Arc<GitHooks>,
    pub(crate) cleanup: Arc<Cleanup>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) evaluator: Arc<Evaluator>,
    pub(crate) gate_runner: Arc<GateRunner>,
    pub(crate) access: Arc<Access>,
    pub(crate) evidence_runner: Arc<EvidenceRunner>,
}
