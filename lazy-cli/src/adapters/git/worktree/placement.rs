//! Creating worktrees and scratch checkouts, outside the repository.

use std::fs::{self, File};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Digest, ObjectId, PortError, PortResult, Reopened, Scratch};
use lazy_core::{BranchName, RepoPath, TaskCode};

use super::{files, ownership, trash};
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::error::{FileContext, GIT_FAILED};
use crate::adapters::git::{Main, Repository, disk};

/// The reasons with which lazy locks its worktrees, and by which it recognises them.
const TASK_LOCK: &str = "a task of lazy";
const UNFINISHED_LOCK: &str = "a task of lazy, not yet checked out";
const SCRATCH_LOCK: &str = "a temporary checkout of lazy";

const SCRATCH_PREFIX: &str = "scratch-";

/// Linux's `PATH_MAX`, which is more than that of macOS.
const LONGEST_PATH: usize = 4096;

/// A scratch checkout. Its lease is a locked file, so others can tell when its owner has died.
pub struct ScratchCheckout {
    repository: Repository,
    root: Utf8PathBuf,
    lease_path: Utf8PathBuf,
    _lease: File,
}

impl Scratch for ScratchCheckout {
    fn path(&self) -> &Utf8Path {
        &self.root
    }

    fn copy_dependencies(
        &self,
        from: &Utf8Path,
        paths: &[RepoPath],
        stop: &dyn Fn() -> bool,
    ) -> PortResult<()> {
        super::dependencies::copy(from, &self.root, paths, stop)
    }

    fn include(&self, paths: &[RepoPath]) -> PortResult<()> {
        let checkout = self.repository.checkout_paths(&self.root)?;
        match checkout.check_out_sparse(paths)? {
            true => checkout.update_submodules(),
            false => Ok(()),
        }
    }
}

impl Drop for ScratchCheckout {
    fn drop(&mut self) {
        // If this fails the lease stays, and a later sweep tries again.
        // An isolated checkout is no worktree, and has only its folder.
        let discarded = self.repository.discard(&self.root);
        if discarded.is_ok() && files::delete_tree(self.root.as_std_path()).is_ok() {
            let _ = fs::remove_file(&self.lease_path);
        }
    }
}

impl CheckoutPaths<'_> {
    pub fn is_scratch(&self) -> bool {
        let name = self.root.file_name().unwrap_or_default();
        name.starts_with(SCRATCH_PREFIX) && self.is_locked_as(SCRATCH_LOCK)
    }

    /// Whether lazy created this worktree for a task.
    pub fn is_task(&self) -> bool {
        self.is_locked_as(TASK_LOCK)
    }

    /// Whether lazy is still creating this worktree, or was killed while doing so.
    pub fn is_unfinished(&self) -> bool {
        self.is_locked_as(UNFINISHED_LOCK)
    }

    fn is_locked_as(&self, reason: &str) -> bool {
        self.record("locked").as_deref() == Some(reason)
    }
}

impl Repository {
    pub(crate) fn add_worktree(
        &self,
        task: &TaskCode,
        branch: &BranchName,
        dir: Option<&Utf8Path>,
        reopened: Option<Reopened<'_>>,
    ) -> PortResult<Utf8PathBuf> {
        self.repair_worktrees()?;
        let parent = self.parent_dir(dir, "worktrees")?;
        let mut root = parent.join(task.as_str());
        // A repository and its copy may share `dir`.
        if ownership::record_of(&root).is_some_and(|record| record.exists())
            && self.find_checkout(&root)?.is_none()
        {
            root = parent.join(self.folder_name()).join(task.as_str());
        }
        // Git would fall back on a tag or a remote's branch of that name.
        if self.tip(branch)?.is_none() {
            let message = format!("The branch `{branch}` does not exist.");
            return Err(PortError::new(GIT_FAILED, message));
        }
        for checkout in self.checkouts()? {
            let was_here = checkout.root == root;
            let was_ours = checkout.root.ends_with(task.as_str()) && checkout.is_task();
            if (was_here || was_ours) && !checkout.has_files() {
                self.remove_worktree(task, &checkout.root)?;
            }
        }
        let has_files = fs::read_dir(&root).is_ok_and(|mut entries| entries.next().is_some());
        if has_files && self.find_checkout(&root)?.is_none() {
            let message = format!(
                "The worktree of task {task} would go in {root}, which holds other files, perhaps \
                 from an earlier clone. If you moved that clone, run `lazy list` in it. Otherwise \
                 move that folder elsewhere. Then try again."
            );
            return Err(PortError::new("bad-worktree-dir", message));
        }
        let in_trash = reopened
            .map(|_| self.trash_folders(task))
            .unwrap_or_default();
        self.check_out(&root, UNFINISHED_LOCK, branch.as_str(), |checkout| {
            if let Some(kept) = reopened.and_then(|reopened| reopened.kept) {
                checkout.restore(kept, |path| trash::holds(&in_trash, path.as_bytes()))?;
            }
            // Otherwise the submodules are about to come back from the trash.
            if !trash::holds(&in_trash, trash::MODULES.as_bytes()) {
                checkout.update_submodules()?;
            }
            checkout.mark_owner();
            let lock = checkout.git_dir.join("locked");
            files::write_whole(&lock, format!("{TASK_LOCK}\n").as_bytes()).context("write", lock)
        })?;
        Ok(root)
    }

    pub(crate) fn add_scratch(
        &self,
        commit: &ObjectId,
        dir: Option<&Utf8Path>,
    ) -> PortResult<ScratchCheckout> {
        let scratch = self.lease_scratch(dir)?;
        self.check_out(&scratch.root, SCRATCH_LOCK, commit.as_str(), |checkout| {
            checkout.update_submodules()
        })?;
        Ok(scratch)
    }

    /// Reserves the place of a scratch checkout.
    pub(super) fn lease_scratch(&self, dir: Option<&Utf8Path>) -> PortResult<ScratchCheckout> {
        self.sweep_scratch();
        let parent = self.parent_dir(dir, "scratch")?;
        let name = format!("{SCRATCH_PREFIX}{}", disk::random_name(&parent)?);
        let (root, lease_path) = (parent.join(&name), self.leases().join(&name));
        // A sweep skips an empty lease file, so it cannot remove this one before it is locked.
        let lease = disk::open_lock(&lease_path)?;
        let taken = (lease.lock()).and_then(|()| fs::write(&lease_path, root.as_str()));
        taken.context("write", &lease_path)?;
        Ok(ScratchCheckout {
            repository: self.clone(),
            root,
            lease_path,
            _lease: lease,
        })
    }

    /// Removes the scratch checkouts of processes that have died. A failure is retried by the next
    /// sweep.
    pub(crate) fn sweep_scratch(&self) {
        let orphan = |lease_path: Utf8PathBuf| {
            let root = Utf8PathBuf::from(fs::read_to_string(&lease_path).ok()?);
            (root.file_name() == lease_path.file_name()).then_some(())?;
            let lease = crate::adapters::host::open_to_lock(&lease_path).ok()?;
            lease.try_lock().ok()?;
            Some(ScratchCheckout {
                repository: self.clone(),
                root,
                lease_path,
                _lease: lease,
            })
        };
        for entry in disk::entries(self.leases()).unwrap_or_default() {
            drop(disk::utf8(entry.path()).ok().and_then(orphan));
        }
    }

    /// `path` from the root of the scratch checkout that it is in. The file itself may be a link.
    pub(super) fn path_in_scratch(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let folder = path
            .parent()
            .filter(|_| path.as_str().len() <= LONGEST_PATH)?;
        let real = disk::resolve(folder).ok()?.join(path.file_name()?);
        let is_leased = |root: &&Utf8Path| {
            let lease = self.leases().join(root.file_name().unwrap_or_default());
            fs::read_to_string(lease).is_ok_and(|leased| leased == root.as_str())
        };
        Some(
            real.strip_prefix(real.ancestors().find(is_leased)?)
                .ok()?
                .into(),
        )
    }

    pub(super) fn leases(&self) -> Utf8PathBuf {
        self.state_dir().join("scratch")
    }

    /// Registers a worktree, writes its files and calls `finish`. It is removed if any of that fails.
    fn check_out(
        &self,
        root: &Utf8Path,
        reason: &str,
        what: &str,
        finish: impl FnOnce(&CheckoutPaths<'_>) -> PortResult<()>,
    ) -> PortResult<()> {
        let main = self.primary_checkout()?;
        // Git copies the sparse patterns and the settings of the checkout that it is run for.
        let words = "worktree add --quiet --no-checkout --lock --reason";
        let call = self.git_in(&main.git_dir, words);
        // A relative path would no longer lead to the worktree once the repository has moved.
        let call = call.settings(&["worktree.useRelativePaths=false"]);
        let call = call.args([reason, "--", root.as_str(), what]);
        let (checkout, _lease) = self.with_registry(|| {
            call.run()?;
            let checkout = self.find_checkout(root)?.ok_or_else(|| {
                let message = format!("Git did not register the new worktree {root}. Try again.");
                PortError::new(GIT_FAILED, message)
            })?;
            let lease = checkout.try_lease();
            Ok((checkout, lease))
        })?;
        let fill = || {
            checkout.link_keys(&main)?;
            checkout.fill("HEAD")?;
            finish(&checkout)
        };
        fill().inspect_err(|_| drop(self.discard(root)))
    }

    /// Adds or removes a worktree's record, one at a time: git dies on one that is half written.
    pub(crate) fn with_registry<T>(&self, job: impl FnOnce() -> PortResult<T>) -> PortResult<T> {
        let path = self.state_dir().join("worktrees.lock");
        let lock = disk::open_lock(&path)?;
        lock.lock().context("lock", path)?;
        job()
    }

    /// Makes the directory for new checkouts: `dir`, or else `kind` in the data directory.
    fn parent_dir(&self, dir: Option<&Utf8Path>, kind: &str) -> PortResult<Utf8PathBuf> {
        let home = self.environment.get("HOME").map(Utf8PathBuf::from);
        let parent = disk::resolve(&match dir {
            None => self.data_dir()?.join(kind),
            Some(dir) => match (dir.strip_prefix("~"), home) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => self.main_dir()?.join(dir),
            },
        })?;
        if let (Some(dir), Main::At(main)) = (dir, &self.main)
            && parent.starts_with(main)
        {
            let message = format!(
                "`[worktrees] dir` is `{dir}`, which is inside the main checkout. Tools there would \
                 find that checkout's dependencies, and a broken branch could build. Choose a \
                 directory outside {main}, such as `../trees`."
            );
            return Err(PortError::new("bad-worktree-dir", message));
        }
        fs::create_dir_all(&parent).context("create", &parent)?;
        Ok(parent)
    }

    /// This repository's folder in the user's data directory.
    pub(crate) fn data_dir(&self) -> PortResult<Utf8PathBuf> {
        let absolute = |name| {
            let path = self.environment.get(name).map(Utf8PathBuf::from);
            path.filter(|path| path.is_absolute())
        };
        let in_home = || Some(absolute("HOME")?.join(".local/share"));
        let data = absolute("XDG_DATA_HOME").or_else(in_home).ok_or_else(|| {
            let message =
                "lazy cannot determine a directory for worktrees. Set `HOME` or `XDG_DATA_HOME`.";
            PortError::new("no-data-dir", message)
        })?;
        Ok(data.join("lazy").join(self.folder_name()))
    }

    /// A name that no other repository on this machine has.
    fn folder_name(&self) -> String {
        let mut names = self.common_dir.iter().rev();
        let name = names.find(|name| !matches!(*name, ".git" | ".bare" | "/"));
        let name = name.unwrap_or("repository").trim_end_matches(".git");
        let hash = Digest::of(self.common_dir.as_str().as_bytes()).to_string();
        format!("{name}-{}", &hash[..8])
    }
}
