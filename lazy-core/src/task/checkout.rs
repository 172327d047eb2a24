//! The state of a checkout, as the rules see it.

use std::collections::HashSet;
use std::fmt;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::base::text::{bullets, visible};
use crate::base::{BranchName, RepoPath};

/// A checkout's uncommitted work. Both lists are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uncommitted {
    /// Tracked or staged files that differ from `HEAD`, submodules with changes inside included.
    pub modified: Vec<RepoPath>,
    /// Files that are neither tracked nor ignored. A nested repository is one path.
    pub untracked: Vec<RepoPath>,
}

impl Uncommitted {
    pub fn is_clean(&self) -> bool {
        self.modified.is_empty() && self.untracked.is_empty()
    }

    /// Drops the untracked files at or below `paths`.
    pub fn disregard(&mut self, paths: &[RepoPath]) {
        let roots: HashSet<&[u8]> = paths.iter().map(RepoPath::as_bytes).collect();
        self.untracked.retain(|path| {
            let path = path.as_bytes();
            let mut ends =
                (0..=path.len()).filter(|&at| path.get(at).is_none_or(|&byte| byte == b'/'));
            !ends.any(|end| roots.contains(&path[..end]))
        });
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.modified.iter().chain(&self.untracked)
    }
}

/// Tells whether a file has been written to since, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// Seconds and nanoseconds since the epoch.
    pub modified: (i64, i64),
}

/// Something that git has begun in a checkout and not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    Merge,
    Rebase,
    Bisect,
    CherryPick,
    Revert,
    /// lazy has checked out a merge there for the accept check, and will undo that itself.
    Check,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::Bisect => "bisect",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Check => "check",
        })
    }
}

/// Why a task's checkout is not on the task's branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OffBranch {
    Operation(Operation),
    Detached,
    OnBranch(BranchName),
}

impl fmt::Display for OffBranch {
    /// Completes "The worktree is".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operation(operation) => write!(f, "in the middle of a {operation}"),
            Self::Detached => f.write_str("on a detached HEAD, not on the task's branch"),
            Self::OnBranch(other) => write!(f, "on the branch `{other}`, not on the task's"),
        }
    }
}

/// Why a branch cannot be moved now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Busy {
    /// The branch's checkout has an operation in progress.
    Operation {
        checkout: Utf8PathBuf,
        operation: Operation,
    },
    /// Edited, untracked or ignored files in its checkout would be overwritten.
    Files {
        checkout: Utf8PathBuf,
        paths: Vec<RepoPath>,
    },
    /// The branch is checked out in several places.
    CheckedOutTwice(Vec<Utf8PathBuf>),
    /// A git lock file is in the way.
    Locked(Utf8PathBuf),
    /// Git would not move the ref, for the reason given.
    Refused(String),
}

impl Busy {
    /// Why `branch` cannot be moved, and what to do about it.
    pub(crate) fn explain(&self, branch: &BranchName) -> (String, &'static str) {
        match self {
            Self::Operation {
                checkout,
                operation,
            } => (
                format!("`{branch}` is in the middle of a {operation} in {checkout}."),
                match operation {
                    Operation::Check => "Wait for it to end, then try again.",
                    _ => "Finish it or abort it, then try again.",
                },
            ),
            Self::Files { checkout, paths } => (
                format!(
                    "`{branch}` is checked out in {checkout}, where the merge would overwrite edited, untracked or ignored files:\n{}",
                    bullets(paths, 20)
                ),
                "Commit them or move them away, then try again. lazy has not touched them.",
            ),
            Self::CheckedOutTwice(checkouts) => (
                format!(
                    "`{branch}` is checked out in more than one place:\n{}",
                    bullets(checkouts, 20)
                ),
                "Switch all but one to another branch, then try again.",
            ),
            Self::Locked(file) => (
                format!("`{branch}` cannot be moved while git's lock file {file} exists."),
                "Wait for the git command that holds it. If none is running, delete the file. Then try again.",
            ),
            Self::Refused(reason) => (
                format!("Git refused to move `{branch}`:\n{}", visible(reason)),
                "Fix that, then try again.",
            ),
        }
    }
}
