//! Making a task that undoes an accepted one.

use super::Tasks;
use crate::base::{BranchName, Coded, Explanation, Remedy, RepoPath, Result, TaskCode, text};
use crate::diff::ObjectId;
use crate::ports::{NewCommit, Upstream};
use crate::services::{CreateError, Watch};
use crate::task::{
    Action, Actor, Branch, Brief, Denied, Event, Landed, Reviewer, Status, Task, Who,
};

/// The task that [`Tasks::revert`] made.
#[derive(Clone, Debug)]
pub struct Revert {
    task: Task,
    conflicts: Vec<RepoPath>,
}

impl Revert {
    /// The new task's code.
    pub fn code(&self) -> &TaskCode {
        &self.task.code
    }

    /// The files in which the new task conflicts with later changes on its target.
    pub fn conflicts(&self) -> &[RepoPath] {
        &self.conflicts
    }

    #[doc(hidden)]
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// What was done, in a sentence or two.
    #[doc(hidden)]
    pub fn summary(&self) -> String {
        let Task { code, target, .. } = &self.task;
        let original = text::list(&self.task.reverts, 1);
        let state = match self.conflicts.is_empty() {
            true => format!("`{target}` does not change until the new task is accepted."),
            false => format!(
                "It conflicts with later changes on `{target}` in {}.",
                text::list(&self.conflicts, 10)
            ),
        };
        format!("Created task {code}, which reverts task {original}. {state}")
    }
}

/// No task was made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum RevertError {
    #[error(
        "Task {0} is not accepted, so it has changed nothing to revert. `lazy close {0}` ends an open task."
    )]
    NotAccepted(TaskCode),
    #[error(
        "Task {0} was merged without lazy, so lazy does not know its commit. Run `git revert` on a new branch, then `lazy link`."
    )]
    MergedByHand(TaskCode),
    #[error(
        "Task {0} was accepted into task {1}, which was {2}, so its change is on no target. `lazy reopen {1}` reopens that task."
    )]
    ParentEnded(TaskCode, TaskCode, Status),
    #[error("Task {1} already reverts task {0}. `lazy show {1}` shows it.")]
    AlreadyOpen(TaskCode, TaskCode),
    #[error("`{1}` no longer has the change of task {0}, so there is nothing to revert.")]
    AlreadyUndone(TaskCode, BranchName),
    #[error(
        "Task {0} has landed on the remote, and the local `{1}` does not have it yet. Pull, then revert it."
    )]
    NotPulled(TaskCode, BranchName),
}

impl Coded for RevertError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotAccepted(_) => "not-accepted",
            Self::MergedByHand(_) => "merged-by-hand",
            Self::NotPulled(..) => "target-behind",
            Self::AlreadyOpen(..) => "revert-open",
            Self::ParentEnded(..) | Self::AlreadyUndone(..) => "nothing-to-revert",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::NotAccepted(task) => Explanation::new(format!("Task {task} is not accepted, so it has changed nothing to revert."))
                .offering(Remedy::Close, task),
            Self::MergedByHand(task) => Explanation::new(format!("Task {task} was merged without lazy, so lazy does not know its commit."))
                .advising("Run `git revert` on a new branch, then link that branch.")
                .offering(Remedy::LinkBranch, None),
            Self::ParentEnded(task, parent, status) => Explanation::new(format!(
                "Task {task} was accepted into task {parent}, which was {status}, so its change is on no target."
            ))
            .offering(Remedy::SeeTask, parent),
            Self::AlreadyOpen(task, revert) => Explanation::new(format!("Task {revert} already reverts task {task}."))
                .offering(Remedy::SeeTask, revert),
            _ => return None,
        })
    }
}

impl Tasks {
    /// Makes a task whose change undoes the accepted `task`, under `code` or a code of lazy's choice.
    ///
    /// The target does not change until the new task is accepted, through the same gates as any other.
    ///
    /// ```
    /// use lazy_core::{AcceptOptions, Actor};
    ///
    /// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
    /// let revert = project.tasks().revert(&Actor::Owner, &"fix-parser".parse()?, None)?;
    /// project.accept(&Actor::Owner, revert.code(), &AcceptOptions::default())?;
    /// # Ok(()) }
    /// ```
    pub fn revert(
        &self,
        actor: &Actor,
        task: &TaskCode,
        code: Option<&TaskCode>,
    ) -> Result<Revert> {
        actor.may(Action::Direct, None)?;
        if matches!(actor, Actor::Agent(_) | Actor::Step(_)) {
            return Err(Denied::NotAPerson.into());
        }
        self.access.task(task)?;
        let _lock = self.access.lock_task_first(task, &Watch::default())?;
        let original = self.log.load(task)?;
        let landed = self.revertible(&original)?;
        let (parent, target) = self.where_it_is_now(&original)?;
        let by = self.access.who(actor)?;

        let tip = self.branches.require_tip(&target)?;
        if self.transfers.behind(&target, &tip).is_some()
            && !self.git.is_ancestor(&landed.commit, &tip)?
        {
            return Err(RevertError::NotPulled(original.code, target).into());
        }
        let before = self.tree_without(&original, landed)?;
        let inverse = self.git.commit(NewCommit {
            tree: &before,
            parents: std::slice::from_ref(&landed.commit),
            message: "The inverse change",
            published: false,
        })?;
        // With the landed commit as the base, the merge works even if the target was rewritten.
        let mut upstream = Upstream {
            absorbed: vec![landed.commit.clone()],
            ..self.merges.target_at(&target, &tip)?
        };
        upstream.changelogs.get_or_insert_default().reverting = true;
        let merge = self.git.merge(&upstream, &inverse)?;
        // A revert that conflicts starts from the landed commit, and is synced like any other task.
        let (fork, tree) = match merge.conflicts.is_empty() {
            true if merge.tree == self.git.tree_of(&tip)? => {
                return Err(RevertError::AlreadyUndone(original.code, target).into());
            }
            true => (&tip, &merge.tree),
            false => (&landed.commit, &before),
        };

        let goal = format!(
            "Revert \"{}\"",
            text::shorten(text::first_line(&original.brief.goal), 200)
        );
        let message = format!(
            "{goal}\n\nThis reverts commit {}, task {task}.",
            landed.commit
        );
        let commit = NewCommit {
            tree,
            parents: std::slice::from_ref(fork),
            message: &message,
            published: true,
        };
        let head = self
            .lander
            .commit_merge(commit, matches!(by, Who::Person(_)))?;
        let created = Event::Created {
            brief: Brief {
                goal,
                ..Brief::default()
            },
            parent,
            target,
            reviewer: Reviewer::Human,
        };
        let suggested = TaskCode::suggest(&format!("revert {task}"));
        let new = self.under_free_code(code.unwrap_or(&suggested), code.is_some(), |code| {
            let name = self.new_branch(code, fork, &head)?;
            let branched = Event::Branched {
                branch: Branch { name, made: true },
                fork: fork.clone(),
                taken_in: Vec::new(),
            };
            let (seen, reverts) = (Event::HeadSeen(head.clone()), Event::Reverts(task.clone()));
            self.begin(&by, code, &[created.clone(), branched, seen, reverts])
        })?;
        let link = Event::RevertedBy(new.code.clone());
        self.log.record(task, &by, |_| Ok(vec![link.clone()]))?;
        Ok(Revert {
            task: new,
            conflicts: merge.conflicts,
        })
    }

    fn revertible<'t>(&self, task: &'t Task) -> Result<&'t Landed> {
        let code = task.code.clone();
        if task.status() != Status::Accepted {
            return Err(RevertError::NotAccepted(code).into());
        }
        for earlier in &task.reverted_by {
            if self.log.load(earlier)?.status().is_open() {
                return Err(RevertError::AlreadyOpen(code, earlier.clone()).into());
            }
        }
        Ok(task.landed().ok_or(RevertError::MergedByHand(code))?)
    }

    /// The parent and the target for a revert of `task`. A subtask's change moves up with its parent.
    fn where_it_is_now(&self, task: &Task) -> Result<(Option<TaskCode>, BranchName)> {
        let (mut parent, mut target) = (task.parent.clone(), task.target.clone());
        while let Some(code) = &parent {
            let above = self.log.load(code)?;
            match above.status() {
                Status::Accepted => (parent, target) = (above.parent, above.target),
                ended @ (Status::Rejected | Status::Closed) => {
                    return Err(
                        RevertError::ParentEnded(task.code.clone(), above.code, ended).into(),
                    );
                }
                Status::Backlog | Status::Working | Status::Parked => break,
            }
        }
        Ok((parent, target))
    }

    /// The files of the landed commit without the task's change. Upstream commits that landed with
    /// the task were not its work, and stay.
    fn tree_without(&self, task: &Task, landed: &Landed) -> Result<ObjectId> {
        let (git, onto) = (&self.git, &landed.onto);
        let Some(range) = task.end.as_ref().and_then(|end| end.range.as_ref()) else {
            return Ok(git.tree_of(onto)?);
        };
        let with_upstream = match git.preview_sides(&range.base, &range.head)? {
            Some((before, _)) => before,
            None if !git.is_ancestor(&range.base, onto)?
                && git.is_ancestor(&range.base, &landed.commit)? =>
            {
                range.base.clone()
            }
            None => return Ok(git.tree_of(onto)?),
        };
        let upstream = self.merges.target_at(&task.target, onto)?;
        let merge = git.merge(&upstream, &with_upstream)?;
        // If only the task made the two fit together, the upstream commits cannot stay without it.
        Ok(match merge.conflicts.is_empty() {
            true => merge.tree,
            false => git.tree_of(onto)?,
        })
    }

    fn new_branch(&self, code: &TaskCode, fork: &ObjectId, head: &ObjectId) -> Result<BranchName> {
        if self.log.find(code)?.is_some() {
            return Err(CreateError::CodeTaken(code.clone()).into());
        }
        let name = self.branches.new_branch_name(code)?;
        if self.branches.tip(&name)?.is_some() {
            return Err(CreateError::BranchTaken(name).into());
        }
        self.git.create_branch(&name, head)?;
        self.git.keep(code, &[fork, head])?;
        Ok(name)
    }
}
