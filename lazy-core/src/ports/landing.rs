//! Moving a branch, and its checkout with it.

use camino::Utf8PathBuf;

use super::PortResult;
use crate::base::{BranchName, RepoPath};
use crate::diff::{Change, ObjectId};
use crate::task::Busy;

/// A branch to move from one commit to another.
#[derive(Clone, Copy, Debug)]
pub struct Advance<'a> {
    pub branch: &'a BranchName,
    pub old: &'a ObjectId,
    pub new: &'a ObjectId,
    /// Another branch, and the commit it must still be at.
    pub verify: Option<(&'a BranchName, &'a ObjectId)>,
    /// `false` if no hook is installed, which saves looking for `reference-transaction`.
    pub hooks: bool,
    pub reflog: &'a str,
    /// Kept in the journal, and handed back by [`Landing::recover`].
    pub receipt: &'a str,
}

/// What came of an [`Advance`]. Unless it is `Landed`, nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advanced {
    Landed {
        /// The checkout that was brought along.
        checkout: Option<Utf8PathBuf>,
        /// Submodules whose commit changed, and whose own checkouts there are now behind.
        stale_submodules: Vec<RepoPath>,
    },
    /// The branch is no longer at `old`.
    BranchMoved,
    /// The branch of `verify` has moved.
    VerifyFailed,
    Busy(Busy),
}

/// What became of a landing that was cut short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// There was none, or it had changed nothing and is forgotten.
    Nothing,
    /// The branch has moved, with its checkout. The receipt is still to be recorded.
    Landed(String),
    /// A person must act first. The message says exactly how, and the journal stays.
    Stuck(String),
}

/// Moves branches by compare-and-swap, with a journal that survives `kill -9`.
///
/// The caller holds the landing lock around `recover`, `advance` and `finish`.
pub trait Landing: Send + Sync {
    /// What would keep `branch`'s checkout from taking `change`, which starts at its tip.
    /// It takes no lock and writes nothing, so it may see another landing's files half way.
    fn obstacle(&self, branch: &BranchName, change: &Change) -> PortResult<Option<Busy>>;

    /// Moves the branch and brings its checkout along, keeping unrelated edits as they are. After
    /// `Landed`, and after an error that left files changed, the journal stays.
    fn advance(&self, advance: Advance<'_>) -> PortResult<Advanced>;

    /// Deletes the journal, once its receipt is recorded.
    fn finish(&self) -> PortResult<()>;

    /// Whether there is a journal. It starts no process.
    fn has_journal(&self) -> bool;

    /// Finishes or forgets the landing in the journal.
    fn recover(&self) -> PortResult<Recovery>;
}
