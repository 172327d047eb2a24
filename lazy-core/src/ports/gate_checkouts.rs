//! Making a task's own checkout hold what would land, for as long as the gates run.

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
    /// These files are written even in a sparse checkout, as are all that the main checkout has.
    /// They are executable only if they are committed as such.
    pub changed: &'a [RepoPath],
    /// Untracked files and folders to move out of it.
    pub set_aside: &'a [RepoPath],
    /// Kept in the journal, and handed back as [`Restored::memo`].
    pub memo: &'a str,
}

/// Which copy stays, where a path that was set aside has been written again. A path in neither list
/// gets its old copy back, and the new one goes to the trash.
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
    /// Files that were edited meanwhile, and that going back has replaced. Other edits stay.
    pub overwritten: Vec<RepoPath>,
    /// A commit under `refs/lazy/` with those edits, and with any commit that is not on the branch.
    pub saved: Option<ObjectId>,
    /// Where the untracked files went that were in the way.
    pub trash: Option<Utf8PathBuf>,
}

/// A prepared checkout. If it is dropped, [`GateCheckouts::restore_abandoned`] restores it.
pub trait PreparedCheckout: Send {
    /// Moves more untracked files and folders out of it.
    fn set_aside(&mut self, paths: &[RepoPath]) -> PortResult<()>;

    /// Undoes the preparation. Commits that were made on top of the merge go onto the branch.
    fn restore(self: Box<Self>, duplicates: &Duplicates) -> PortResult<Restored>;
}

/// Changes checkouts under a journal that survives `kill -9`. No hook runs.
pub trait GateCheckouts: Send + Sync {
    /// What git does not track, ignored or not, less all that is at or below `except`. A folder with
    /// nothing tracked or excepted in it is one path.
    fn untracked(&self, checkout: &Utf8Path, except: &[RepoPath]) -> PortResult<Vec<RepoPath>>;

    /// The first `limit` files and empty folders at or below `path`, in order.
    fn files_below(
        &self,
        checkout: &Utf8Path,
        path: &RepoPath,
        limit: usize,
    ) -> PortResult<Vec<(RepoPath, Stamp)>>;

    /// `None` if this checkout cannot be made to hold that. It is then as it was.
    fn prepare(&self, prepare: Prepare<'_>) -> PortResult<Option<Box<dyn PreparedCheckout>>>;

    /// Whether any checkout is prepared. It starts no process.
    fn has_prepared(&self) -> bool;

    /// Restores each prepared checkout whose process has died, and returns the failures. A checkout
    /// counts as prepared until `record` has returned. One call may run at a time.
    fn restore_abandoned(
        &self,
        record: &mut dyn FnMut(&Restored, &TaskCode),
    ) -> Vec<(TaskCode, PortError)>;
}
