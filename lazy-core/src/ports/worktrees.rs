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
    /// The branches that a rebase or a bisect holds here, while git lists it as detached.
    pub held: Vec<BranchName>,
    pub operation: Option<Operation>,
    pub main: bool,
    pub bare: bool,
    /// Whether lazy made it for a task.
    pub by_lazy: bool,
    /// Whether its directory is gone, or is not yet whole.
    pub missing: bool,
}

/// What was done about a worktree, after the repository was moved or copied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    /// It leads to the repository's new place.
    Relinked(Utf8PathBuf),
    /// It was moved or copied with the repository.
    Moved { from: Utf8PathBuf, to: Utf8PathBuf },
    /// It belongs to the repository that this one is a copy of, and is no longer on record here.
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
    /// Trusts the index's record of file times, but not its flags that hide an edit, nor a
    /// setting that hides untracked files.
    Quick,
    /// Hashes every file.
    Exact,
}

/// A checkout's files as a tree, uncommitted and untracked ones included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub tree: ObjectId,
    /// How `tree` differs from the checkout's `HEAD`, and what is staged and in neither.
    pub uncommitted: Uncommitted,
    /// The index as a tree, if it holds a version of a file that neither `HEAD` nor `tree` has.
    pub staged: Option<ObjectId>,
}

/// A checkout that is removed when this is dropped, or by a later command if lazy is killed.
pub trait Scratch: Send {
    fn path(&self) -> &Utf8Path;

    /// Writes those of `paths` that it leaves out because it is sparse.
    fn include(&self, paths: &[RepoPath]) -> PortResult<()>;
}

/// What a commit of a checkout's files came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Committed {
    Commit(ObjectId),
    /// There was nothing to commit.
    Nothing,
    /// A merge is in progress, and these files that it conflicted on still hold their markers.
    Unresolved(Vec<RepoPath>),
}

/// A file read from a checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileRead {
    Bytes(Vec<u8>),
    Missing,
    /// With its links resolved, it is not inside the checkout.
    Outside,
    /// It is a directory, a pipe or a device.
    NotAFile,
    /// It has this many bytes, which is past the limit.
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
    /// checkout is an error. A registration whose directory is gone is replaced. It has the
    /// main checkout's sparse patterns, submodules and git-crypt keys. Until it is whole, it is
    /// listed as missing.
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
    /// killed lazy left unfinished. It starts no process while all is in order.
    fn repair(&self) -> PortResult<Vec<Repair>>;

    /// A detached checkout of `commit`, placed and filled as [`Self::add`] does.
    fn scratch(&self, commit: &ObjectId, dir: Option<&Utf8Path>) -> PortResult<Box<dyn Scratch>>;

    /// The main checkout's files and folders that git does not track, ignored or not, and that
    /// `search` wants. A bare repository's main checkout is the worktree of its default branch.
    fn untracked_in_main(&self, search: &dyn FileSearch) -> PortResult<Vec<RepoPath>>;

    /// Those of `paths` that [`Self::copy_from_main`] would copy.
    fn copyable(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<Vec<RepoPath>>;

    /// Copies files and directories from the main checkout, each whole or not at all. One that is
    /// missing there, or is already in `into`, is passed over, and none is written through a link.
    fn copy_from_main(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<()>;

    /// The stamps of those of `paths` that are there. It starts no process.
    fn stamps(
        &self,
        checkout: &Utf8Path,
        paths: &[RepoPath],
    ) -> PortResult<BTreeMap<RepoPath, Stamp>>;

    /// The uncommitted work that [`ScanMode::Quick`] finds. It writes nothing.
    fn uncommitted(&self, checkout: &Utf8Path) -> PortResult<Uncommitted>;

    /// Writes a checkout's files as a tree, leaving out the untracked ones at or below `except`.
    /// Files that a sparse checkout leaves out are not deleted in it. An untracked nested
    /// repository is dirt, and no part of the tree.
    fn snapshot(
        &self,
        checkout: &Utf8Path,
        scan: ScanMode,
        except: &[RepoPath],
    ) -> PortResult<Snapshot>;

    /// Commits the changes at or below `only` (all of them if it is empty) to the checkout's
    /// branch, but no untracked file at or below `except`. It concludes a merge in progress.
    fn commit(
        &self,
        checkout: &Utf8Path,
        message: &str,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Committed>;

    /// Changes a clean checkout by merging `upstream` into it, and leaves the merge uncommitted.
    /// It never overwrites an ignored file. Returns the files that conflict.
    fn begin_merge(
        &self,
        checkout: &Utf8Path,
        upstream: &Upstream,
        message: &str,
    ) -> PortResult<Vec<RepoPath>>;

    /// Removes a worktree whose uncommitted work has been kept. Its untracked files, ignored or
    /// not, and its nested repositories and submodules go to a trash folder, which is returned if
    /// anything went there and is emptied after 14 days. `node_modules` and folders with a
    /// `CACHEDIR.TAG` are deleted, but for repositories in them. Refs keep its detached commits.
    /// It fails rather than lose the only copy of a submodule's
    /// commit, and never deletes a directory that is not a linked worktree.
    fn remove(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Option<Utf8PathBuf>>;

    /// The trash folders of the task's removed worktrees.
    fn trash(&self, task: &TaskCode) -> Vec<Utf8PathBuf>;

    /// Puts the files of those folders back, and overwrites nothing. Returns the folders that keep
    /// files for that reason. After an interruption, another call does the rest.
    fn restore_trash(&self, task: &TaskCode, checkout: &Utf8Path) -> PortResult<Vec<Utf8PathBuf>>;

    /// Until this is called, the repositories in the task's trash are never deleted.
    fn release_trash(&self, task: &TaskCode) -> PortResult<()>;

    /// Reads `path`, absolute or relative to `checkout`, if it has at most `limit` bytes.
    fn read(&self, checkout: &Utf8Path, path: &Utf8Path, limit: u64) -> PortResult<FileRead>;

    /// Reads the main checkout's `lazy.toml`, wherever a link leads. A broken link is an error.
    /// A bare repository has the file in its own directory.
    fn read_config(&self, limit: u64) -> PortResult<FileRead>;
}
