//! The text about credentials that a task adds.

use std::fmt;

use super::MAX_LISTED;
use super::blockers::Text;
use super::context::Context;
use crate::accept::Secret;
use crate::base::RepoPath;
use crate::base::text::{bullets, count};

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

pub(super) fn would_land(cx: &Context, secrets: &[Secret]) -> Text {
    let Context { task, target, .. } = cx;
    let mut paths: Vec<RepoPath> = secrets.iter().map(|secret| secret.path.clone()).collect();
    paths.sort();
    paths.dedup();
    let cause = format!(
        "Task {task} would add {} to the history of `{target}`:\n{}",
        count(secrets.len(), "credential"),
        bullets(secrets, MAX_LISTED)
    );
    let remove = "Remove it from every commit of the task, and revoke it if it has been shared.";
    let advice = cx.by_audience(
        format!(
            "{remove}\nOnce the files no longer have it, --style squash leaves those commits out. \
             If it is test data, approve it:\n\n  {}",
            cx.approve(&paths)
        ),
        &format!("{remove} If it is test data, approve it."),
        &format!("{remove} Only a person can approve one that is test data."),
    );
    (cause, advice)
}

/// What an agent is told to do about a file that lazy does not commit.
pub const REMOVE_SECRETS: &str = "lazy does not commit a file that has a new credential, and uncommitted work cannot be merged. \
Remove the credential, delete the file, or add it to `.gitignore`. A test can put a made-up value together at run time.";

/// Tells an agent, and its log, that the files with these credentials were not committed.
pub fn secrets_left_out(secrets: &[Secret]) -> Option<String> {
    let list = bullets(secrets, MAX_LISTED);
    (!secrets.is_empty())
        .then(|| format!("These files were not committed:\n\n{list}\n\n{REMOVE_SECRETS}"))
}
