//! Git's remotes: what a branch tracks, fetching, and pushing.

use std::time::Duration;

use super::{Cancel, PortResult};
use crate::base::BranchName;
use crate::diff::ObjectId;
use crate::task::RemoteBranch;

/// The limits of one call that uses the network.
#[derive(Clone, Copy, Debug)]
pub struct Connection<'a> {
    pub timeout: Duration,
    pub cancel: &'a Cancel,
    /// Whether git may ask for a password or a passphrase.
    pub may_prompt: bool,
}

/// What a push requires of the remote's branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lease<'a> {
    /// The pushed commit contains it.
    FastForward,
    /// It does not exist.
    Absent,
    /// It is at this commit, which the push may drop.
    At(&'a ObjectId),
}

/// A commit to put on a remote's branch.
#[derive(Clone, Copy, Debug)]
pub struct Push<'a> {
    pub to: &'a RemoteBranch,
    pub commit: &'a ObjectId,
    pub lease: Lease<'a>,
}

/// The remote's answer to a push.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pushed {
    Done,
    /// The remote's branch is not as the [`Lease`] requires.
    Stale,
    /// The remote or a hook refused, in these words.
    Refused(String),
}

/// The repository's remotes. Only a method that takes a [`Connection`] uses the network.
pub trait GitRemotes: Send + Sync {
    /// Whether there is any remote. Starts no process while git's config is unchanged.
    fn has_remote(&self) -> PortResult<bool>;

    /// The branch that `branch` tracks, else the one of the same name on `origin` if that was ever
    /// fetched. Starts no process while git's config and that branch are unchanged.
    fn upstream(&self, branch: &BranchName) -> PortResult<Option<RemoteBranch>>;

    /// The tip of `branch` at the last fetch or push. Starts no process while it is unchanged.
    fn last_fetched(&self, branch: &RemoteBranch) -> PortResult<Option<ObjectId>>;

    /// The fetched branch that `name`, such as `origin/main`, stands for.
    fn find(&self, name: &str) -> PortResult<Option<RemoteBranch>>;

    /// Creates the local branch of the same name, which tracks `branch`.
    fn track(&self, branch: &RemoteBranch) -> PortResult<()>;

    fn url(&self, remote: &str) -> PortResult<String>;

    /// Copies the ref `from` of `remote` to the local ref `into`, and returns its commit. `None`
    /// if the remote has no such ref.
    fn fetch(
        &self,
        remote: &str,
        from: &str,
        into: &str,
        connection: Connection<'_>,
    ) -> PortResult<Option<ObjectId>>;

    /// Runs no hook. After an error, the push may have arrived.
    fn push(&self, push: Push<'_>, connection: Connection<'_>) -> PortResult<Pushed>;

    /// The journal of the landings on a remote whose result is not recorded. Starts no process.
    fn journal(&self) -> PortResult<Option<String>>;

    /// Replaces or deletes that journal, durably. The caller holds the landing lock.
    fn set_journal(&self, journal: Option<&str>) -> PortResult<()>;
}
