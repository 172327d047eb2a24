//! Removing an ended task's worktree and branch, once nothing in them can be lost.

use std::sync::Arc;

use super::{Branches, Configs, Objects, TaskLog, WorkFiles};
use crate::base::{Result, TaskCode, text};
use crate::diff::ObjectId;
use crate::ports::{AgentRunner, Checkout, Git, NewCommit, ScanMode, Worktrees};
use crate::task::{End, Event, Kept, Outcome, Override, Task};

/// Removes the worktree and branch of a task that has ended.
pub(crate) struct Cleanup {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) consultations: Arc<super::Consultations>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) work_files: Arc<WorkFiles>,
}

impl Cleanup {
    /// Returns notes for the user. A failure becomes a note, and the next command tries again. The
    /// caller holds the task's lock.
    pub(crate) fn clean_up(&self, code: &TaskCode, scan: ScanMode) -> Vec<String> {
        let mut notes = Vec::new();
        if let Err(error) = self.remove_remains(code, scan, &mut notes) {
            notes.push(format!("Task {code} has ended, but could not be cleaned up. The next lazy command tries again.\n{error}"));
        }
        notes
    }

    fn remove_remains(
        &self,
        code: &TaskCode,
        scan: ScanMode,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let task = self.log.load(code)?;
        // Open subtasks target the branch that is about to be deleted.
        self.log.hand_up_subtasks(&task)?;
        let (
            true,
            Some(branch),
            Some(End {
                outcome,
                range: Some(range),
                ..
            }),
        ) = (task.needs_cleanup, &task.branch, &task.end)
        else {
            return Ok(());
        };
        self.agent_runner.dismiss(code)?;
        self.consultations.stop_all(&task)?;
        let checkouts = self.worktrees.list()?;
        let tip = self.branches.tip(&branch.name)?;
        let moved = tip.as_ref().is_some_and(|tip| *tip != range.head);
        let left = matches!(outcome, Outcome::Accepted { overrides, .. } if overrides.contains(&Override::LeaveUncommitted));
        if let Some(checkout) = Checkout::of(&task, &checkouts) {
            let scan = if left { ScanMode::Exact } else { scan };
            notes.extend(self.keep_work(&task, checkout, &range.head, scan)?);
        }

        let made = checkouts
            .iter()
            .find(|checkout| checkout.is_made_for(&task));
        if let Some(gone) = made.filter(|checkout| checkout.missing && checkout.branch.is_none()) {
            notes.extend(self.keep_detached_head(&task, gone, &range.head)?);
        }
        // The branch may have been linked to another task since an earlier clean-up failed.
        let in_use = moved || left || self.log.open_row_on(&branch.name)?.is_some();
        match made {
            Some(checkout) if in_use => {
                notes.push(format!("The worktree was not removed: {}", checkout.path))
            }
            Some(checkout) => {
                let trash = self.worktrees.remove(code, &checkout.path)?;
                notes.extend(trash.map(|trash| {
                    format!(
                        "The worktree's ignored and untracked files are kept for 14 days in {trash}"
                    )
                }));
                if self.configs.here() == Some(&checkout.path) {
                    let main = text::shell_quote(checkouts[0].path.as_str());
                    notes.push(format!("This directory was the task's worktree, and has been removed. To leave it, run: cd {main}"));
                }
            }
            None => {}
        }
        if let Some(tip) = tip.filter(|_| branch.made) {
            let holder = checkouts.iter().find(|checkout| {
                checkout.holds(&branch.name) && (in_use || Some(*checkout) != made)
            });
            let why = match holder {
                _ if moved => Some("it now points to another commit".into()),
                Some(holder) => Some(format!("it is checked out in {}", holder.path)),
                None if in_use || !self.git.delete_branch(&branch.name, &tip)? => {
                    Some("it is in use".into())
                }
                None => None,
            };
            notes.extend(why.map(|why: String| {
                format!(
                    "The branch `{}` was not deleted, because {why}.",
                    branch.name
                )
            }));
        }
        // A rejected or closed task can be reopened, and its agent's conversation resumed.
        if matches!(outcome, Outcome::Accepted { .. }) {
            self.agent_runner.forget(code)?;
            self.worktrees.release_trash(code)?;
        }
        self.log.note(
            code,
            Event::CleanedUp {
                worktree_stays: in_use && made.is_some(),
            },
        )?;
        Ok(())
    }

    /// Saves the commit that a worktree was detached at when its folder was deleted, and adds a
    /// note.
    fn keep_detached_head(
        &self,
        task: &Task,
        gone: &Checkout,
        head: &ObjectId,
    ) -> Result<Option<String>> {
        let git = &self.git;
        let Some(commit) = &gone.head else {
            return Ok(None);
        };
        if git.is_ancestor(commit, head)? {
            return Ok(None);
        }
        git.keep(&task.code, &[commit])?;
        if task.kept.is_none() {
            let kept = Kept {
                commit: commit.clone(),
                tree: self.objects.tree_of(commit)?,
                staged: None,
                unfinished: gone.operation.is_some(),
            };
            self.log.note(&task.code, Event::Kept(kept))?;
        }
        Ok(Some(kept_as(&task.code, commit)))
    }

    /// Saves under `refs/lazy/` whatever is in `checkout` but not in `head`, and adds a note.
    fn keep_work(
        &self,
        task: &Task,
        checkout: &Checkout,
        head: &ObjectId,
        scan: ScanMode,
    ) -> Result<Option<String>> {
        let git = &self.git;
        let snapshot = self
            .work_files
            .snapshot(task, &checkout.path, checkout.main, scan)?;
        let stray = checkout.head.as_ref().is_some_and(|at| at != head);
        // A retry after a removal that failed halfway must not replace the work that was saved the
        // first time.
        let again = task.kept.is_some();
        if (snapshot.uncommitted.is_clean() && !stray)
            || task
                .kept
                .as_ref()
                .is_some_and(|kept| kept.tree == snapshot.tree)
        {
            return Ok(None);
        }
        let save = |tree, parents: &[ObjectId], what: &str| {
            let message = format!("{what} of task {}", task.code);
            git.commit(NewCommit {
                tree,
                parents,
                message: &message,
                published: false,
            })
        };
        let mut parents = vec![checkout.head.as_ref().unwrap_or(head).clone()];
        if let Some(staged) = &snapshot.staged {
            parents.push(save(staged, &parents, "Staged files")?);
        }
        let commit = save(&snapshot.tree, &parents, "Uncommitted work")?;
        git.keep(&task.code, &[&commit])?;
        let note = kept_as(&task.code, &commit);
        if !again {
            self.log.note(
                &task.code,
                Event::Kept(Kept {
                    commit,
                    tree: snapshot.tree,
                    staged: snapshot.staged,
                    unfinished: checkout.operation.is_some(),
                }),
            )?;
        }
        Ok(Some(note))
    }
}

fn kept_as(code: &TaskCode, commit: &ObjectId) -> String {
    format!("Work that was not on the branch is kept as refs/lazy/{code}/{commit}")
}
