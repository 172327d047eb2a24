//! Distinguishing a task's work from the untracked files that lazy and the user's commands
//! generate.

mod copy;
mod origins;

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::Utf8Path;

use crate::accept::CONFIG_FILE;
use crate::base::{RepoPath, Result, TaskCode};
use crate::ports::{Cache, Git, ScanMode, Snapshot, Worktrees};
use crate::services::{Branches, Objects, TaskLog};
use crate::task::{Event, Task};

pub(crate) use origins::{Origins, Paths};

/// Distinguishes a task's work from the other files in its checkout.
pub(crate) struct WorkFiles {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) cache: Arc<dyn Cache>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
}

impl WorkFiles {
    /// The untracked files of a task's checkout that are not its work, and that lazy never commits.
    /// A generated file becomes work once anyone else writes to it. A `lazy.toml` is the user's if
    /// the checkout is the `main` one.
    pub(crate) fn not_work(
        &self,
        task: &Task,
        checkout: &Utf8Path,
        main: bool,
    ) -> Result<Vec<RepoPath>> {
        let made: Vec<RepoPath> = task.generated.keys().cloned().collect();
        let stamps = self.worktrees.stamps(checkout, &made)?;
        let untouched = made
            .into_iter()
            .filter(|path| stamps.get(path) == task.generated.get(path));
        let config = main.then(|| CONFIG_FILE.into());
        Ok((untouched.chain(task.copied.iter().cloned()).chain(config)).collect())
    }

    /// The files of a task's checkout as a tree, except those that are [not its
    /// work](Self::not_work).
    pub(crate) fn snapshot(
        &self,
        task: &Task,
        checkout: &Utf8Path,
        main: bool,
        scan: ScanMode,
    ) -> Result<Snapshot> {
        let not_work = self.not_work(task, checkout, main)?;
        Ok(self.worktrees.snapshot(checkout, scan, &not_work)?)
    }

    /// Stops treating the files at or below `paths` as generated.
    pub(crate) fn count_as_work(&self, code: &TaskCode, paths: &BTreeSet<RepoPath>) -> Result<()> {
        let recorded = self.log.load(code)?.generated;
        let mut generated = recorded.clone();
        generated.retain(|file, _| !paths.iter().any(|path| file.is_within(path)));
        if generated != recorded {
            self.log.note(code, Event::FilesGenerated(generated))?;
        }
        Ok(())
    }

    /// Calls `run`, which runs commands in `checkout`, and also returns the tracked files that were
    /// edited meanwhile. If the checkout is the `owner`'s, the files that appear there are recorded
    /// as not its work, even if `run` fails or is interrupted.
    pub(crate) fn track_generated<T>(
        &self,
        owner: Option<&Task>,
        checkout: &Utf8Path,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Vec<RepoPath>)> {
        let worktrees = &self.worktrees;
        let mut before = worktrees.uncommitted(checkout)?;
        if let Some(task) = owner {
            before.disregard(&self.not_work(task, checkout, false)?);
        }
        let ran = run();

        let work: BTreeSet<&RepoPath> = before.paths().collect();
        let mut after = worktrees.uncommitted(checkout)?;
        after.modified.retain(|path| !work.contains(path));
        after.untracked.retain(|path| !work.contains(path));
        if let Some(task) = owner {
            let generated = worktrees.stamps(checkout, &after.untracked)?;
            if generated != task.generated {
                self.log
                    .note(&task.code, Event::FilesGenerated(generated))?;
            }
        }
        Ok((ran?, after.modified))
    }
}
