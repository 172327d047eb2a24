//! Committing the uncommitted work in a task's checkout.

use std::sync::Arc;

use super::{Branches, GitHooks, Secrets, Watch, WorkFiles, WorktreeError};
use crate::base::{Coded, RepoPath, Result, text};
use crate::diff::ObjectId;
use crate::ports::{Checkout, Committed, Worktrees};
use crate::task::{OffBranch, Operation, Task};
use crate::view::NotFound;
use crate::walkthrough;

/// A merge cannot be committed yet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The merge is not resolved. These files still contain conflict markers:\n{}\n\nEdit them, then commit again.", text::bullets(.0, 20))]
pub struct CommitError(pub Vec<RepoPath>);

impl Coded for CommitError {
    fn code(&self) -> &'static str {
        "unresolved-conflicts"
    }
}

/// Commits an agent's work.
pub(crate) struct Committer {
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) git_hooks: Arc<GitHooks>,
}

impl Committer {
    pub(crate) fn commit_work(
        &self,
        task: &Task,
        message: &str,
        files: &[String],
        watch: &Watch,
    ) -> Result<Option<ObjectId>> {
        let checkouts = self.worktrees.list()?;
        let checkout =
            Checkout::of(task, &checkouts).ok_or_else(|| WorktreeError::None(task.code.clone()))?;
        match checkout.off_branch(task) {
            Some(OffBranch::Operation(Operation::Merge))
                if checkout.branch.as_ref() == task.branch_name() => {}
            Some(off_branch) => {
                return Err(WorktreeError::OffBranch(task.code.clone(), off_branch).into());
            }
            None => {}
        }
        let except = self
            .work_files
            .not_work(task, &checkout.path, checkout.main)?;
        let only = self.uncommitted_paths(task, checkout, files, &except)?;
        let Some(only) = self.secrets.without_secrets(task, checkout, only)? else {
            return Ok(None);
        };
        let message = text::visible(message);
        match self
            .git_hooks
            .commit(task, &checkout.path, &message, (&only, &except), watch)?
        {
            Committed::Commit(commit) => Ok(Some(commit)),
            Committed::Nothing => Ok(None),
            Committed::Unresolved(paths) => Err(CommitError(paths).into()),
        }
    }

    /// The paths that `files` name, each of which must have uncommitted work at or below it.
    fn uncommitted_paths(
        &self,
        task: &Task,
        checkout: &Checkout,
        files: &[String],
        except: &[RepoPath],
    ) -> Result<Vec<RepoPath>> {
        let is_root = |file: &str| matches!(file, "." | "./") || checkout.path == file;
        if files.is_empty() || files.iter().any(|file| is_root(file.trim())) {
            return Ok(Vec::new());
        }
        let mut uncommitted = self.worktrees.uncommitted(&checkout.path)?;
        uncommitted.disregard(except);
        let find = |written: &String| {
            let mut spellings = walkthrough::spellings(
                written.trim_end_matches(['/', '\\']),
                Some(checkout.path.as_str()),
            )
            .into_iter();
            let found =
                spellings.find(|named| uncommitted.paths().any(|path| path.is_within(named)));
            Ok(found.ok_or_else(|| {
                NotFound::new(task, "uncommitted file", written, uncommitted.paths())
            })?)
        };
        files.iter().map(find).collect()
    }

    /// Commits what the task's agent has left uncommitted. `when` is the last clause of the commit
    /// message.
    pub(crate) fn commit_leftovers(&self, task: &Task, when: &str, watch: &Watch) -> Result<()> {
        let subject = text::shorten(text::first_line(&task.brief.goal), 72);
        let message = format!("{subject}\n\nCommitted by lazy for the agent, {when}.");
        self.commit_work(task, &message, &[], watch)?;
        self.branches
            .see_head(task, &self.branches.require_tip(task.require_branch()?)?)
    }
}
