//! A target's branch on a remote, and how the two compare.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{BranchName, text};

/// A branch of a remote. Its `Display` is git's short name for it, such as `origin/main`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteBranch {
    pub remote: String,
    pub branch: BranchName,
}

impl RemoteBranch {
    /// The full name of the ref in which git keeps the tip that it last fetched.
    pub fn tracking_ref(&self) -> String {
        format!("refs/remotes/{self}")
    }
}

impl fmt::Display for RemoteBranch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.remote, self.branch)
    }
}

/// A target that lacks commits of its upstream branch, as last fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Behind {
    /// The local branch.
    pub(crate) target: BranchName,
    /// The remote branch that it tracks, such as `origin/main`.
    pub(crate) upstream: String,
    /// The number of commits that only the upstream branch has.
    pub(crate) commits: usize,
    /// The number of commits that only the target has. Unless it is 0, the two have diverged.
    pub(crate) ahead: usize,
}

impl Behind {
    /// How many commits only the upstream branch has.
    pub fn commits(&self) -> usize {
        self.commits
    }

    /// Whether the target has commits of its own too, so that a pull cannot fast-forward it.
    pub fn has_diverged(&self) -> bool {
        self.ahead > 0
    }
}

impl fmt::Display for Behind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (target, upstream) = (&self.target, &self.upstream);
        let commits = text::count(self.commits, "commit");
        write!(f, "`{target}` is {commits} behind `{upstream}`")?;
        if self.has_diverged() {
            write!(f, " and {} ahead", self.ahead)?;
        }
        f.write_str(", as last fetched.")
    }
}
