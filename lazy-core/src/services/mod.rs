//! The steps that use cases share. A service holds only the ports and the services that it uses, and
//! `project.rs` builds each from those before it.

mod access;
mod branches;
mod changes;
mod check_recovery;
mod checkouts;
mod cleanup;
mod commands;
mod committer;
mod configs;
mod errors;
mod evaluator;
mod forecast;
mod gate_runner;
mod git_hooks;
mod lander;
mod locks;
mod merges;
mod objects;
mod secrets;
mod syncer;
mod task_log;
#[cfg(test)]
mod tests;
mod turns;
mod watch;
mod work_files;

pub(crate) use access::{Access, Request};
pub(crate) use branches::Branches;
pub(crate) use changes::{Changes, NotShown, require_same_files};
pub use changes::{LineRange, ReadMarks};
pub(crate) use check_recovery::{CheckRecovery, Memo};
pub(crate) use checkouts::{Checkouts, Present, where_kept};
pub(crate) use cleanup::Cleanup;
pub(crate) use commands::Commands;
pub use committer::CommitError;
pub(crate) use committer::Committer;
pub(crate) use configs::Configs;
pub use configs::Settings;
pub use errors::{CreateError, RaiseError, TaskError, WorktreeError};
pub(crate) use evaluator::{Evaluation, Evaluator, GateOptions};
pub(crate) use forecast::Forecast;
pub(crate) use gate_runner::{Candidate, GateRun, GateRunner, Gates};
pub use git_hooks::CommitRefused;
pub(crate) use git_hooks::{GitHooks, HookedMerge, PendingMerge};
pub(crate) use lander::{BranchMove, Lander, LandingLock, TaskEvents};
pub(crate) use locks::{LockKey, Locks};
pub(crate) use merges::{MergePreview, Merges, Merging};
pub(crate) use objects::{Objects, SingleFlight, ValueCache};
pub(crate) use secrets::Secrets;
pub(crate) use syncer::Syncer;
pub use syncer::{Synced, Syncing};
pub(crate) use task_log::{TaskLog, handed_up};
pub(crate) use turns::Turns;
pub use watch::{Progress, Watch};
pub(crate) use work_files::{Origins, Paths, WorkFiles};
