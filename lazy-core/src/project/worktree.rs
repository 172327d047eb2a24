//! A task's branch and checkout: finding them, and making them on first need.

use camino::{Utf8Path, Utf8PathBuf};

use super::{CreateError, Project, Watch};
use crate::accept::{OffBranch, WorktreeStatus};
use crate::base::{BranchName, Coded, Result, TaskCode};
use crate::check::Run;
use crate::config::Config;
use crate::diff::ObjectId;
use crate::ports::{Checkout, Reopened, ScanMode};
use crate::task::{Action, Actor, Branch, Event, Operation, Task};

/// The task's checkout is not fit for this.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorktreeError {
    #[error(
        "The setup command {} in {path}.\n\n{}\n\nThe worktree is kept. Mend the cause, and `lazy path {task}` runs the command again.",
        .run.outcome(), .run.transcript()
    )]
    Setup {
        task: TaskCode,
        path: Utf8PathBuf,
        run: Box<Run>,
    },
    #[error(
        "The branch of task {0} is checked out nowhere. `lazy path {0}` makes a worktree for it."
    )]
    None(TaskCode),
    #[error("The worktree of task {0} is {1}. {next}", next = match .1 {
        OffBranch::Operation(Operation::Check) => "Wait for it to end.",
        OffBranch::Operation(_) => "Resolve any conflicts there and commit, or abort it, first.",
        OffBranch::Detached | OffBranch::OnBranch(_) => "Bring it back onto the task's branch first.",
    })]
    OffBranch(TaskCode, OffBranch),
}

impl Coded for WorktreeError {
    fn code(&self) -> &'static str {
        match self {
            Self::Setup { .. } => "setup-failed",
            Self::None(_) => "no-worktree",
            Self::OffBranch(..) => "dirty-worktree",
        }
    }
}

impl Checkout {
    /// Where `task` is worked on: the worktree that lazy made, else wherever its branch is.
    pub(super) fn of<'a>(task: &Task, checkouts: &'a [Self]) -> Option<&'a Self> {
        let branch = task.branch_name()?;
        let usable = || {
            checkouts
                .iter()
                .filter(|checkout| !checkout.missing && !checkout.bare)
        };
        let made = usable().find(|checkout| task.worktree.as_ref() == Some(&checkout.path));
        made.or_else(|| usable().find(|checkout| checkout.holds(branch)))
    }

    /// Whether lazy made it for `task`, even if it was killed before it could record that.
    pub(super) fn is_made_for(&self, task: &Task) -> bool {
        task.worktree.as_ref() == Some(&self.path)
            || self.by_lazy && self.path.file_name() == Some(task.code.as_str())
    }

    /// The main checkout, which a bare repository lacks.
    pub(super) fn main(checkouts: &[Self]) -> Option<&Self> {
        checkouts
            .iter()
            .find(|checkout| checkout.main && !checkout.bare)
    }

    pub(super) fn holds(&self, branch: &BranchName) -> bool {
        self.branch
            .iter()
            .chain(&self.held)
            .any(|held| held == branch)
    }

    pub(super) fn off_branch(&self, task: &Task) -> Option<OffBranch> {
        match (self.operation, &self.branch) {
            (Some(operation), _) => Some(OffBranch::Operation(operation)),
            (None, None) => Some(OffBranch::Detached),
            (None, Some(branch)) => {
                (task.branch_name() != Some(branch)).then(|| OffBranch::OnBranch(branch.clone()))
            }
        }
    }
}

#[doc(hidden)]
impl Project {
    /// The task's checkout. The branch and a worktree are made if it has none.
    pub fn path(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Utf8PathBuf> {
        let task = self.task(code)?;
        let checkouts = self.ports.worktrees.list()?;
        let ready = |checkout: &&Checkout| match task.worktree.as_ref() == Some(&checkout.path) {
            true => task.set_up && task.restoring.is_none() || !task.status().is_open(),
            false => task.status().is_open() && !checkout.is_made_for(&task),
        };
        if let Some(checkout) = Checkout::of(&task, &checkouts).filter(ready) {
            return Ok(checkout.path.clone());
        }
        actor.may(Action::Work, Some(&task))?;
        let _lock = self.lock_task(code, watch)?;
        self.ensure_worktree(code, watch)
    }

    /// The caller holds the task's lock.
    pub(super) fn ensure_worktree(&self, code: &TaskCode, watch: &Watch) -> Result<Utf8PathBuf> {
        self.restore_worktree(code)?;
        let task = self.ensure_branch(code)?;
        let checkouts = self.ports.worktrees.list()?;
        let settings = self.settings_in(&checkouts, Some(&task.target))?;
        let is_new = Checkout::of(&task, &checkouts).is_none();
        let (task, path) = self.make_worktree(&task, &checkouts, &settings.config, None)?;
        // With a broken lazy.toml the worktree is still made, and is set up once that is mended.
        if task.worktree.as_ref() != Some(&path) || task.set_up || settings.problems.is_some() {
            return Ok(path);
        }
        let task = self.copy_for(task, &path, &settings.config)?;
        let task = self.after_checkout(task, &path, watch)?;
        let before_setup = match settings.config.setup() {
            Some(_) if is_new => self.loose_files(&path, &[])?,
            _ => Default::default(),
        };
        let set_up = || self.set_up(&path, &settings.config, watch);
        if settings.config.setup().is_some()
            && let (Some(run), _) = self.track_generated(Some(&task), &path, set_up)?
        {
            return Err(WorktreeError::Setup {
                task: task.code,
                path,
                run: run.into(),
            }
            .into());
        }
        if is_new {
            self.record_setup(&task, &path, &settings.config, before_setup)?;
        }
        self.note(code, Event::SetUp)?;
        Ok(path)
    }

    /// The task's checkout, which is made if there is none, and the task with that on record.
    pub(super) fn make_worktree(
        &self,
        task: &Task,
        checkouts: &[Checkout],
        config: &Config,
        reopened: Option<Reopened<'_>>,
    ) -> Result<(Task, Utf8PathBuf)> {
        let (code, worktrees) = (&task.code, &self.ports.worktrees);
        let path = match Checkout::of(task, checkouts) {
            Some(found) if task.worktree.is_none() && found.is_made_for(task) => found.path.clone(),
            Some(found)
                if found.is_made_for(task) && task.worktree.as_ref() != Some(&found.path) =>
            {
                let moved = Event::WorktreeMoved(Some(found.path.clone()));
                return Ok((self.note(code, moved)?, found.path.clone()));
            }
            Some(found) => return Ok((task.clone(), found.path.clone())),
            None => {
                let (branch, dir) = (task.require_branch()?, config.worktrees_dir());
                self.require_tip(branch)?;
                // If lazy is killed now, the new worktree must not pass for the old one, set up.
                if task.worktree.is_some() {
                    self.note(code, Event::WorktreeMoved(None))?;
                }
                match reopened {
                    Some(reopened) => worktrees.add_reopened(code, branch, dir, reopened)?,
                    None => worktrees.add(code, branch, dir)?,
                }
            }
        };
        Ok((self.note(code, Event::WorktreeMade(path.clone()))?, path))
    }

    /// Gives a task in the backlog its branch, and its parents theirs.
    pub(super) fn ensure_branch(&self, code: &TaskCode) -> Result<Task> {
        let _lock = self.ports.host.lock(&format!("branch-{code}"))?;
        let task = self.load(code)?;
        task.require_open()?;
        if task.branch.is_some() {
            return Ok(task);
        }
        if let Some(parent) = &task.parent {
            self.ensure_branch(parent)?;
        }
        let (git, name) = (&self.ports.git, self.new_branch_name(code)?);
        // The target may have been renamed just now, when the parent got its branch.
        let tip = self.require_tip(&self.load(code)?.target)?;
        let fork = match self.tip(&name)? {
            // One with no commits of its own was left by a command that was cut short here.
            Some(left) if git.is_ancestor(&left, &tip)? => left,
            Some(_) => return Err(CreateError::BranchTaken(name).into()),
            None => git.create_branch(&name, &tip).map(|()| tip)?,
        };
        git.keep(code, &[&fork])?;
        let branched = Event::Branched {
            branch: Branch { name, made: true },
            fork,
            taken_in: Vec::new(),
        };
        let task = self.note(code, branched)?;
        self.follow_branch(&task)?;
        Ok(task)
    }

    /// Runs `[worktrees] setup` in a new checkout. Returns its run if it failed.
    pub(super) fn set_up(
        &self,
        checkout: &Utf8Path,
        config: &Config,
        watch: &Watch,
    ) -> Result<Option<Run>> {
        let Some(command) = config.setup() else {
            return Ok(None);
        };
        let run = self.run(
            "setup",
            command,
            checkout,
            config.setup_timeout(),
            config.runner(),
            watch,
        )?;
        Ok(Some(run).filter(|run| !run.passed()))
    }

    /// The task's checkout and its uncommitted work, if it is open and has one.
    pub fn worktree_status(&self, task: &Task) -> Result<Option<WorktreeStatus>> {
        self.worktree_status_in(task, &self.ports.worktrees.list()?, ScanMode::Quick)
    }

    pub(super) fn worktree_status_in(
        &self,
        task: &Task,
        checkouts: &[Checkout],
        scan: ScanMode,
    ) -> Result<Option<WorktreeStatus>> {
        let Some(checkout) = Checkout::of(task, checkouts).filter(|_| task.status().is_open())
        else {
            return Ok(None);
        };
        // It was clean when the check began, and the check itself reports what changes meanwhile.
        if checkout.operation == Some(Operation::Check) {
            return Ok(Some(WorktreeStatus {
                path: checkout.path.clone(),
                main: checkout.main,
                uncommitted: Default::default(),
                off_branch: None,
            }));
        }
        let not_work = self.not_work(task, &checkout.path, true)?;
        let mut uncommitted = match scan {
            ScanMode::Quick => self.ports.worktrees.uncommitted(&checkout.path)?,
            ScanMode::Exact => {
                self.ports
                    .worktrees
                    .snapshot(&checkout.path, scan, &not_work)?
                    .uncommitted
            }
        };
        uncommitted.disregard(&not_work);
        Ok(Some(WorktreeStatus {
            path: checkout.path.clone(),
            main: checkout.main,
            uncommitted,
            off_branch: checkout.off_branch(task),
        }))
    }

    /// The task's files as they are now, uncommitted and untracked ones included, with the
    /// checkout that they are in. Without one on its branch, that is the tree of `head`.
    pub(super) fn present_tree(
        &self,
        task: &Task,
        head: &ObjectId,
    ) -> Result<(ObjectId, Option<Utf8PathBuf>)> {
        let checkouts = self.ports.worktrees.list()?;
        Ok(
            match Checkout::of(task, &checkouts)
                .filter(|checkout| checkout.branch.as_ref() == task.branch_name())
            {
                Some(checkout) => {
                    let snapshot =
                        self.snapshot(task, &checkout.path, checkout.main, ScanMode::Quick)?;
                    (snapshot.tree, Some(checkout.path.clone()))
                }
                None => (self.tree_of(head)?, None),
            },
        )
    }
}
