//! Publishing tasks as pull requests, and making tasks of pull requests.

mod failed_jobs;
mod link;
mod options;
mod publish;

use std::sync::Arc;

use super::{Agents, Reviews, Tasks};
use crate::ports::{Git, Store};
use crate::services::{Access, Branches, Locks, PullRequests, Secrets, TaskLog, Transfers};

pub use options::{PublishOptions, Published};

/// Works with pull requests on GitHub, GitLab and Gitea. Only a person can do any of
/// it. [`Project::pulls`](crate::Project::pulls) gives it.
pub struct Pulls {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) transfers: Arc<Transfers>,
    pub(crate) access: Arc<Access>,
    pub(crate) pull_requests: Arc<PullRequests>,
    pub(crate) tasks: Arc<Tasks>,
    pub(crate) reviews: Arc<Reviews>,
    pub(crate) agents: Arc<Agents>,
}
