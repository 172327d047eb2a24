//! Finding a task's checkout among those of the repository.

use super::Checkout;
use crate::base::BranchName;
use crate::task::{OffBranch, Task};

impl Checkout {
    /// The checkout of `task`: the worktree that lazy created, or else wherever its branch is
    /// checked out.
    pub(crate) fn of<'a>(task: &Task, checkouts: &'a [Self]) -> Option<&'a Self> {
        let branch = task.branch_name()?;
        let usable = || {
            checkouts
                .iter()
                .filter(|checkout| !checkout.missing && !checkout.bare)
        };
        let made = usable().find(|checkout| task.worktree.as_ref() == Some(&checkout.path));
        made.or_else(|| usable().find(|checkout| checkout.holds(branch)))
    }

    /// Whether lazy created this checkout for `task`, even if lazy was killed before recording
    /// that.
    pub(crate) fn is_made_for(&self, task: &Task) -> bool {
        task.worktree.as_ref() == Some(&self.path)
            || self.by_lazy && self.path.file_name() == Some(task.code.as_str())
    }

    /// The main checkout, which a bare repository lacks.
    pub(crate) fn main(checkouts: &[Self]) -> Option<&Self> {
        checkouts
            .iter()
            .find(|checkout| checkout.main && !checkout.bare)
    }

    pub(crate) fn holds(&self, branch: &BranchName) -> bool {
        self.branch
            .iter()
            .chain(&self.held)
            .any(|held| held == branch)
    }

    pub(crate) fn off_branch(&self, task: &Task) -> Option<OffBranch> {
        match (self.operation, &self.branch) {
            (Some(operation), _) => Some(OffBranch::Operation(operation)),
            (None, None) => Some(OffBranch::Detached),
            (None, Some(branch)) => {
                (task.branch_name() != Some(branch)).then(|| OffBranch::OnBranch(branch.clone()))
            }
        }
    }
}
