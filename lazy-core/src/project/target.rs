//! Finding the branch that a task lands on.

use std::collections::HashSet;

use super::{CreateError, Project, TaskError};
use crate::base::{BranchName, Result, TaskCode};
use crate::ports::{Checkout, Rows};
use crate::task::{Event, Task, Who, default_branch};

impl Project {
    /// The parent task and the target that `given` names: a task, a branch, or nothing.
    pub(super) fn target_of(&self, given: Option<&str>) -> Result<(Option<TaskCode>, BranchName)> {
        let Some(given) = given else {
            return Ok((None, self.default_branch(&self.ports.worktrees.list()?)?));
        };
        let task = given
            .parse()
            .ok()
            .map(|code| self.find(&code))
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
            return Ok((self.open_row_on(&branch)?.map(|row| row.code), branch));
        }
        let ended: Option<TaskError> = task.and_then(|task| task.require_open().err());
        Err(ended.map_or_else(|| CreateError::NoParent(given.into()).into(), Into::into))
    }

    /// The name for a branch of `code`. Git has no room for `lazy/CODE` beside a branch named
    /// `lazy`, or one below `lazy/CODE/`, and the name is then `lazy-CODE`.
    pub(super) fn new_branch_name(&self, code: &TaskCode) -> Result<BranchName> {
        let (usual, branches) = (code.branch(), self.ports.git.branches()?);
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

    /// Points the subtasks of `task` at its branch. They may have expected another name for it.
    pub(super) fn follow_branch(&self, task: &Task) -> Result<()> {
        let branch = task.require_branch()?;
        for row in self.ports.store.rows(Rows::SubtasksOf(&task.code))? {
            if row.status.is_open() && row.target != *branch {
                self.record(&row.code, &Who::Lazy, |subtask| {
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

    pub(super) fn default_branch(&self, checkouts: &[Checkout]) -> Result<BranchName> {
        let open = self.ports.store.rows(Rows::Open)?;
        let mut branches = self.ports.git.branches()?;
        if branches.is_empty() {
            return Err(CreateError::NoCommits.into());
        }
        branches.retain(|branch| open.iter().all(|row| row.branch.as_ref() != Some(branch)));
        let current = checkouts.first().and_then(|main| main.branch.as_ref());
        let found = default_branch(&branches, &self.ports.git.default_branch_hints()?, current);
        Ok(found.cloned().ok_or(CreateError::NoDefaultBranch)?)
    }

    /// `branch`, then the target of the open task on it, and so on up to a branch of no task.
    pub(super) fn target_chain(&self, branch: BranchName) -> Result<Vec<BranchName>> {
        let (mut chain, mut seen) = (Vec::new(), HashSet::new());
        let mut next = Some(branch);
        while let Some(branch) = next.filter(|branch| seen.insert(branch.clone())) {
            next = self.open_row_on(&branch)?.map(|row| row.target);
            chain.push(branch);
        }
        Ok(chain)
    }
}
