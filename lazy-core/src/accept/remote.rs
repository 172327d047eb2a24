//! Why a task cannot land on a remote.

use crate::task::{Commit, RemoteBranch};

/// Why the merge is not pushed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushRefusal {
    /// An agent asks for the accept.
    NotAPerson,
    /// A push was asked for, and the target tracks no branch that a remote has.
    NoUpstream,
    /// The target only started from this branch. Another local branch stands for it.
    OtherBranch(RemoteBranch),
    Diverged(RemoteBranch),
    /// The push would publish these commits of the local target too, and nobody has agreed to that.
    Unpushed(RemoteBranch, Vec<Commit>),
    /// The remote or the `pre-push` hook refused, in these words.
    Rejected(RemoteBranch, String),
}
