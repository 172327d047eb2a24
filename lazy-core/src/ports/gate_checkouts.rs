//! Temporarily changing a task's checkout to the tree that would land, while the gates run.

use camino::{Utf8Path, Utf8PathBuf};

use super::{PortError, PortResult};
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::diff::ObjectId;
use crate::task::Stamp;

/// How to change a checkout that is on `branch`, at `head`.
#[derive(Clone, Copy, Debug)]
pub struct Prepare<'a> {
    pub task: &'a TaskCode,
    pub checkout: &'a Utf8Path,
    pub branch: &'a BranchName,
    pub head: &'a ObjectId,
    /// A commit to check out, detached. The checkout must then be clean.
    pub merge: Option<&'a ObjectId>,
    /// These files are written even in a sparse checkout, as are all files of the main checkout.
    /// They are executable only if they are committed as executable.
    pub changed: &'a [RepoPath],
    /// Untracked files and folders to move out of the checkout.
    pub set_aside: &'a [RepoPath],
    /// Stored in the journal, and returned as [`Restored::memo`].
    pub memo: &'a str,
}

/// Which copy to keep when a path that was set aside has been created again. For a path in neither
/// list, the old copy is restored and the new one goes to the trash.
#[derive(Clone, Debug, Default)]
pub struct Duplicates {
    pub delete_old: Vec<RepoPath>,
    pub delete_new: Vec<RepoPath>,
}

/// A checkout that is back on its branch.
#[derive(Clone, Debug, Default)]
pub struct Restored {
    pub checkout: Utf8PathBuf,
    pub memo: String,
    /// Files that were edited during the check, and that restoring the checkout overwrote. Other
    /// edits are kept.
    pub overwritten: Vec<RepoPath>,
    /// A commit under `refs/lazy/` with those edits, and with any commit that is not on the branch.
    pub saved: Option<ObjectId>,
    /// The trash folder of any untracked files that were in the way.
    pub trash: Option<Utf8PathBuf>,
}

/// A prepared checkout. If it is dropped, [`GateCheckouts::restore_abandoned`] restores it.
pub trait PreparedCheckout: Send {
    /// Moves more untracked files and folders out of the checkout.
    fn set_aside(&mut self, paths: &[RepoPath]) -> PortResult<()>;

    /// Deletes some untracked files and folders, and moves others to the trash.
    fn discard(&mut self, delete: &[RepoPath], trash: &[RepoPath]) -> PortResult<()>;

    /// Undoes the preparation. Commits that were made on top of the merge go onto the branch.
    fn restore(self: Box<Self>, duplicates: &Duplicates) -> PortResult<Restored>;
}

/// Changes checkouts under a journal that survives `kill -9`. No hook runs.
pub trait GateCheckouts: Send + Sync {
    /// The untracked paths, ignored or not, except those at or below `except`. A folder that
    /// contains nothing tracked or excepted is listed as one path.
    fn untracked(&self, checkout: &Utf8Path, except: &[RepoPath]) -> PortResult<Vec<RepoPath>>;

    /// The first `limit` files and empty folders at or below `path`, in order.
    fn files_below(
        &self,
        checkout: &Utf8Path,
        path: &RepoPath,
        limit: usize,
    ) -> PortResult<Vec<(RepoPath, Stamp)>>;

    /// `None` if the checkout cannot be prepared as asked. The checkout is then unchanged.
    fn prepare(&self, prepare: Prepare<'_>) -> PortResult<Option<Box<dyn PreparedCheckout>>>;

    /// Whether any checkout is prepared. It starts no process.
    fn has_prepared(&self) -> bool;

    /// Restores each prepared checkout whose process has died, and returns the failures. A checkout
    /// counts as prepared until `record` has returned. Only one call may run at a time.
    fn restore_abandoned(
        &self,
        record: &mut dyn FnMut(&Restored, &TaskCode),
    ) -> Vec<(TaskCode, PortError)>;
}
