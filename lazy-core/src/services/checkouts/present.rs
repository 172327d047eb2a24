//! A task's files as they are now, with its uncommitted work.

use camino::Utf8PathBuf;

use crate::base::Result;
use crate::diff::{Change, ObjectId};
use crate::ports::{Checkout, ScanMode, Snapshot};
use crate::services::Checkouts;
use crate::task::{CommitRange, Task, WorkVersion};

/// A task's change with its uncommitted work, which agents often report on before they commit.
pub(crate) struct Present {
    /// The head of this range is a tree, not a commit.
    pub range: CommitRange,
    /// The commit that the uncommitted work is on.
    pub commit: ObjectId,
    pub change: Change,
    pub root: Option<Utf8PathBuf>,
}

impl Checkouts {
    pub(crate) fn present(&self, task: &Task) -> Result<Present> {
        task.require_branch()?;
        let (head, target) = self.branches.tips_of(task)?;
        let head = task
            .head_or_last_seen(head.as_ref())
            .expect("a task with a branch has a fork");
        // Most reports follow the commit, so compute the committed change in parallel with the scan
        // of the files.
        let committed = || -> Result<_> {
            let range = self.merges.range_of(task, Some(head), target.as_ref())?;
            let range = range.expect("a task with a head has a range");
            Ok((self.objects.change(&range)?, range.base))
        };
        let (committed, found) = self.host.both(committed, || self.snapshot_of(task));
        let ((change, base), found) = (committed?, found?);
        let is_clean = |(snapshot, checkout): &(Snapshot, Checkout)| {
            snapshot.uncommitted.is_clean() && checkout.head.as_ref() == Some(head)
        };
        let is_committed = found.as_ref().is_none_or(is_clean);
        let (tree, root) = self.tree_and_root(found, head)?;
        let range = CommitRange { base, head: tree };
        let change = if is_committed {
            change
        } else {
            self.objects.change(&range)?
        };
        Ok(Present {
            change,
            range,
            commit: head.clone(),
            root,
        })
    }

    /// The task's work as it is now. `None` if it has no branch.
    pub(crate) fn work_version(&self, task: &Task) -> Result<Option<WorkVersion>> {
        let (Some(head), _) = self.branches.tips_of(task)? else {
            return Ok(None);
        };
        let (tree, _) = self.present_tree(task, &head)?;
        Ok(Some(WorkVersion { head, tree }))
    }

    /// The task's files as they are now, uncommitted and untracked ones included, with the checkout
    /// that they are in. If the task's branch is not checked out, this is the tree of `head`.
    pub(crate) fn present_tree(
        &self,
        task: &Task,
        head: &ObjectId,
    ) -> Result<(ObjectId, Option<Utf8PathBuf>)> {
        self.tree_and_root(self.snapshot_of(task)?, head)
    }

    fn tree_and_root(
        &self,
        found: Option<(Snapshot, Checkout)>,
        head: &ObjectId,
    ) -> Result<(ObjectId, Option<Utf8PathBuf>)> {
        Ok(match found {
            Some((snapshot, checkout)) => (snapshot.tree, Some(checkout.path)),
            None => (self.objects.tree_of(head)?, None),
        })
    }

    /// The files of the checkout that is on the task's branch.
    fn snapshot_of(&self, task: &Task) -> Result<Option<(Snapshot, Checkout)>> {
        let checkouts = self.worktrees.list()?;
        let checkout = Checkout::of(task, &checkouts);
        let Some(checkout) = checkout.filter(|it| it.branch.as_ref() == task.branch_name()) else {
            return Ok(None);
        };
        let (path, main) = (&checkout.path, checkout.main);
        let snapshot = (self.work_files).snapshot(task, path, main, ScanMode::Quick)?;
        Ok(Some((snapshot, checkout.clone())))
    }
}
