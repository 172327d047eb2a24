//! Checkouts, and the files in them.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::{PortResult, Upstream};
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::diff::ObjectId;
use crate::task::{Kept, Operation, Stamp, Uncommitted};

/// The main checkout or a linked worktree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub path: Utf8PathBuf,
    /// `None` when it is detached. A bare repository has the branch that its `HEAD` names.
    pub branch: Option<BranchName>,
    /// `None` when it is bare, or its branch has no commit.
    pub head: Option<ObjectId>,
    /// The branches being rebased or bisected here, while git lists the checkout as detached.
    pub held: Vec<BranchName>,
    pub operation: Option<Operation>,
    pub main: bool,
    pub bare: bool,
    /// Whether lazy created this worktree for a task.
    pub by_lazy: bool,
    /// Whether the directory is gone, or is not fully created yet.
    pub missing: bool,
}

/// How a worktree was repaired after the repository was moved or copied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    /// The worktree now points to the repository's new location.
    Relinked(Utf8PathBuf),
    /// The worktree was moved or copied with the repository.
    Moved { from: Utf8PathBuf, to: Utf8PathBuf },
    /// The worktree belongs to the original of this copied repository, and is no longer registered
    /// here.
    Disowned(Utf8PathBuf),
}

/// The worktree of a task that is being reopened.
#[derive(Clone, Copy, Debug)]
pub struct Reopened<'a> {
    /// The uncommitted work that it starts with.
    pub kept: Option<&'a Kept>,
}

/// Which untracked files to find. `third_party` is the repositories and caches, such as
/// `node_modules`, that the search has to enter for a path.
pub trait FileSearch {
    /// Whether to take this file or folder, as a whole.
    fn wants(&self, path: &RepoPath, third_party: &[RepoPath]) -> bool;

    /// Whether to look inside a folder.
    fn enters(&self, dir: &RepoPath, third_party: &[RepoPath]) -> bool;
}

/// How hard to look for uncommitted work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanMode {
    /// Trusts the file times in the index, but ignores index flags that hide an edit and settings
    /// that hide untracked files.
    Quick,
    /// Hashes every file.
    Exact,
}

/// A checkout's files as a tree, uncommitted and untracked ones included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub tree: ObjectId,
    /// How `tree` differs from the checkout's `HEAD`, plus any staged content that is in neither.
    pub uncommitted: Uncommitted,
    /// The index as a tree, if it holds a version of a file that neither `HEAD` nor `tree` has.
    pub staged: Option<ObjectId>,
}

/// A checkout that is removed when this is dropped, or by a later command if lazy is killed.
pub trait Scratch: Send {
    fn path(&self) -> &Utf8Path;

    /// Writes those of `paths` that a sparse checkout has left out.
    fn include(&self, paths: &[RepoPath]) -> PortResult<()>;

    /// Copies those of the installed dependencies at `paths` that it lacks from another checkout.
    /// Their links to that checkout's code then lead to this one's. It gives up once `stop` is true.
    fn copy_dependencies(
        &self,
        from: &Utf8Path,
        paths: &[RepoPath],
        stop: &dyn Fn() -> bool,
    ) -> PortResult<()>;
}

/// The result of committing a checkout's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Committed {
    Commit(ObjectId),
    /// There was nothing to commit.
    Nothing,
    /// A merge is in progress, and these files still contain conflict markers.
    Unresolved(Vec<RepoPath>),
}

/// A file read from a checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileRead {
    Bytes(Vec<u8>),
    Missing,
    /// After resolving symbolic links, the path is outside the checkout.
    Outside,
    /// The path is a directory, a pipe or a device.
    NotAFile,
    /// The file has this many bytes, which is over the limit.
    TooLarge(u64),
}

/// The repository's checkouts. Nothing here runs a hook, and only the calls that say they change
/// a checkout take its `index.lock`.
pub trait Worktrees: super::GateCheckouts {
    /// Every checkout, the main one first. [`Scratch`] checkouts are left out.
    fn list(&self) -> PortResult<Vec<Checkout>>;

    /// The root of the checkout that the project was opened in.
    fn here(&self) -> Option<&Utf8Path>;

    /// Checks `branch` out in a new worktree, locked against `git worktree prune`, under `dir`
    /// (relative to the main checkout) or else the user's data directory. A `dir` inside the main
    /// checkout is an error. A registration whose directory is gone is replaced. The worktree gets
    /// the main checkout's sparse patterns, submodules and git-crypt keys. Until it is complete, it
    /// is listed as missing.
    fn add(
        &self,
        task: &TaskCode,
        branch: &BranchName,
        dir: Option<&Utf8Path>,
    ) -> PortResult<Utf8PathBuf>;

    /// Like [`Self::add`], for a worktree that [`Self::restore_trash`] is about to complete.
    fn add_reopened(
        &self,
        task: &TaskCode,
        branch: &BranchName,
        dir: Option<&Utf8Path>,
        reopened: Reopened<'_>,
    ) -> PortResult<Utf8PathBuf>;

    /// Repairs the worktrees after the repository was moved or copied, and removes those that a
    /// killed lazy left unfinished. Starts no process if nothing needs repair.
    fn repair(&self) -> PortResult<Vec<Repair>>;

    /// A detached checkout of `commit`, located and populated as by [`Self::add`].
    fn scratch(&self, commit: &ObjectId, dir: Option<&Utf8Path>) -> PortResult<Box<dyn Scratch>>;

    /// Like [`Self::scratch`], but a repository of its own that only borrows this one's objects, so
    /// that git there cannot change a branch here. It has no submodules, and has `paths` even if a
    /// sparse checkout leaves them out.
    fn isolated(
        &self,
        commit: &ObjectId,
        paths: &[RepoPath],
        dir: Option<&Utf8Path>,
    ) -> PortResult<Box<dyn Scratch>>;

    /// The absolute `path` from the root of the [`Scratch`] checkout that it is in, if it is in one.
    fn within_scratch(&self, path: &Utf8Path) -> Option<Utf8PathBuf>;

    /// Removes the [`Scratch`] checkouts of processes that have died.
    fn remove_abandoned_scratch(&self);

    /// The main checkout's files and folders that git does not track, ignored or not, and that
    /// `search` wants. A bare repository's main checkout is the worktree of its default branch.
    fn untracked_in_main(&self, search: &dyn FileSearch) -> PortResult<Vec<RepoPath>>;

    /// Those of `paths` that [`Self::copy_from_main`] would copy.
    fn copyable(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<Vec<RepoPath>>;

    /// Copies files and directories from the main checkout, each atomically. Skips any that is
    /// missing there or already exists in `into`, and never writes through a symbolic link.
    fn copy_from_main(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<()>;

    /// The stamps of those of `paths` that exist. Starts no process.
    fn stamps(
        &self,
        checkout: &Utf8Path,
        paths: &[RepoPath],
    ) -> PortResult<BTreeMap<RepoPath, Stamp>>;

    /// The uncommitted work that [`ScanMode::Quick`] finds. Writes nothing.
    fn uncommitted(&self, checkout: &Utf8Path) -> PortResult<Uncommitted>;

    /// Writes a checkout's files as a tree, leaving out the untracked ones at or below `except`.
    /// Files that a sparse checkout leaves out are kept in the tree. An untracked nested repository
    /// counts as uncommitted work, but is not part of the tree.
    fn snapshot(
        &self,
        checkout: &Utf8Path,
        scan: ScanMode,
        except: &[RepoPath],
    ) -> PortResult<Snapshot>;

    /// Commits the changes at or below `only` (all of them if it is empty) to the checkout's
    /// branch, but no untracked file at or below `except`. Concludes any merge in progress.
    fn commit(
        &self,
        checkout: &Utf8Path,
        message: &str,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Committed>;

    /// Merges `upstream` into a clean checkout, and leaves the merge uncommitted. Never overwrites
    /// an ignored file. Returns the files that conflict.
    fn begin_merge(
        &self,
        checkout: &Utf8Path,
        upstream: &Upstream,
        message: &str,
    ) -> PortResult<Vec<RepoPath>>;

    /// Undoes the merge in progress, and any edits to the files that it changed.
    fn abort_merge(&self, checkout: &Utf8Path) -> PortResult<()>;

    /// Removes a worktree whose uncommitted work has been saved. Its untracked files, ignored or
    /// not, and its nested repositories and submodules go to a trash folder, which is emptied after
    /// 14 days. Returns that folder if anything was moved there. `node_modules` and folders with a
    /// `CACHEDIR.TAG` are deleted, except for repositories inside them. Commits on a detached
    /// `HEAD` are saved as refs. Fails rather than lose the only copy of a submodule's commit, and
    /// never deletes a directory that is not a linked worktree.
    fn remove(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Option<Utf8PathBuf>>;

    /// The trash folders of the task's removed worktrees.
    fn trash(&self, task: &TaskCode) -> Vec<Utf8PathBuf>;

    /// Restores the files in the task's trash folders, without overwriting anything. Returns the
    /// folders that still hold files for that reason. After an interruption, another call does the
    /// rest.
    fn restore_trash(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Vec<Utf8PathBuf>>;

    /// Until this is called, the repositories in the task's trash are never deleted.
    fn release_trash(&self, task: &TaskCode) -> PortResult<()>;

    /// Reads `path`, absolute or relative to `checkout`, if it has at most `limit` bytes.
    fn read(&self, checkout: &Utf8Path, path: &Utf8Path, limit: u64) -> PortResult<FileRead>;

    /// Reads the main checkout's `lazy.toml`, following symbolic links. A broken link is an error.
    /// A bare repository has the file in its own directory.
    fn read_config(&self, limit: u64) -> PortResult<FileRead>;
}
