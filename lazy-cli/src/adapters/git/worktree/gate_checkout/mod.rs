//! The `GateCheckouts` port. A journal in `lazy/checks/TASK/` records each change before it is
//! made, so that any later command can undo it.

mod aside;
mod merge;
mod modes;
mod times;
mod untracked;

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{
    Duplicates, GateCheckouts, ObjectId, PortError, PortResult, Prepare, PreparedCheckout,
    Restored, Stamp,
};
use lazy_core::{BranchName, RepoPath, TaskCode};
use serde::{Deserialize, Serialize};

use super::files;
use super::trash::Trash;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::command::wait_until;
use crate::adapters::git::error::{FileContext, Halt, if_present};
use crate::adapters::git::landing::journal::Guard;
use crate::adapters::git::{Repository, disk};

/// A file in a checkout's git directory while it holds a merge. It names the branch to go back to.
pub const MARKER: &str = "LAZY_CHECK";

/// How long to wait for the git of a killed check, which may have a large checkout to finish.
const GIT_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Journal {
    checkout: Utf8PathBuf,
    branch: BranchName,
    head: ObjectId,
    merge: Option<ObjectId>,
    /// Whether files were written that the checkout's sparse patterns leave out.
    widened: bool,
    /// The files that lose their executable bits.
    executable: Vec<modes::Permitted>,
    /// Where files are set aside, if the journal is on another file system than the checkout.
    aside_dir: Option<Utf8PathBuf>,
    /// The paths that were set aside together, oldest first.
    aside: Vec<Vec<RepoPath>>,
    memo: String,
}

struct Prepared {
    repository: Repository,
    task: TaskCode,
    dir: Utf8PathBuf,
    journal: Journal,
    /// Locked by this process alone, so that others can tell when it has died.
    _lease: Guard,
    /// Also held by each git that it starts, so it is free only once all have ended.
    guard: Guard,
    /// The trash folder of the files that were discarded.
    discarded: Option<Utf8PathBuf>,
}

impl GateCheckouts for Repository {
    fn untracked(&self, checkout: &Utf8Path, except: &[RepoPath]) -> PortResult<Vec<RepoPath>> {
        self.checkout_paths(checkout)?.untracked_paths(except)
    }

    fn files_below(
        &self,
        checkout: &Utf8Path,
        path: &RepoPath,
        limit: usize,
    ) -> PortResult<Vec<(RepoPath, Stamp)>> {
        untracked::files_below(checkout, path, limit)
    }

    fn prepare(&self, prepare: Prepare<'_>) -> PortResult<Option<Box<dyn PreparedCheckout>>> {
        let found = self.checkout_paths(prepare.checkout)?;
        // A dotfiles repository in the home directory ignores all of the user's other files.
        let home = self.environment.get("HOME").map(Utf8PathBuf::from);
        let home = home.map(|home| disk::resolve(&home)).transpose()?;
        if home.is_some_and(|home| home.starts_with(&found.root)) {
            return Ok(None);
        }
        let dir = self.checks_dir().join(prepare.task.as_str());
        let lease_path = self.lease_path(prepare.task);
        let lease = disk::open_lock(&lease_path)?;
        lease.lock().context("lock", lease_path)?;
        fs::create_dir_all(self.checks_dir()).context("create", self.checks_dir())?;
        fs::create_dir(&dir).context("create", &dir)?;
        let mut prepared = Prepared {
            repository: self.clone(),
            task: prepare.task.clone(),
            journal: Journal {
                checkout: found.root.clone(),
                branch: prepare.branch.clone(),
                head: prepare.head.clone(),
                merge: prepare.merge.cloned(),
                widened: false,
                executable: Vec::new(),
                aside_dir: aside::other_dir(&found.root, &dir)?,
                aside: Vec::new(),
                memo: prepare.memo.into(),
            },
            _lease: Guard(lease),
            guard: take_guard(&dir)?,
            discarded: None,
            dir,
        };
        match prepared.begin(prepare) {
            Ok(()) => Ok(Some(Box::new(prepared))),
            // If git itself is broken, the fresh checkout will report the same error.
            Err(_) => prepared
                .finish(&Duplicates::default(), |_| {})
                .map(|_| None),
        }
    }

    fn has_prepared(&self) -> bool {
        fs::read_dir(self.checks_dir()).is_ok_and(|mut entries| entries.next().is_some())
    }

    fn restore_abandoned(
        &self,
        record: &mut dyn FnMut(&Restored, &TaskCode),
    ) -> Vec<(TaskCode, PortError)> {
        let mut restore = |task: &TaskCode| match self.abandoned(task)? {
            Some(found) => found
                .finish(&Duplicates::default(), |restored| record(restored, task))
                .map(drop),
            None => Ok(()),
        };
        let entries = disk::entries(self.checks_dir()).unwrap_or_default();
        let tasks = entries
            .iter()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        tasks
            .filter_map(|task| restore(&task).err().map(|error| (task, error)))
            .collect()
    }
}

impl Repository {
    fn checks_dir(&self) -> Utf8PathBuf {
        self.state_dir().join("checks")
    }

    /// Outside the journal's folder, so that the lease outlasts that folder's removal.
    fn lease_path(&self, task: &TaskCode) -> Utf8PathBuf {
        self.state_dir().join(format!("check-leases/{task}"))
    }

    fn abandoned(&self, task: &TaskCode) -> PortResult<Option<Prepared>> {
        let lease = disk::open_lock(&self.lease_path(task))?;
        if lease.try_lock().is_err() {
            return Ok(None);
        }
        let dir = self.checks_dir().join(task.as_str());
        let path = dir.join("journal.json");
        let Some(bytes) = if_present(fs::read(&path)).context("read", &path)? else {
            files::delete_tree(dir.as_std_path()).context("delete", &dir)?;
            return Ok(None);
        };
        let mut journal: Journal = serde_json::from_slice(&bytes).map_err(|error| {
            let message = format!(
                "The record of an interrupted check of task {task} is damaged ({error}). Put the \
                 task's worktree back on its branch, delete {MARKER} in its git directory, take \
                 what you need from {dir}, and delete that folder."
            );
            PortError::new("check-interrupted", message)
        })?;
        // In a copy of the repository, the files beside the checkout belong to the original.
        if journal.checkout.exists() && self.find_checkout(&journal.checkout)?.is_none() {
            journal.aside_dir = None;
        }
        Ok(Some(Prepared {
            repository: self.clone(),
            task: task.clone(),
            journal,
            _lease: Guard(lease),
            guard: take_guard(&dir)?,
            discarded: None,
            dir,
        }))
    }
}

fn take_guard(dir: &Utf8Path) -> PortResult<Guard> {
    let file = disk::open_lock(&dir.join("git.log"))?;
    // After that long, the lock must be held by a daemon that a filter started.
    wait_until(GIT_PATIENCE, || file.try_lock().is_ok());
    Ok(Guard(file))
}

impl Prepared {
    fn checkout_paths(&self) -> PortResult<Option<CheckoutPaths<'_>>> {
        let found = self.repository.find_checkout(&self.journal.checkout)?;
        let guard = Some(&self.guard.0);
        Ok(found.map(|checkout| CheckoutPaths { guard, ..checkout }))
    }

    fn present_checkout(&self) -> PortResult<CheckoutPaths<'_>> {
        let checkout = self.repository.checkout_paths(&self.journal.checkout)?;
        let guard = Some(&self.guard.0);
        Ok(CheckoutPaths { guard, ..checkout })
    }

    fn write_journal(&self) -> PortResult<()> {
        let (path, draft) = (self.dir.join("journal.json"), self.dir.join("draft"));
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(&self.journal)?)?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            File::open(&self.dir)?.sync_all()
        };
        write().context("write", &path)
    }

    fn begin(&mut self, prepare: Prepare<'_>) -> Result<(), Halt> {
        self.set_aside(prepare.set_aside)?;
        if let Some(merge) = prepare.merge {
            (self.present_checkout()?).enter_merge(prepare.branch, prepare.head, merge)?;
        }
        let missing = self.present_checkout()?.missing_files(prepare.changed)?;
        if !missing.is_empty() {
            self.journal.widened = true;
            self.write_journal()?;
            self.present_checkout()?.write_missing(&missing)?;
        }
        self.journal.executable = self
            .present_checkout()?
            .executable_only_here(prepare.changed)?;
        if !self.journal.executable.is_empty() {
            self.write_journal()?;
            self.present_checkout()?
                .set_executable(&self.journal.executable, false)?;
        }
        // A merge that was made by hand does not update the submodules.
        let checkout = self.present_checkout()?;
        if checkout.is_task() {
            checkout.update_submodules()?;
        }
        Ok(())
    }

    /// Every step may be run again, so a failure leaves the journal for the next command. `record`
    /// is called just before the journal is deleted.
    fn finish(
        self,
        duplicates: &Duplicates,
        record: impl FnOnce(&Restored),
    ) -> PortResult<Restored> {
        let finish = || -> Result<Restored, Halt> {
            let restored = self.undo(duplicates)?;
            record(&restored);
            for dir in self.journal.aside_dir.iter().chain([&self.dir]) {
                files::delete_tree(dir.as_std_path()).context("delete", dir)?;
            }
            Ok(restored)
        };
        finish().map_err(|halt| {
            let message = format!(
                "The worktree of task {} could not be restored after its check. Fix the cause, and \
                 the next lazy command tries again.\n{}",
                self.task,
                PortError::from(halt)
            );
            PortError::new("check-interrupted", message)
        })
    }

    fn undo(&self, duplicates: &Duplicates) -> Result<Restored, Halt> {
        let journal = &self.journal;
        let mut trash = Trash::new(&self.repository, &self.task);
        let mut restored = Restored {
            checkout: journal.checkout.clone(),
            memo: journal.memo.clone(),
            ..Restored::default()
        };
        let found = self.checkout_paths()?;
        let present = found.as_ref().filter(|found| found.has_files());
        if let Some(found) = present {
            found.set_executable(&journal.executable, true)?;
            if let Some(merge) = &journal.merge {
                (restored.overwritten, restored.saved) =
                    found.leave_merge(&self.task, journal, merge, &mut trash)?;
            }
            if journal.widened {
                found.apply_sparse_patterns()?;
            }
        }
        self.put_back(present.is_some(), duplicates, &mut trash)?;
        restored.trash = trash.into_folder().or_else(|| self.discarded.clone());
        if let Some(marker) = found.map(|found| found.git_dir.join(MARKER)) {
            if_present(fs::remove_file(&marker)).context("delete", marker)?;
        }
        Ok(restored)
    }
}

impl PreparedCheckout for Prepared {
    fn set_aside(&mut self, paths: &[RepoPath]) -> PortResult<()> {
        self.journal.aside.push(paths.into());
        self.write_journal()?;
        self.move_out(self.journal.aside.len() - 1)
    }

    fn discard(&mut self, delete: &[RepoPath], trash: &[RepoPath]) -> PortResult<()> {
        let file = |path: &RepoPath| disk::join(&self.journal.checkout, path.as_bytes());
        for file in delete.iter().map(file) {
            files::delete_tree(&file).context("delete", &file)?;
        }
        let mut folder = Trash::new(&self.repository, &self.task);
        for path in trash {
            folder.take(&file(path), path.as_bytes())?;
        }
        self.discarded = folder.into_folder();
        Ok(())
    }

    fn restore(self: Box<Self>, duplicates: &Duplicates) -> PortResult<Restored> {
        self.finish(duplicates, |_| {})
    }
}
