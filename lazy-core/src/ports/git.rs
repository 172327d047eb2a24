//! Refs and objects.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::PortResult;
use crate::diff::{Blob, Change, Content, Entry, ObjectId, RepoPath};
use crate::task::{BranchName, TaskCode};

/// A target's tip, as the other side of a diff or a merge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upstream {
    pub tip: ObjectId,
    /// Commits that count as part of the target although its history may not hold them, oldest
    /// first: the tip that a squash landed, or the point where the task forked from a branch since
    /// rewritten. A throwaway commit stands in for the tip, with the tip's tree and these as further
    /// parents. Once a head has one of them, those before it no longer bear on where it forked.
    pub absorbed: Vec<ObjectId>,
}

/// The result of merging two commits, with no checkout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merge {
    /// The merged tree. It holds conflict markers if there are `conflicts`.
    pub tree: ObjectId,
    pub conflicts: Vec<RepoPath>,
}

/// Whether a deleted and an added file that are alike are listed as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renames {
    Detect,
    Ignore,
}

/// A commit to write.
#[derive(Clone, Copy, Debug)]
pub struct NewCommit<'a> {
    pub tree: &'a ObjectId,
    pub parents: &'a [ObjectId],
    pub message: &'a str,
    /// Whether it is meant for a branch: by the user, and signed if `commit.gpgsign` says so.
    /// Otherwise it is lazy's own, and needs neither an identity nor a key.
    pub published: bool,
}

/// Receives the index of an entry, with its old and its new content.
pub type FileVisitor<'a> = dyn Fn(usize, Content<'_>, Content<'_>) -> ControlFlow<()> + Sync + 'a;

/// The repository's refs and objects. No call starts more processes for more files.
pub trait Git: Send + Sync {
    /// The tips of those of `branches` that exist.
    fn tips(&self, branches: &[&BranchName]) -> PortResult<BTreeMap<BranchName, ObjectId>>;

    /// Every local branch.
    fn branches(&self) -> PortResult<Vec<BranchName>>;

    /// The branches that git is configured to see as the default, best first: what a remote's
    /// `HEAD` names (`origin` before the others), then `init.defaultBranch`. They need not exist.
    fn default_branch_hints(&self) -> PortResult<Vec<BranchName>>;

    /// Makes a branch, which must not exist, with no upstream.
    fn create_branch(&self, branch: &BranchName, at: &ObjectId) -> PortResult<()>;

    /// Deletes a branch if it is still at `tip` and no checkout has it, and says whether it is gone.
    fn delete_branch(&self, branch: &BranchName, tip: &ObjectId) -> PortResult<bool>;

    /// Puts objects out of `git gc`'s reach for good, as `refs/lazy/<task>/<id>`.
    fn keep(&self, task: &TaskCode, objects: &[&ObjectId]) -> PortResult<()>;

    /// The user's name, if git knows one.
    fn user_name(&self) -> PortResult<Option<String>>;

    /// Fails, saying how to set one, unless git has an author and a committer.
    fn require_identity(&self) -> PortResult<()>;

    fn tree_of(&self, commit: &ObjectId) -> PortResult<ObjectId>;

    /// The first line of a commit's message.
    fn subject(&self, commit: &ObjectId) -> PortResult<String>;

    fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> PortResult<bool>;

    /// Where `head` left `upstream`. Unrelated histories are an error, which in a shallow clone
    /// says how to deepen it.
    fn merge_base(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<ObjectId>;

    /// Merges `head` into `upstream`, under no attributes that `head` could have written.
    fn merge(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge>;

    /// The paths that any commit changed which `heads` reach and `upstream` does not, sorted. A
    /// merge commit counts for what differs from all of its parents.
    fn touched(&self, upstream: &Upstream, heads: &[ObjectId]) -> PortResult<Vec<RepoPath>>;

    /// What differs between two commits or trees, whatever the user's diff settings.
    fn change(&self, old: &ObjectId, new: &ObjectId, renames: Renames) -> PortResult<Change>;

    /// For each pair of commits, the paths that differ between them.
    fn changed_paths(&self, pairs: &[(ObjectId, ObjectId)]) -> PortResult<Vec<Vec<RepoPath>>>;

    /// Every file of a commit or tree.
    fn paths(&self, tree: &ObjectId) -> PortResult<Vec<RepoPath>>;

    /// What a commit or tree holds at each of `paths`. A directory is `None`.
    fn lookup(&self, tree: &ObjectId, paths: &[RepoPath]) -> PortResult<Vec<Option<Blob>>>;

    /// Reads both sides of each entry and hands them to `visit`, on all cores, while it reads on.
    /// Entries start in order, so few results wait for an earlier one. Memory does not grow with
    /// their number. It stops early once `visit` breaks.
    fn visit(&self, entries: &[&Entry], visit: &FileVisitor<'_>) -> PortResult<()>;

    fn commit(&self, commit: NewCommit<'_>) -> PortResult<ObjectId>;
}
