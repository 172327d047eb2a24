//! A task's branch, and the branch that it lands on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{CreateError, LockKey, Locks, TaskError, TaskLog};
use crate::base::{BranchName, Result, TaskCode};
use crate::diff::ObjectId;
use crate::ports::{Checkout, Git, GitRemotes, Rows, Store, Worktrees};
use crate::task::{Branch, Event, RemoteBranch, Task, TaskRow, Who, default_branch};

/// Finds and creates the branches of tasks, and their targets.
pub(crate) struct Branches {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) git_remotes: Arc<dyn GitRemotes>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
}

impl Branches {
    /// The tips of an open task's branch and of its target.
    pub(crate) fn tips_of(&self, task: &Task) -> Result<(Option<ObjectId>, Option<ObjectId>)> {
        let Some(branch) = task.branch_name().filter(|_| task.status().is_open()) else {
            return Ok((None, None));
        };
        let mut tips = self.git.tips(&[branch, &task.target])?;
        Ok((tips.remove(branch), tips.remove(&task.target)))
    }

    /// The tips of the branches of `rows`, and of their targets.
    pub(crate) fn tips_of_rows(&self, rows: &[TaskRow]) -> Result<BTreeMap<BranchName, ObjectId>> {
        let both = (rows.iter()).filter_map(|row| Some([row.branch.as_ref()?, &row.target]));
        let names = BTreeSet::from_iter(both.flatten());
        Ok(self.git.tips(&Vec::from_iter(names))?)
    }

    pub(crate) fn tip(&self, branch: &BranchName) -> Result<Option<ObjectId>> {
        Ok(self.git.tips(&[branch])?.remove(branch))
    }

    pub(crate) fn require_tip(&self, branch: &BranchName) -> Result<ObjectId> {
        Ok(self
            .tip(branch)?
            .ok_or_else(|| TaskError::NoBranch(branch.clone()))?)
    }

    /// The parent task and the target that `given` names: a task, a branch, or nothing.
    pub(crate) fn target_of(&self, given: Option<&str>) -> Result<(Option<TaskCode>, BranchName)> {
        let Some(given) = given else {
            return Ok((None, self.default_branch(&self.worktrees.list()?)?));
        };
        let task = given
            .parse()
            .ok()
            .map(|code| self.log.find(&code))
            .transpose()?
            .flatten();
        if let Some(parent) = task.as_ref().filter(|task| task.status().is_open()) {
            let branch = match parent.branch_name() {
                Some(branch) => branch.clone(),
                None => self.new_branch_name(&parent.code)?,
            };
            return Ok((Some(parent.code.clone()), branch));
        }
        if let Ok(branch) = given.parse::<BranchName>()
            && self.tip(&branch)?.is_some()
        {
            return Ok((self.log.open_row_on(&branch)?.map(|row| row.code), branch));
        }
        if let Some(remote) = self.git_remotes.find(given)? {
            let branch = self.local_branch_for(&remote)?;
            return Ok((self.log.open_row_on(&branch)?.map(|row| row.code), branch));
        }
        let ended: Option<TaskError> = task.and_then(|task| task.require_open().err());
        Err(ended.map_or_else(|| CreateError::NoParent(given.into()).into(), Into::into))
    }

    /// The local branch of the same name if it tracks `remote`, else all that do and are no task's.
    pub(crate) fn tracking(&self, remote: &RemoteBranch) -> Result<Vec<BranchName>> {
        let tracks = |branch| -> Result<bool> {
            Ok(self.git_remotes.upstream(branch)?.as_ref() == Some(remote))
        };
        let (branches, mut found) = (self.git.branches()?, Vec::new());
        if branches.contains(&remote.branch) && tracks(&remote.branch)? {
            return Ok(vec![remote.branch.clone()]);
        }
        for branch in &branches {
            if self.log.open_row_on(branch)?.is_none() && tracks(branch)? {
                found.push(branch.clone());
            }
        }
        Ok(found)
    }

    /// The branch that tracks `remote`. Like `git switch`, this creates one if there is none.
    fn local_branch_for(&self, remote: &RemoteBranch) -> Result<BranchName> {
        match &self.tracking(remote)?[..] {
            [only] => Ok(only.clone()),
            [] if self.tip(&remote.branch)?.is_none() => {
                self.git_remotes.track(remote)?;
                Ok(remote.branch.clone())
            }
            found => Err(CreateError::NotTracked(remote.to_string(), found.into()).into()),
        }
    }

    /// The name for a branch of `code`. Git cannot create `lazy/CODE` if there is a branch named
    /// `lazy` or one below `lazy/CODE/`; the name is then `lazy-CODE`.
    pub(crate) fn new_branch_name(&self, code: &TaskCode) -> Result<BranchName> {
        let (usual, branches) = (code.branch(), self.git.branches()?);
        let is_below = |inner: &BranchName, outer: &BranchName| {
            let rest = inner.as_str().strip_prefix(outer.as_str());
            rest.is_some_and(|rest| rest.starts_with('/'))
        };
        let is_in_the_way = |other| is_below(&usual, other) || is_below(other, &usual);
        Ok(match branches.iter().any(is_in_the_way) {
            true => format!("lazy-{code}").parse()?,
            false => usual,
        })
    }

    /// Points the subtasks of `task` at its branch, whose name may differ from the one that they
    /// recorded.
    pub(crate) fn follow_branch(&self, task: &Task) -> Result<()> {
        let branch = task.require_branch()?;
        for row in self.store.rows(Rows::SubtasksOf(&task.code))? {
            if row.status.is_open() && row.target != *branch {
                self.log.record(&row.code, &Who::Lazy, |subtask| {
                    Ok(vec![Event::Retargeted {
                        parent: subtask.parent.clone(),
                        target: branch.clone(),
                        reviewer: subtask.reviewer,
                        fork: subtask.fork.clone(),
                        taken_in: subtask.taken_in.clone(),
                    }])
                })?;
            }
        }
        Ok(())
    }

    pub(crate) fn default_branch(&self, checkouts: &[Checkout]) -> Result<BranchName> {
        let open = self.store.rows(Rows::Open)?;
        let mut branches = self.git.branches()?;
        if branches.is_empty() {
            return Err(CreateError::NoCommits.into());
        }
        branches.retain(|branch| open.iter().all(|row| row.branch.as_ref() != Some(branch)));
        let current = checkouts.first().and_then(|main| main.branch.as_ref());
        let found = default_branch(&branches, &self.git.default_branch_hints()?, current);
        Ok(found.cloned().ok_or(CreateError::NoDefaultBranch)?)
    }

    /// The event that records the task's head, unless that is the last head on record, or the task
    /// has no commit yet.
    pub(crate) fn new_head(&self, task: &Task) -> Result<Option<Event>> {
        let tip = self.tip(task.require_branch()?)?;
        let Some(head) = tip.filter(|head| task.head_or_last_seen(None) != Some(head)) else {
            return Ok(None);
        };
        self.git.keep(&task.code, &[&head])?;
        Ok(Some(Event::HeadSeen(head)))
    }

    /// The tip of the top-level target: the first branch from `target` upwards that is not a
    /// task's. Scripts on a parent task's branch are not trusted, because nobody has accepted them.
    pub(crate) fn top_level_tip(&self, target: &BranchName) -> Result<Option<ObjectId>> {
        match self.log.target_chain(target.clone())?.last() {
            Some(branch) => self.tip(branch),
            None => Ok(None),
        }
    }

    /// Creates the branch of a task in the backlog, and those of its parents.
    pub(crate) fn ensure_branch(&self, code: &TaskCode) -> Result<Task> {
        let _lock = self.locks.lock(LockKey::Branch(code))?;
        let task = self.log.load(code)?;
        task.require_open()?;
        if task.branch.is_some() {
            return Ok(task);
        }
        if let Some(parent) = &task.parent {
            self.ensure_branch(parent)?;
        }
        let (git, name) = (&self.git, self.new_branch_name(code)?);
        // The target may have been renamed just now, when the parent got its branch.
        let tip = self.require_tip(&self.log.load(code)?.target)?;
        let fork = match self.tip(&name)? {
            // A branch with no commits of its own was left by a command that was interrupted here.
            Some(left) if git.is_ancestor(&left, &tip)? => left,
            Some(_) => return Err(CreateError::BranchTaken(name).into()),
            None => git.create_branch(&name, &tip).map(|()| tip)?,
        };
        git.keep(code, &[&fork])?;
        let branched = Event::Branched {
            branch: Branch { name, made: true },
            fork,
            taken_in: Vec::new(),
        };
        let task = self.log.note(code, branched)?;
        self.follow_branch(&task)?;
        Ok(task)
    }

    /// Records a new head, so that neither an amend nor `git gc` can lose it.
    pub(crate) fn see_head(&self, task: &Task, head: &ObjectId) -> Result<()> {
        if !task.heads.contains(head) && task.status().is_open() {
            self.git.keep(&task.code, &[head])?;
            self.log.note(&task.code, Event::HeadSeen(head.clone()))?;
        }
        Ok(())
    }
}
