//! The gate on credentials: once one has landed, it is in the target's history for good.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::blockers::{MOST, arguments};
use super::{Blocker, Effect, Facts};
use crate::base::RepoPath;
use crate::base::text::{bullets, count};
use crate::config::MergeStyle;
use crate::diff::{Digest, ObjectId};

/// A credential that a task adds. It holds the digest of the value, and never the value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret {
    /// The commit that adds it. `None` if it is not committed.
    pub commit: Option<ObjectId>,
    pub path: RepoPath,
    pub line: u32,
    /// Such as "a GitHub token".
    pub kind: String,
    pub digest: Digest,
    /// Whether the file still has it at the task's head, so that a squash would land it too.
    pub in_change: bool,
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.kind)?;
        if let Some(commit) = &self.commit {
            let removed = if self.in_change {
                ""
            } else {
                " (removed since)"
            };
            write!(f, ", in commit {}{removed}", commit.short())?;
        }
        Ok(())
    }
}

pub(super) fn refusal(facts: &Facts) -> Option<Blocker> {
    let lands = |secret: &&Secret| secret.in_change || facts.style == MergeStyle::Merge;
    let secrets: Vec<&Secret> = facts.secrets.iter().filter(lands).collect();
    if secrets.is_empty() || facts.effect != Effect::Changes {
        return None;
    }
    let Facts { task, target, .. } = facts;
    let mut paths: Vec<RepoPath> = secrets.iter().map(|secret| secret.path.clone()).collect();
    paths.sort();
    paths.dedup();
    let remove = "Take it out of every commit of the task, and revoke it if it has been shared.";
    let terminal = format!(
        "{remove}\nOnce the files no longer have it, --style squash leaves those commits out. \
         If it is test data, approve it:\n\n  lazy approve {task} {}",
        arguments(&paths)
    );
    Some(Blocker::new(
        "secret",
        format!(
            "Task {task} would add {} to the history of `{target}`:\n{}",
            count(secrets.len(), "credential"),
            bullets(&secrets, MOST)
        ),
        facts.remedy(
            terminal,
            &format!("{remove} If it is test data, approve it."),
            &format!("{remove} Only a person can approve one that is test data."),
        ),
    ))
}

/// What an agent is told to do about a file that lazy does not commit.
pub const REMOVE_SECRETS: &str = "lazy does not commit a file that has a new credential, and uncommitted work cannot be merged. \
Remove the credential, delete the file, or add it to `.gitignore`. A test can put a made-up value together at run time.";

/// The notice, for an agent and its log, that the files with these credentials stay uncommitted.
pub fn secrets_left_out(secrets: &[Secret]) -> Option<String> {
    let list = bullets(secrets, MOST);
    (!secrets.is_empty())
        .then(|| format!("These files were not committed:\n\n{list}\n\n{REMOVE_SECRETS}"))
}
