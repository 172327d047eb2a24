//! Restoring the files of a reopened task.

use crate::base::{Result, TaskCode};
use crate::ports::Reopened;
use crate::services::Checkouts;
use crate::task::{Event, Restoring, Task};

impl Checkouts {
    /// Like [`Self::restore_worktree`], but a failure is a note, and the next command tries again.
    pub(crate) fn finish_reopen(&self, code: &TaskCode) -> Vec<String> {
        self.restore_worktree(code).unwrap_or_else(|error| {
            vec![format!("Task {code} is reopened, but its files could not be restored. The next lazy command tries again.\n{error}")]
        })
    }

    /// Restores a reopened task's files, unless that is already done. Returns notes for the user.
    /// The caller holds the task's lock.
    pub(super) fn restore_worktree(&self, code: &TaskCode) -> Result<Vec<String>> {
        let task = self.log.load(code)?;
        let Some(Restoring { onto }) = &task.restoring else {
            return Ok(Vec::new());
        };
        let (worktrees, tip) = (&self.worktrees, self.branches.tip(task.require_branch()?)?);
        let kept = task
            .kept
            .as_ref()
            .filter(|_| onto.is_some() && *onto == tip);
        let checkouts = worktrees.list()?;
        let config = self
            .configs
            .settings_in(&checkouts, Some(&task.target))?
            .config;
        let (made, path) =
            self.make_worktree(&task, &checkouts, &config, Some(Reopened { kept }))?;
        let (mut notes, is_own) = (Vec::new(), made.worktree.as_ref() == Some(&path));
        let left = match is_own {
            true => worktrees.restore_trash(code, &path)?,
            false => worktrees.trash(code),
        };
        if is_own && kept.is_some() {
            notes.push(format!("Its uncommitted work is back in {path}"));
        } else {
            notes.extend(where_kept(&task).filter(|_| onto.is_some()));
            notes.extend(
                is_own.then(|| format!("Its ignored and untracked files are back in {path}")),
            );
        }
        notes.extend(left.iter().map(|folder| match is_own {
            true => {
                format!("Files that would have overwritten existing ones are still in {folder}")
            }
            false => format!("Its ignored and untracked files are still in {folder}"),
        }));
        self.log.note(code, Event::Restored)?;
        Ok(notes)
    }
}

pub(crate) fn where_kept(task: &Task) -> Option<String> {
    let (code, commit) = (&task.code, &task.kept.as_ref()?.commit);
    Some(format!(
        "Its uncommitted work is kept as refs/lazy/{code}/{commit}"
    ))
}
