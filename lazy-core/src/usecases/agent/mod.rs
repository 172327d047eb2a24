//! Running agents, and the calls that agents make.

mod alert;
mod check;
mod commit;
mod consult;
mod evidence;
mod free_agent;
mod justify;
mod options;
mod raise;
mod report;
mod running;
mod so_far;
mod start;
mod supervise;
mod supervise_consultation;

use std::sync::Arc;

use crate::accept::Secret;
use crate::base::{Result, TaskCode};
use crate::ports::{AgentRunner, Git, Host, Store, Worktrees};
use crate::services::{
    Access, Branches, Changes, CheckRecovery, Checkouts, Commands, Committer, Configs,
    Consultations, EvidenceRunner, Lander, Locks, Objects, Secrets, Syncer, TaskLog, Turns,
    WorkFiles,
};
use crate::usecases::{Accepts, Reviews};

pub use consult::{About, ReviewOptions};
pub use options::TurnOptions;
pub use report::Filing;
pub use running::{IdleTask, Log, Stopped};
pub use so_far::{ChangeSoFar, FileSoFar};
pub use start::Started;

/// Runs agents, and records what they report. [`Project::agents`](crate::Project::agents) returns
/// it.
pub struct Agents {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) consultations: Arc<Consultations>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) check_recovery: Arc<CheckRecovery>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) commands: Arc<Commands>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) checkouts: Arc<Checkouts>,
    pub(crate) committer: Arc<Committer>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) syncer: Arc<Syncer>,
    pub(crate) turns: Arc<Turns>,
    pub(crate) access: Arc<Access>,
    pub(crate) reviews: Arc<Reviews>,
    pub(crate) evidence_runner: Arc<EvidenceRunner>,
    pub(crate) accepts: Arc<Accepts>,
}

#[doc(hidden)]
impl Agents {
    /// The credentials that keep files of the task's checkout out of lazy's commits.
    pub fn secrets_left_out(&self, code: &TaskCode) -> Result<Vec<Secret>> {
        self.secrets.left_out(code)
    }
}
