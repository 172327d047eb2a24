//! The user's git hooks.

use std::time::Duration;

use camino::Utf8Path;

use super::{Cancel, Container, PortResult};
use crate::base::{BranchName, RepoPath};
use crate::check::{Exit, Stream};
use crate::diff::ObjectId;

/// The hooks that `git commit`, `git merge`, `git push` and `git worktree add` run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    PreCommit,
    PreMergeCommit,
    PrepareCommitMsg,
    CommitMsg,
    PostCommit,
    PostMerge,
    PostCheckout,
    PrePush,
}

impl Hook {
    pub const ALL: [Self; 8] = [
        Self::PreCommit,
        Self::PreMergeCommit,
        Self::PrepareCommitMsg,
        Self::CommitMsg,
        Self::PostCommit,
        Self::PostMerge,
        Self::PostCheckout,
        Self::PrePush,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PreMergeCommit => "pre-merge-commit",
            Self::PrepareCommitMsg => "prepare-commit-msg",
            Self::CommitMsg => "commit-msg",
            Self::PostCommit => "post-commit",
            Self::PostMerge => "post-merge",
            Self::PostCheckout => "post-checkout",
            Self::PrePush => "pre-push",
        }
    }
}

/// What git tells a hook about the checkout that it runs in.
#[derive(Clone, Copy, Debug)]
pub enum HookView<'a> {
    /// The checkout as it is.
    Plain,
    /// This tree is staged, in an index that is thrown away afterwards.
    Staged(&'a ObjectId),
    /// `HEAD` is `branch`, and `MERGE_HEAD` is `merged`. The index is a copy of the checkout's.
    Landing {
        branch: &'a BranchName,
        merged: Option<&'a ObjectId>,
    },
    /// The checkout's branch has just moved from this commit, which becomes `ORIG_HEAD`.
    MovedFrom(&'a ObjectId),
    /// The checkout as it is. The hook reads this line, which describes the push.
    Push(&'a str),
}

/// One run of a hook.
#[derive(Clone, Copy, Debug)]
pub struct HookCall<'a> {
    pub hook: Hook,
    /// A commit message, which the hook gets as a file in its first argument.
    pub message: Option<&'a str>,
    pub args: &'a [&'a str],
    /// The commit from which to take a hook that is stored in the repository.
    pub source: &'a ObjectId,
    pub checkout: &'a Utf8Path,
    pub view: HookView<'a>,
    pub timeout: Duration,
    /// `None` for the host.
    pub container: Option<Container<'a>>,
}

/// How a hook ended.
#[derive(Clone, Debug)]
pub struct HookEnd {
    pub exit: Exit,
    pub elapsed: Duration,
    /// The commit message as the hook left it.
    pub message: Option<String>,
}

/// The commit that `Worktrees::commit` would make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NextCommit {
    pub tree: ObjectId,
    pub concludes_merge: bool,
}

/// Finds and runs the hooks in git's hook directory and in its config.
pub trait Hooks: Send + Sync {
    /// `false` if no hook is installed, in any commit. Starts one process.
    fn may_exist(&self) -> PortResult<bool>;

    /// Whether this hook exists. A hook that is stored in the repository must be in `source`.
    fn has(&self, hook: Hook, source: &ObjectId) -> PortResult<bool>;

    /// Runs a hook as `Process::run` runs a script.
    fn run(
        &self,
        call: HookCall<'_>,
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<HookEnd>;

    /// `None` if there is nothing to commit, or a merge is not resolved.
    fn next_commit(
        &self,
        checkout: &Utf8Path,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Option<NextCommit>>;

    /// Links the untracked files of the checkout `from`, such as `node_modules`, into a scratch
    /// checkout. `None` stands for the main checkout.
    fn link_untracked(&self, from: Option<&Utf8Path>, into: &Utf8Path) -> PortResult<()>;
}
