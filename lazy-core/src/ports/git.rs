//! Refs and objects.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::PortResult;
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::diff::{Blob, Change, Content, Digest, Entry, ObjectId};
use crate::task::{Commit, ReflogEntry};

/// A target's tip, as the other side of a diff or a merge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upstream {
    pub tip: ObjectId,
    /// Commits that count as part of the target although its history may not hold them, oldest
    /// first: the tip that a squash landed, or the point where the task forked from a branch since
    /// rewritten. A throwaway commit stands in for the tip, with the tip's tree and these as further
    /// parents. Once a head has one of them, those before it no longer bear on where it forked.
    pub absorbed: Vec<ObjectId>,
    /// The newest commits that the head has from a target which has since dropped or squashed them.
    pub dropped: Vec<ObjectId>,
    /// The newest commit that the head has from the target's remote branch, if the tip lacks it.
    /// It is no part of the task's change, and it lands with the task.
    pub incoming: Option<ObjectId>,
    /// The commit in whose files the user's merge drivers run. With `None`, a file that has a
    /// driver is merged as text.
    pub drivers_from: Option<ObjectId>,
    /// [`TargetSetup::rules`], so that nothing which is cached for this target outlives them.
    pub rules: Option<Digest>,
}

impl Upstream {
    /// A target of which only the tip is known.
    pub fn at(tip: ObjectId) -> Self {
        Self {
            tip,
            absorbed: Vec::new(),
            dropped: Vec::new(),
            incoming: None,
            drivers_from: None,
            rules: None,
        }
    }

    /// The commits that, with their ancestors, are not a task's own.
    pub fn commits(&self) -> impl Iterator<Item = &ObjectId> {
        let others = self.absorbed.iter().chain(&self.incoming);
        std::iter::once(&self.tip).chain(others)
    }
}

/// What the user's git set-up says of a target.
#[derive(Clone, Debug)]
pub struct TargetSetup {
    /// The tip of the remote branch that it tracks.
    pub remote_tip: Option<ObjectId>,
    /// Changes with any setting, attribute file or program that bears on diffs or merges and is in no commit.
    pub rules: Digest,
    pub has_drivers: bool,
    pub has_textconv: bool,
}

/// A merge that is shown in place of the diff from the merge base. It is kept as one commit, which
/// takes the place of that base. The commit has the base's files, and leads to both sides.
#[derive(Clone, Copy, Debug)]
pub struct PreviewCommit<'a> {
    pub fork: &'a ObjectId,
    pub tip: &'a ObjectId,
    pub head: &'a ObjectId,
    /// The target's files without the task's work, as a commit or a tree.
    pub before: &'a ObjectId,
    /// The merged tree.
    pub after: &'a ObjectId,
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

/// The user's `textconv` commands.
pub trait Converters: Send + Sync {
    /// The commands that the attributes of `tip` choose. They run in the files of `scripts`.
    fn open(&self, tip: &ObjectId, scripts: &ObjectId) -> PortResult<Box<dyn Textconv + '_>>;
}

/// The `textconv` commands of one target.
pub trait Textconv: Sync {
    /// For each path, the diff driver that the attributes give it, if that has a command.
    fn drivers(&self, paths: &[&RepoPath]) -> PortResult<Vec<Option<String>>>;

    /// What the command prints for a blob. `None` if it fails, or prints more than can be diffed.
    fn convert(&self, driver: &str, path: &RepoPath, blob: &ObjectId) -> Option<Vec<u8>>;
}

/// What one commit changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommitDiff {
    pub commit: ObjectId,
    /// Without renames. A merge has the files that differ from all of its parents, once for each.
    pub entries: Vec<Entry>,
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

    /// The commits that `from` reach and `except` do not, each before its parents.
    fn commits(&self, from: &[ObjectId], except: &[ObjectId]) -> PortResult<Vec<Commit>>;

    /// The latest moves of a branch, newest first. Git may have recorded none.
    fn reflog(&self, branch: &BranchName) -> PortResult<Vec<ReflogEntry>>;

    /// It starts no process while git's config and the remote branch stay as they are.
    fn target_setup(&self, target: &BranchName) -> PortResult<TargetSetup>;

    /// Where `head` left `upstream`: one commit or more, the best first. Unrelated histories are an
    /// error, which in a shallow clone says how to deepen it.
    fn merge_bases(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Vec<ObjectId>>;

    /// Merges `head` into `upstream`, under the user's config and the attributes of the tip.
    fn merge(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge>;

    /// Merges `upstream` into `head`, under the same rules.
    fn merge_into(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge>;

    /// Whether the repository has `tree` and all in it. What the commits `beside` have is not checked.
    fn has_tree(&self, tree: &ObjectId, beside: &[&ObjectId]) -> PortResult<bool>;

    /// The commit that stands for `preview`, out of `git gc`'s reach. Equal ones give the same id.
    fn keep_preview(&self, preview: PreviewCommit<'_>) -> PortResult<ObjectId>;

    /// The target before and after the merge, if `base` stands for a preview of `head`.
    fn preview_sides(
        &self,
        base: &ObjectId,
        head: &ObjectId,
    ) -> PortResult<Option<(ObjectId, ObjectId)>>;

    /// The paths that any commit changed which `heads` reach and `upstream` does not, sorted. A
    /// merge commit counts for what differs from all of its parents.
    fn touched(&self, upstream: &Upstream, heads: &[ObjectId]) -> PortResult<Vec<RepoPath>>;

    /// What each commit changes that `head` reaches and `except` does not, parents first.
    fn commit_diffs(&self, head: &ObjectId, except: &[ObjectId]) -> PortResult<Vec<CommitDiff>>;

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

    /// The bytes of one blob, whatever its size.
    fn blob(&self, id: &ObjectId) -> PortResult<Vec<u8>>;

    fn commit(&self, commit: NewCommit<'_>) -> PortResult<ObjectId>;

    /// Writes a published commit for an agent. It is unsigned if the signer needs a person.
    fn commit_unattended(&self, commit: NewCommit<'_>) -> PortResult<ObjectId>;
}
