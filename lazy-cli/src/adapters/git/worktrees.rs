//! The `Worktrees` port. Each job but the listing has a module of its own.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::base::{BranchName, RepoPath, TaskCode};
use lazy_core::internal::diff::ObjectId;
use lazy_core::internal::ports::{
    Checkout, Committed, FileRead, FileSearch, Git, PortResult, Reopened, Repair, Scratch,
    Scrutiny, Snapshot, Upstream, Worktrees,
};
use lazy_core::internal::task::{Dirt, Stamp};

use super::{Repository, files};

impl Worktrees for Repository {
    fn list(&self) -> PortResult<Vec<Checkout>> {
        let mut sites = self.sites()?;
        sites.retain(|site| !site.is_scratch());
        let heads = self.heads_of(&sites)?;
        let unread = heads.iter().filter(|head| head.commit.is_none());
        let unread: Vec<_> = unread.filter_map(|head| head.branch.as_ref()).collect();
        let tips = self.tips(&unread)?;
        let mut checkouts = Vec::new();
        for (site, head) in sites.into_iter().zip(heads) {
            let (bare, activity) = (site.is_bare(), site.activity()?);
            let tip = head.branch.as_ref().and_then(|branch| tips.get(branch));
            checkouts.push(Checkout {
                head: head.commit.or(tip.cloned()).filter(|_| !bare),
                branch: if bare { site.branch()? } else { head.branch },
                held: activity.held,
                operation: activity.operation,
                main: site.is_main(),
                bare,
                by_lazy: site.is_task(),
                missing: !bare && !site.has_files(),
                path: site.root,
            });
        }
        Ok(checkouts)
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

    fn dirt(&self, checkout: &Utf8Path) -> PortResult<Dirt> {
        Ok(self.site(checkout)?.survey()?.dirt())
    }

    fn snapshot(
        &self,
        checkout: &Utf8Path,
        scrutiny: Scrutiny,
        except: &[RepoPath],
    ) -> PortResult<Snapshot> {
        self.site(checkout)?.snapshot(scrutiny, except)
    }

    fn commit(
        &self,
        checkout: &Utf8Path,
        message: &str,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Committed> {
        Ok(self.site(checkout)?.commit(message, only, except)?)
    }

    fn begin_merge(
        &self,
        checkout: &Utf8Path,
        upstream: &Upstream,
        message: &str,
    ) -> PortResult<Vec<RepoPath>> {
        Ok(self.site(checkout)?.begin_merge(upstream, message)?)
    }

    fn remove(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Option<Utf8PathBuf>> {
        self.sweep_scratch();
        self.remove_worktree(task, checkout)
    }

    fn trash(&self, task: &TaskCode) -> Vec<Utf8PathBuf> {
        self.trash_folders(task)
    }

    fn restore_trash(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Vec<Utf8PathBuf>> {
        self.site(checkout)?.put_back(task)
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
