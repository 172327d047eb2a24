//! [`Project`], which builds the services and the use cases from the ports.

use std::sync::Arc;

use crate::base::{Result, TaskCode};
use crate::ports::{
    AgentRunner, Cache, Converters, Git, GitRemotes, Hooks, Host, Landing, People, Process, Pruner,
    QueueWorker, Store, Syntax, Worktrees,
};
use crate::report::Report;
use crate::services::Consultations;
use crate::services::PullRequests;
use crate::services::{
    Access, Branches, Changes, CheckRecovery, Checkouts, Cleanup, Commands, Committer, Configs,
    Coverage, Evaluator, EvidenceRunner, Folding, Forecast, GateRunner, GitHooks, Lander, Locks,
    Merges, Notifier, Objects, Secrets, SingleFlight, Syncer, TaskLog, Transfers, Turns,
    ValueCache, WorkFiles,
};
use crate::task::Actor;
use crate::usecases::Pulls;
use crate::usecases::{
    AcceptOptions, Acceptance, Accepts, Agents, Filing, Queue, Remotes, Reviews, Tasks, Team,
};
use crate::view::{TaskDetails, TaskSummary};

/// The adapters that a project works through.
#[derive(Clone)]
pub struct Ports {
    pub git: Arc<dyn Git>,
    pub git_remotes: Arc<dyn GitRemotes>,
    pub converters: Arc<dyn Converters>,
    pub forges: Arc<dyn crate::ports::Forges>,
    pub worktrees: Arc<dyn Worktrees>,
    pub landing: Arc<dyn Landing>,
    pub hooks: Arc<dyn Hooks>,
    pub store: Arc<dyn Store>,
    pub people: Arc<dyn People>,
    pub cache: Arc<dyn Cache>,
    pub process: Arc<dyn Process>,
    pub pruner: Arc<dyn Pruner>,
    pub agent_runner: Arc<dyn AgentRunner>,
    pub queue_worker: Arc<dyn QueueWorker>,
    pub syntax: Arc<dyn Syntax>,
    pub host: Arc<dyn Host>,
}

/// A repository and its tasks. `lazy_cli::open` creates one.
///
/// A project is cheap to clone, and safe to share between threads. Every method blocks, so call it
/// from async code through `spawn_blocking`.
///
/// ```
/// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
/// for task in project.list()? {
///     let details = project.show(&lazy_core::Actor::Owner, task.code())?;
///     println!("{} changes {} files", task.code(), details.files().len());
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Project {
    tasks: Arc<Tasks>,
    reviews: Arc<Reviews>,
    pulls: Arc<Pulls>,
    accepts: Arc<Accepts>,
    agents: Arc<Agents>,
    queue: Arc<Queue>,
    remotes: Arc<Remotes>,
    team: Arc<Team>,
}

/// Builds a service or a group of use cases from the variables that its fields are named after.
macro_rules! wire {
    ($name:ident: $($field:ident),*) => { Arc::new($name { $($field: $field.clone()),* }) };
}

impl Project {
    #[doc(hidden)]
    pub fn new(ports: Ports) -> Self {
        let Ports {
            git,
            git_remotes,
            converters,
            forges,
            worktrees,
            landing,
            hooks,
            store,
            people,
            cache,
            process,
            pruner,
            agent_runner,
            queue_worker,
            syntax,
            host,
        } = ports;
        let single_flight = Arc::<SingleFlight>::default();
        let locks = wire!(Locks: host);
        let log = wire!(TaskLog: store, host);
        let consultations = wire!(Consultations: worktrees, process, agent_runner, locks, log);
        let values = wire!(ValueCache: cache, single_flight);
        let objects = wire!(Objects: git, values);
        let commands = wire!(Commands: process);
        let branches = wire!(Branches: git, git_remotes, worktrees, store, locks, log);
        let configs = wire!(Configs: git, worktrees, store, log, objects, branches);
        let notifier = wire!(Notifier: worktrees, agent_runner, configs);
        let merges = wire!(Merges: git, landing, objects, branches, configs);
        let forecast = wire!(Forecast: git, store, objects, configs, merges);
        let changes = wire!(Changes: git, converters, store, log, objects, branches, merges);
        let folding = wire!(Folding: git, worktrees, syntax, objects, branches, configs);
        let work_files = wire!(WorkFiles: git, worktrees, cache, log, objects, branches);
        let secrets =
            wire!(Secrets: git, worktrees, agent_runner, log, objects, branches, work_files);
        let git_hooks = wire!(GitHooks: git, worktrees, hooks, agent_runner, log, commands, branches, configs, work_files);
        let checkouts = wire!(Checkouts: worktrees, store, host, log, objects, commands, branches, configs, merges, work_files, git_hooks);
        let cleanup = wire!(Cleanup: consultations, git, worktrees, agent_runner, log, objects, branches, configs, work_files);
        let committer = wire!(Committer: worktrees, branches, work_files, secrets, git_hooks);
        let lander = wire!(Lander: git, landing, host, locks, log);
        let transfers = wire!(Transfers: git, git_remotes, landing, hooks, objects, branches, configs, git_hooks, lander);
        let syncer = wire!(Syncer: git, worktrees, log, objects, branches, merges, git_hooks, checkouts, lander);
        let evaluator = wire!(Evaluator: git, worktrees, host, log, objects, configs, merges, changes, work_files, secrets, checkouts);
        let check_recovery = wire!(CheckRecovery: worktrees, process, agent_runner, locks, log);
        let coverage = wire!(Coverage: git, worktrees, objects);
        let gate_runner = wire!(GateRunner: coverage, git, worktrees, host, log, commands, branches, merges, work_files, git_hooks, check_recovery);
        let turns =
            wire!(Turns: consultations, notifier, store, agent_runner, locks, log, branches);
        let access = wire!(Access: consultations, git, store, people, host, locks, log, branches, lander, check_recovery, turns);
        let pull_requests = wire!(PullRequests: forges, git, store, host, log, branches, configs, changes, lander, transfers, access);
        let evidence_runner = wire!(EvidenceRunner: git, worktrees, store, host, locks, log, objects, commands, merges, changes, work_files, coverage, evaluator, check_recovery, gate_runner, access);
        let tasks = wire!(Tasks: consultations, pruner, transfers, objects, folding, forecast, git, worktrees, store, process, host, locks, log, branches, configs, merges, changes, work_files, checkouts, cleanup, lander, syncer, check_recovery, turns, access);
        let reviews = wire!(Reviews: worktrees, transfers, git_hooks, lander, folding, host, forecast, git, store, syntax, locks, log, objects, branches, changes, evaluator, turns, access, tasks);
        let accepts = wire!(Accepts: secrets, pull_requests, branches, checkouts, transfers, evidence_runner, git, worktrees, hooks, store, locks, log, configs, merges, changes, git_hooks, cleanup, lander, evaluator, gate_runner, access);
        let agents = wire!(Agents: consultations, worktrees, check_recovery, locks, branches, accepts, evidence_runner, git, store, agent_runner, host, log, objects, commands, configs, changes, work_files, secrets, checkouts, committer, lander, syncer, turns, access, reviews);
        let queue = wire!(Queue: notifier, git, store, host, queue_worker, locks, log, branches, configs, merges, changes, cleanup, lander, gate_runner, access, accepts, agents);
        let remotes = wire!(Remotes: pull_requests, worktrees, store, branches, configs, cleanup, lander, transfers, access, accepts);
        let pulls = wire!(Pulls: git, store, locks, log, branches, secrets, transfers, access, pull_requests, tasks, reviews, agents);
        let team = wire!(Team: people, host, locks, access);
        Self {
            tasks,
            reviews,
            pulls,
            accepts,
            agents,
            queue,
            remotes,
            team,
        }
    }

    /// The open tasks, sorted by who must act.
    pub fn list(&self) -> Result<Vec<TaskSummary>> {
        let rows = self.tasks.inbox(&Actor::Owner, false)?;
        Ok(rows.into_iter().map(TaskSummary).collect())
    }

    /// A task's report, its change, and what would block its accept, worded for `actor`.
    ///
    /// ```
    /// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
    /// let task = project.show(&lazy_core::Actor::Owner, &"fix-parser".parse()?)?;
    /// for section in task.sections() {
    ///     println!("{}: {}", section.kind().label(), section.body());
    /// }
    /// let may_land = task.verdict().passes();
    /// # Ok(()) }
    /// ```
    pub fn show(&self, actor: &Actor, task: &TaskCode) -> Result<TaskDetails> {
        self.reviews.show(actor, task)
    }

    /// Files `report` on `task`, for which `actor` must be [that task's agent](Actor::Agent).
    ///
    /// The report replaces the sections of an earlier call in the same turn. A refusal lists [every
    /// problem](crate::Error::problems) and stores nothing, unless the walkthrough exceeds a size
    /// limit: then the sections and the refusal are stored.
    ///
    /// ```
    /// use lazy_core::{Actor, Report, Section, SectionKind, TaskCode};
    ///
    /// # fn example(project: lazy_core::Project, task: TaskCode) -> lazy_core::Result<()> {
    /// let report = Report::new([Section::new(SectionKind::BehaviorChange, "Uploads are retried.")]);
    /// let filing = project.report(&Actor::Agent(task.clone()), &task, &report)?;
    /// # Ok(()) }
    /// ```
    pub fn report(&self, actor: &Actor, task: &TaskCode, report: &Report) -> Result<Filing> {
        self.agents.report(actor, task, report)
    }

    /// Merges `task` into its target if it passes every gate, then removes its worktree and branch.
    ///
    /// A refusal is an [`Acceptance`] too, and leaves branches, files and the task's status as they
    /// were. An error means that lazy could not evaluate or land the task at all.
    ///
    /// ```
    /// use lazy_core::{AcceptOptions, Actor, MergeStyle};
    ///
    /// # fn example(project: lazy_core::Project, reviewed: &str) -> lazy_core::Result<()> {
    /// let options = AcceptOptions::default().with_head(reviewed).with_style(MergeStyle::Squash);
    /// let acceptance = project.accept(&Actor::Owner, &"fix-parser".parse()?, &options)?;
    /// for blocker in acceptance.verdict().blockers() {
    ///     eprintln!("{}", blocker.message());
    /// }
    /// # Ok(()) }
    /// ```
    pub fn accept(
        &self,
        actor: &Actor,
        task: &TaskCode,
        options: &AcceptOptions,
    ) -> Result<Acceptance> {
        self.accepts.accept(actor, task, options)
    }

    /// Creating, linking, syncing and ending tasks.
    pub fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    /// Reading a change, marking it read, commenting and approving.
    pub fn reviews(&self) -> &Reviews {
        &self.reviews
    }

    /// Publishing tasks as pull requests, and making tasks of pull requests.
    pub fn pulls(&self) -> &Pulls {
        &self.pulls
    }

    /// Running the accept check by itself.
    pub fn accepts(&self) -> &Accepts {
        &self.accepts
    }

    /// Starting, waiting for and stopping agents.
    pub fn agents(&self) -> &Agents {
        &self.agents
    }

    /// Accepting tasks in the background, with one run of the check for many.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Fetching the targets, and finding the tasks that have landed elsewhere.
    pub fn remotes(&self) -> &Remotes {
        &self.remotes
    }

    #[doc(hidden)]
    pub fn team(&self) -> &Team {
        &self.team
    }
}

impl std::fmt::Debug for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Project").finish_non_exhaustive()
    }
}
