//! Committing for an agent, which a sandbox may keep from doing so itself.

use super::{Project, Watch, WorktreeError};
use crate::accept::OffBranch;
use crate::base::{Coded, RepoPath, Result, TaskCode, text};
use crate::diff::ObjectId;
use crate::ports::{Checkout, Committed};
use crate::task::{Action, Actor, Operation, Task, required_text};
use crate::view::NotFound;
use crate::walkthrough;

/// A merge cannot be committed yet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The merge is not resolved. These files still hold conflict markers:\n{}\n\nEdit them, then commit again.", text::bullets(.0, 20))]
pub struct CommitError(pub Vec<RepoPath>);

impl Coded for CommitError {
    fn code(&self) -> &'static str {
        "unresolved-conflicts"
    }
}

#[doc(hidden)]
impl Project {
    /// Commits the uncommitted work at or below `files`, or all of it if there are none. Returns
    /// the commit, or `None` if there was nothing to commit.
    pub fn commit(
        &self,
        actor: &Actor,
        code: &TaskCode,
        message: &str,
        files: &[String],
        watch: &Watch,
    ) -> Result<Option<ObjectId>> {
        let task = self.task_for(actor, Action::Report, code)?;
        let commit = self.commit_work(
            &task,
            &required_text("commit message", message)?,
            files,
            watch,
        )?;
        if commit.is_some() {
            self.act(actor, Action::Report, code, |_| Ok(Vec::new()))?;
        }
        Ok(commit)
    }

    pub(super) fn commit_work(
        &self,
        task: &Task,
        message: &str,
        files: &[String],
        watch: &Watch,
    ) -> Result<Option<ObjectId>> {
        let checkouts = self.ports.worktrees.list()?;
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
        let except = self.not_work(task, &checkout.path, checkout.main)?;
        let only = self.uncommitted_paths(task, checkout, files, &except)?;
        let Some(only) = self.without_secrets(task, checkout, only)? else {
            return Ok(None);
        };
        let message = text::visible(message);
        match self.commit_with_hooks(task, &checkout.path, &message, (&only, &except), watch)? {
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
        let mut uncommitted = self.ports.worktrees.uncommitted(&checkout.path)?;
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
}
