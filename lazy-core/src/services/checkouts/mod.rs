//! Finding a task's checkout, and creating it when first needed.

mod present;
mod repair;
mod restore;

use std::sync::Arc;

use camino::Utf8PathBuf;

use crate::accept::WorktreeStatus;
use crate::base::{Result, TaskCode};
use crate::config::Config;
use crate::ports::{Checkout, Host, Reopened, ScanMode, Store, Worktrees};
use crate::services::{
    Branches, Commands, Configs, GitHooks, Merges, Objects, TaskLog, Watch, WorkFiles,
    WorktreeError,
};
use crate::task::{Event, Operation, Task};

pub(crate) use present::Present;
pub(crate) use restore::where_kept;

/// Creates, inspects and restores the checkouts of tasks.
pub(crate) struct Checkouts {
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) commands: Arc<Commands>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) git_hooks: Arc<GitHooks>,
}

impl Checkouts {
    /// The caller holds the task's lock.
    pub(crate) fn ensure_worktree(&self, code: &TaskCode, watch: &Watch) -> Result<Utf8PathBuf> {
        self.restore_worktree(code)?;
        let task = self.branches.ensure_branch(code)?;
        let checkouts = self.worktrees.list()?;
        let settings = self.configs.settings_in(&checkouts, Some(&task.target))?;
        let is_new = Checkout::of(&task, &checkouts).is_none();
        let (task, path) = self.make_worktree(&task, &checkouts, &settings.config, None)?;
        // With an invalid lazy.toml the worktree is still created, and is set up once the file is
        // fixed.
        if task.worktree.as_ref() != Some(&path) || task.set_up || settings.problems.is_some() {
            return Ok(path);
        }
        // A stranger's code can be read here. It gets no copied file, hook or `setup` yet.
        if !self.log.foreign_code(&task)?.is_empty() {
            return Ok(path);
        }
        let task = self.work_files.copy_for(task, &path, &settings.config)?;
        let task = self.git_hooks.after_new_worktree(task, &path, watch)?;
        let before_setup = match settings.config.setup() {
            Some(_) if is_new => self.work_files.loose_files(&path, &[])?,
            _ => Default::default(),
        };
        let set_up = || self.commands.set_up(&path, &settings.config, watch);
        if settings.config.setup().is_some()
            && let (Some(run), _) = self
                .work_files
                .track_generated(Some(&task), &path, set_up)?
        {
            return Err(WorktreeError::Setup {
                task: task.code,
                path,
                run: run.into(),
            }
            .into());
        }
        if is_new {
            self.work_files
                .record_setup(&task, &path, &settings.config, before_setup)?;
        }
        self.log.note(code, Event::SetUp)?;
        Ok(path)
    }

    /// The task's checkout, created if necessary, and the task with that checkout recorded.
    fn make_worktree(
        &self,
        task: &Task,
        checkouts: &[Checkout],
        config: &Config,
        reopened: Option<Reopened<'_>>,
    ) -> Result<(Task, Utf8PathBuf)> {
        let (code, worktrees) = (&task.code, &self.worktrees);
        let path = match Checkout::of(task, checkouts) {
            Some(found) if task.worktree.is_none() && found.is_made_for(task) => found.path.clone(),
            Some(found)
                if found.is_made_for(task) && task.worktree.as_ref() != Some(&found.path) =>
            {
                let moved = Event::WorktreeMoved(Some(found.path.clone()));
                return Ok((self.log.note(code, moved)?, found.path.clone()));
            }
            Some(found) => return Ok((task.clone(), found.path.clone())),
            None => {
                let (branch, dir) = (task.require_branch()?, config.worktrees_dir());
                self.branches.require_tip(branch)?;
                // If lazy is killed now, the new worktree must not be mistaken for the old one,
                // which was set up.
                if task.worktree.is_some() {
                    self.log.note(code, Event::WorktreeMoved(None))?;
                }
                match reopened {
                    Some(reopened) => worktrees.add_reopened(code, branch, dir, reopened)?,
                    None => worktrees.add(code, branch, dir)?,
                }
            }
        };
        Ok((
            self.log.note(code, Event::WorktreeMade(path.clone()))?,
            path,
        ))
    }

    /// The task's checkout and its uncommitted work, if it is open and has one.
    pub(crate) fn worktree_status(&self, task: &Task) -> Result<Option<WorktreeStatus>> {
        self.worktree_status_in(task, &self.worktrees.list()?, ScanMode::Quick)
    }

    pub(crate) fn worktree_status_in(
        &self,
        task: &Task,
        checkouts: &[Checkout],
        scan: ScanMode,
    ) -> Result<Option<WorktreeStatus>> {
        let Some(checkout) = Checkout::of(task, checkouts).filter(|_| task.status().is_open())
        else {
            return Ok(None);
        };
        // The worktree was clean when the check began, and the check itself reports any later
        // change.
        if checkout.operation == Some(Operation::Check) {
            return Ok(Some(WorktreeStatus {
                path: checkout.path.clone(),
                main: checkout.main,
                uncommitted: Default::default(),
                off_branch: None,
            }));
        }
        let not_work = self.work_files.not_work(task, &checkout.path, true)?;
        let mut uncommitted = match scan {
            ScanMode::Quick => self.worktrees.uncommitted(&checkout.path)?,
            ScanMode::Exact => {
                self.worktrees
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
}
