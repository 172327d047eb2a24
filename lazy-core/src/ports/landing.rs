//! Moving a branch, and updating its checkout.

use camino::Utf8PathBuf;

use super::PortResult;
use crate::base::{BranchName, RepoPath};
use crate::diff::{Change, Digest, ObjectId};
use crate::task::Busy;

/// A branch to move from one commit to another.
#[derive(Clone, Copy, Debug)]
pub struct Advance<'a> {
    pub branch: &'a BranchName,
    pub old: &'a ObjectId,
    pub new: &'a ObjectId,
    /// Other branches, each with the commit that it must still be at.
    pub verify: &'a [(&'a BranchName, &'a ObjectId)],
    /// `false` if no hook is installed, which saves looking for `reference-transaction`.
    pub hooks: bool,
    pub reflog: &'a str,
    /// Stored in the journal, and returned by [`Landing::recover`].
    pub receipt: &'a str,
}

/// The result of an [`Advance`]. Unless it is `Landed`, nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advanced {
    Landed {
        /// The checkout that was updated along with the branch.
        checkout: Option<Utf8PathBuf>,
        /// Submodules whose commit changed, and whose own checkouts were not updated.
        stale_submodules: Vec<RepoPath>,
    },
    /// The branch is no longer at `old`.
    BranchMoved,
    /// A branch of `verify` has moved.
    VerifyFailed,
    Busy(Busy),
}

impl Advanced {
    /// Why `branch` did not move, and what to do then. `None` if it did.
    pub(crate) fn refusal(&self, branch: &BranchName) -> Option<(String, &'static str)> {
        match self {
            Self::Landed { .. } => None,
            Self::Busy(busy) => Some(busy.explain(branch)),
            Self::BranchMoved | Self::VerifyFailed => {
                Some((format!("`{branch}` has just moved."), "Try again."))
            }
        }
    }
}

/// The result of recovering an interrupted landing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// No landing was interrupted, or it had changed nothing and was discarded.
    Nothing,
    /// The branch and its checkout were updated. The caller still has to record the receipt.
    Landed(String),
    /// A person must act first. The message says exactly how, and the journal is kept.
    Stuck(String),
}

/// Moves branches by compare-and-swap, with a journal that survives `kill -9`.
///
/// The caller holds the landing lock around `recover`, `advance` and `finish`.
pub trait Landing: Send + Sync {
    /// What would prevent applying `change`, which starts at the tip of `branch`, to that branch's
    /// checkout. Takes no lock and writes nothing, so it may see the half-written files of another
    /// landing. No other change may have the same `key`.
    fn obstacle(
        &self,
        branch: &BranchName,
        change: &Change,
        key: &Digest,
    ) -> PortResult<Option<Busy>>;

    /// Why git would not merge `head`, under `merge.verifySignatures`. `advance` checks this too.
    fn untrusted(&self, head: &ObjectId) -> PortResult<Option<Busy>>;

    /// Moves the branch and updates its checkout, keeping unrelated edits. The journal is kept
    /// after `Landed`, and after an error that left files changed.
    fn advance(&self, advance: Advance<'_>) -> PortResult<Advanced>;

    /// Deletes the journal, once its receipt is recorded.
    fn finish(&self) -> PortResult<()>;

    /// Whether there is a journal. Starts no process.
    fn has_journal(&self) -> bool;

    /// Completes or discards the landing in the journal.
    fn recover(&self) -> PortResult<Recovery>;
}
