//! Finding the branch that a task lands on.

use std::collections::HashSet;

use super::{CreateError, Project, TaskError};
use crate::error::Result;
use crate::ports::{Checkout, Rows};
use crate::task::{BranchName, TaskCode, default_branch};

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
            let branch = parent
                .branch_name()
                .cloned()
                .unwrap_or_else(|| parent.code.branch());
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
