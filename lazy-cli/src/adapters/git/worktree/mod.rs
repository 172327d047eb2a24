//! The `Worktrees` port. Every operation except listing has its own module.

pub(super) mod commit;
mod conversion;
mod dependencies;
pub(super) mod files;
mod filling;
pub(super) mod gate_checkout;
mod git_crypt;
mod git_mounts;
pub(super) mod index;
mod isolated;
mod local_submodules;
mod main_checkout;
pub(super) mod ownership;
mod placement;
mod removal;
pub(super) mod snapshot;
mod stray_commits;
mod submodules;
pub(super) mod trash;
mod uncommitted;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{
    Checkout, Committed, FileRead, FileSearch, Git, ObjectId, PortResult, Reopened, Repair,
    ScanMode, Scratch, Snapshot, Stamp, Uncommitted, Upstream, Worktrees,
};
use lazy_core::{BranchName, RepoPath, TaskCode};

use super::Repository;

impl Worktrees for Repository {
    fn list(&self) -> PortResult<Vec<Checkout>> {
        let mut checkouts = self.checkouts()?;
        checkouts.retain(|checkout| !checkout.is_scratch());
        let heads = self.heads_of(&checkouts)?;
        let unread = heads.iter().filter(|head| head.commit.is_none());
        let unread: Vec<_> = unread.filter_map(|head| head.branch.as_ref()).collect();
        let tips = self.tips(&unread)?;
        let mut listed = Vec::new();
        for (checkout, head) in checkouts.into_iter().zip(heads) {
            let (bare, activity) = (checkout.is_bare(), checkout.activity()?);
            let tip = head.branch.as_ref().and_then(|branch| tips.get(branch));
            listed.push(Checkout {
                head: head.commit.or(tip.cloned()).filter(|_| !bare),
                branch: if bare {
                    checkout.branch()?
                } else {
                    head.branch
                },
                held: activity.held,
                operation: activity.operation,
                main: checkout.is_main(),
                bare,
                by_lazy: checkout.is_task(),
                missing: !bare && !checkout.has_files(),
                path: checkout.root,
            });
        }
        Ok(listed)
    }

    fn here(&self) -> Option<&Utf8Path> {
        self.here.as_deref()
    }

    fn add(
        &self,
        task: &TaskCode,
        branch: &BranchName,
        dir: Option<&Utf8Path>,
    ) -> PortResult<Utf8PathBuf> {
        self.add_worktree(task, branch, dir, None)
    }

    fn add_reopened(
        &self,
        task: &TaskCode,
        branch: &BranchName,
        dir: Option<&Utf8Path>,
        reopened: Reopened<'_>,
    ) -> PortResult<Utf8PathBuf> {
        self.add_worktree(task, branch, dir, Some(reopened))
    }

    fn repair(&self) -> PortResult<Vec<Repair>> {
        self.repair_worktrees()
    }

    fn scratch(&self, commit: &ObjectId, dir: Option<&Utf8Path>) -> PortResult<Box<dyn Scratch>> {
        Ok(Box::new(self.add_scratch(commit, dir)?))
    }

    fn isolated(
        &self,
        commit: &ObjectId,
        paths: &[RepoPath],
        dir: Option<&Utf8Path>,
    ) -> PortResult<Box<dyn Scratch>> {
        Ok(Box::new(self.add_isolated(commit, paths, dir)?))
    }

    fn within_scratch(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        self.path_in_scratch(path)
    }

    fn remove_abandoned_scratch(&self) {
        self.sweep_scratch();
    }

    fn untracked_in_main(&self, search: &dyn FileSearch) -> PortResult<Vec<RepoPath>> {
        self.find_untracked(search)
    }

    fn copyable(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<Vec<RepoPath>> {
        self.missing_copies(paths, into)
    }

    fn copy_from_main(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<()> {
        self.copy_missing(paths, into)
    }

    fn stamps(
        &self,
        checkout: &Utf8Path,
        paths: &[RepoPath],
    ) -> PortResult<BTreeMap<RepoPath, Stamp>> {
        files::stamps(checkout, paths)
    }

    fn uncommitted(&self, checkout: &Utf8Path) -> PortResult<Uncommitted> {
        Ok(self.checkout_paths(checkout)?.survey()?.uncommitted())
    }

    fn snapshot(
        &self,
        checkout: &Utf8Path,
        scan: ScanMode,
        except: &[RepoPath],
    ) -> PortResult<Snapshot> {
        self.checkout_paths(checkout)?.snapshot(scan, except)
    }

    fn commit(
        &self,
        checkout: &Utf8Path,
        message: &str,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Committed> {
        Ok(self
            .checkout_paths(checkout)?
            .commit(message, only, except)?)
    }

    fn begin_merge(
        &self,
        checkout: &Utf8Path,
        upstream: &Upstream,
        message: &str,
    ) -> PortResult<Vec<RepoPath>> {
        Ok(self
            .checkout_paths(checkout)?
            .begin_merge(upstream, message)?)
    }

    fn abort_merge(&self, checkout: &Utf8Path) -> PortResult<()> {
        Ok(self.checkout_paths(checkout)?.abort_merge()?)
    }

    fn remove(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Option<Utf8PathBuf>> {
        self.sweep_scratch();
        self.remove_worktree(task, checkout)
    }

    fn trash(&self, task: &TaskCode) -> Vec<Utf8PathBuf> {
        self.trash_folders(task)
    }

    fn restore_trash(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Vec<Utf8PathBuf>> {
        self.checkout_paths(checkout)?.put_back(task)
    }

    fn release_trash(&self, task: &TaskCode) -> PortResult<()> {
        self.unlist_trash(task)
    }

    fn read(&self, checkout: &Utf8Path, path: &Utf8Path, limit: u64) -> PortResult<FileRead> {
        files::read_inside(checkout, path, limit)
    }

    fn read_config(&self, limit: u64) -> PortResult<FileRead> {
        files::read_anywhere(&self.main_dir()?.join("lazy.toml"), limit)
    }
}
