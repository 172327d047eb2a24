//! Refs and objects.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::PortResult;
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::diff::{Blob, Change, Changelogs, Content, Digest, Entry, LfsPointer, ObjectId};
use crate::task::{Commit, ReflogEntry};

/// A target's tip, as the other side of a diff or a merge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upstream {
    pub tip: ObjectId,
    /// Commits that count as part of the target although they may not be in its history, oldest
    /// first: the head that a squash landed, or the task's fork point on a branch that was since
    /// rewritten. A temporary commit replaces the tip, with the tip's tree and these as extra
    /// parents. Once a head contains one of these commits, the earlier ones no longer affect its
    /// fork point.
    pub absorbed: Vec<ObjectId>,
    /// The newest commits that the head got from the target, and that the target has since dropped
    /// or squashed.
    pub dropped: Vec<ObjectId>,
    /// The newest commit that the head got from the target's remote branch, if the tip lacks it.
    /// That commit is not part of the task's change, but lands with the task.
    pub incoming: Option<ObjectId>,
    /// The commit that is checked out for the user's merge drivers to run in. With `None`, a file
    /// that has a driver is merged as text.
    pub drivers_from: Option<ObjectId>,
    /// [`TargetSetup::rules`], so that cached results for this target are invalidated when the
    /// rules change.
    pub rules: Option<Digest>,
    /// The files in which a merge keeps the lines that both sides added. With `None`, they conflict.
    pub changelogs: Option<Changelogs>,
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
            changelogs: None,
        }
    }

    /// The commits that, with their ancestors, are not the task's own work.
    pub fn commits(&self) -> impl Iterator<Item = &ObjectId> {
        let others = self.absorbed.iter().chain(&self.incoming);
        std::iter::once(&self.tip).chain(others)
    }
}

/// The parts of the user's git configuration that affect a target.
#[derive(Clone, Debug)]
pub struct TargetSetup {
    /// The tip of the remote branch that the target tracks.
    pub remote_tip: Option<ObjectId>,
    /// A digest of the uncommitted inputs to diffs and merges: settings, attribute files and
    /// programs.
    pub rules: Digest,
    pub has_drivers: bool,
    pub has_textconv: bool,
}

/// A merge that is shown instead of the diff from the merge base. It is stored as one commit, which
/// replaces that base. The commit has the base's files, and both sides are reachable from it.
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
    /// The merged tree. It contains conflict markers if there are `conflicts`.
    pub tree: ObjectId,
    pub conflicts: Vec<RepoPath>,
    /// The changelogs in which git found a conflict, and the lines of both sides were kept.
    pub kept_both: Vec<RepoPath>,
}

/// The merge of a head that has one merge base with a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeadMerge {
    pub base: ObjectId,
    pub head_tree: ObjectId,
    pub merge: Merge,
    /// The diff from the target's tip to the merge, without renames. `None` if the tip is the base.
    pub effect: Option<Change>,
}

/// A head, and the tree of its merge into the target.
#[derive(Clone, Copy, Debug)]
pub struct MergedHead<'a> {
    pub head: &'a ObjectId,
    pub tree: &'a ObjectId,
}

/// Whether a similar deleted and added file are listed as one rename.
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
    /// Whether the commit is meant for a branch. If so, the user is its author, and it is signed if
    /// `commit.gpgsign` is set. Otherwise it is internal to lazy, and needs neither an identity nor
    /// a key.
    pub published: bool,
}

/// The user's `textconv` commands.
pub trait Converters: Send + Sync {
    /// The commands selected by the attributes of `tip`. They run in a checkout of `scripts`.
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitDiff {
    pub commit: ObjectId,
    /// Renames are not detected. For a merge commit, these are the files that differ from all of
    /// its parents, listed once per parent.
    pub entries: Vec<Entry>,
}

/// Who wrote a commit, and what its message credits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Authorship {
    /// `Name <email>`. `None` if that is the user, or lazy itself.
    pub author: Option<String>,
    /// Each is `Key: value`, on one line.
    pub trailers: Vec<String>,
    pub message: String,
}

/// Receives the index of an entry, with its old and its new content.
pub type FileVisitor<'a> = dyn Fn(usize, Content<'_>, Content<'_>) -> ControlFlow<()> + Sync + 'a;

/// The repository's refs and objects. The number of processes that a call starts does not grow with
/// the number of files.
pub trait Git: Send + Sync {
    /// The tips of those of `branches` that exist.
    fn tips(&self, branches: &[&BranchName]) -> PortResult<BTreeMap<BranchName, ObjectId>>;

    /// Every local branch.
    fn branches(&self) -> PortResult<Vec<BranchName>>;

    /// The candidates for the default branch, best first: the branch that a remote's `HEAD` points
    /// to (`origin` first), then `init.defaultBranch`. They may not exist.
    fn default_branch_hints(&self) -> PortResult<Vec<BranchName>>;

    /// Creates a branch, which must not exist, with no upstream.
    fn create_branch(&self, branch: &BranchName, at: &ObjectId) -> PortResult<()>;

    /// Deletes a branch if it is still at `tip` and is not checked out. Returns whether the branch
    /// is gone.
    fn delete_branch(&self, branch: &BranchName, tip: &ObjectId) -> PortResult<bool>;

    /// Permanently protects objects from `git gc`, as `refs/lazy/<task>/<id>`.
    fn keep(&self, task: &TaskCode, objects: &[&ObjectId]) -> PortResult<()>;

    /// The user's name, if git knows one.
    fn user_name(&self) -> PortResult<Option<String>>;

    /// Fails, saying how to set one, unless git has an author and a committer.
    fn require_identity(&self) -> PortResult<()>;

    fn tree_of(&self, commit: &ObjectId) -> PortResult<ObjectId>;

    /// The commit that `revision` names, if it names exactly one.
    fn resolve(&self, revision: &str) -> PortResult<Option<ObjectId>>;

    /// The first line of a commit's message. A merge stands for its first parent.
    fn subject(&self, commit: &ObjectId) -> PortResult<String>;

    fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> PortResult<bool>;

    /// The commits reachable from `from` but not from `except`, each before its parents.
    fn commits(&self, from: &[ObjectId], except: &[ObjectId]) -> PortResult<Vec<Commit>>;

    /// The whole message of each commit that is reachable from `head` but not from `except`.
    fn messages(&self, head: &ObjectId, except: &[ObjectId])
    -> PortResult<Vec<(ObjectId, String)>>;

    /// Of the commits reachable from `head` but not from `except`, oldest first and without merges.
    fn authorship(&self, head: &ObjectId, except: &[ObjectId]) -> PortResult<Vec<Authorship>>;

    /// The latest reflog entries of a branch, newest first. There may be none.
    fn reflog(&self, branch: &BranchName) -> PortResult<Vec<ReflogEntry>>;

    /// Starts no process while git's config and the remote branch are unchanged.
    fn target_setup(&self, target: &BranchName) -> PortResult<TargetSetup>;

    /// The merge bases of `head` and `upstream`, the best first. Unrelated histories are an error;
    /// in a shallow clone, the error says how to deepen it.
    fn merge_bases(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Vec<ObjectId>>;

    /// Merges `head` into `upstream`, under the user's config and the attributes of the tip.
    fn merge(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge>;

    /// Merges `upstream` into `head`, under the same rules.
    fn merge_into(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge>;

    /// Merges each of `heads` into the tip of `upstream`, which must have no other commits. `None`
    /// for a head that needs [`Self::merge`]. More heads start no more processes.
    fn merge_heads(
        &self,
        upstream: &Upstream,
        heads: &[&ObjectId],
    ) -> PortResult<Vec<Option<HeadMerge>>>;

    /// For each pair, the files in which the second conflicts once the first has landed on
    /// `upstream`. More pairs start no more processes.
    fn merge_pairs(
        &self,
        upstream: &Upstream,
        pairs: &[[MergedHead<'_>; 2]],
    ) -> PortResult<Vec<Vec<RepoPath>>>;

    /// Those of `paths` that have a `merge` attribute at `tip`.
    fn with_merge_attribute(
        &self,
        tip: &ObjectId,
        paths: &[&RepoPath],
    ) -> PortResult<BTreeSet<RepoPath>>;

    /// Those of `paths` that the `.gitattributes` files of `tip` mark as `linguist-generated`. No
    /// other attributes count.
    fn generated(&self, tip: &ObjectId, paths: &[&RepoPath]) -> PortResult<BTreeSet<RepoPath>>;

    /// A digest of the `.gitattributes` files of `tip`.
    fn attributes_digest(&self, tip: &ObjectId) -> PortResult<Digest>;

    /// Whether the repository has `tree` and every object in it. Objects reachable from the commits
    /// `beside` are not checked.
    fn has_tree(&self, tree: &ObjectId, beside: &[&ObjectId]) -> PortResult<bool>;

    /// Writes the commit that represents `preview`, and protects it from `git gc`. Equal previews
    /// give the same id.
    fn keep_preview(&self, preview: PreviewCommit<'_>) -> PortResult<ObjectId>;

    /// The target before and after the merge, if `base` represents a preview of `head`.
    fn preview_sides(
        &self,
        base: &ObjectId,
        head: &ObjectId,
    ) -> PortResult<Option<(ObjectId, ObjectId)>>;

    /// The sorted paths changed by any commit that is reachable from `heads` but not from
    /// `upstream`. For a merge commit, only the paths that differ from all of its parents count.
    fn touched(&self, upstream: &Upstream, heads: &[ObjectId]) -> PortResult<Vec<RepoPath>>;

    /// The diff of each commit that is reachable from `head` but not from `except`, parents first.
    fn commit_diffs(&self, head: &ObjectId, except: &[ObjectId]) -> PortResult<Vec<CommitDiff>>;

    /// What differs between two commits or trees, whatever the user's diff settings.
    fn change(&self, old: &ObjectId, new: &ObjectId, renames: Renames) -> PortResult<Change>;

    /// For each pair of commits, the paths that differ between them.
    fn changed_paths(&self, pairs: &[(ObjectId, ObjectId)]) -> PortResult<Vec<Vec<RepoPath>>>;

    /// Every file of a commit or tree.
    fn paths(&self, tree: &ObjectId) -> PortResult<Vec<RepoPath>>;

    /// The entry of a commit or tree at each of `paths`. A directory gives `None`.
    fn lookup(&self, tree: &ObjectId, paths: &[RepoPath]) -> PortResult<Vec<Option<Blob>>>;

    /// Reads both sides of each entry and passes them to `visit`, on all cores, while reading
    /// ahead. Entries start in order, so few results wait for an earlier one. Memory does not grow
    /// with the number of entries. Stops early once `visit` breaks.
    fn visit(&self, entries: &[&Entry], visit: &FileVisitor<'_>) -> PortResult<()>;

    /// The bytes of one blob, whatever its size.
    fn blob(&self, id: &ObjectId) -> PortResult<Vec<u8>>;

    /// The file that `pointer` names, if Git LFS has it here and it is intact. Nothing is fetched.
    fn lfs_object(&self, pointer: &LfsPointer) -> PortResult<Option<Vec<u8>>>;

    /// Writes each text as a blob, through no filter.
    fn write_blobs(&self, texts: &[&[u8]]) -> PortResult<Vec<ObjectId>>;

    /// Writes `base` with each of these files put in or taken out. A file that is put in stays.
    fn edit_tree(
        &self,
        base: &ObjectId,
        edits: &[(RepoPath, Option<Blob>)],
    ) -> PortResult<ObjectId>;

    fn commit(&self, commit: NewCommit<'_>) -> PortResult<ObjectId>;

    /// Writes a published commit for an agent. The commit is unsigned if signing would need user
    /// input.
    fn commit_unattended(&self, commit: NewCommit<'_>) -> PortResult<ObjectId>;
}
