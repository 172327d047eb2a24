//! A task's regions, which need no merge with its target.

use super::Evaluator;
use crate::accept::WorktreeStatus;
use crate::base::Result;
use crate::ports::ScanMode;
use crate::task::{Actor, CommitRange, Task};
use crate::view::{Outline, RegionsReview, Source};

impl Evaluator {
    pub(crate) fn regions(
        &self,
        actor: &Actor,
        task: Task,
        pinned: Option<CommitRange>,
    ) -> Result<RegionsReview> {
        let start = self.changes.task_range(task.seen_by(actor), pinned)?;
        let (reading, outline) = self.host.both(
            || self.changes.reading_from(actor, &start),
            || self.changes.outline_from(start.clone()),
        );
        let outline = outline?;
        // As in a review, a worktree that cannot be read counts as clean.
        let worktree = || {
            let checkouts = self.worktrees.list().ok()?;
            let status =
                (self.checkouts).worktree_status_in(&start.task, &checkouts, ScanMode::Quick);
            status.ok()?
        };
        Ok(RegionsReview {
            outdated: self.walkthrough_is_outdated(&outline, worktree)?,
            reading: reading?,
            outline,
        })
    }

    /// Whether the walkthrough describes a different tree from the task's current one.
    pub(super) fn walkthrough_is_outdated(
        &self,
        outline: &Outline,
        worktree: impl FnOnce() -> Option<WorktreeStatus>,
    ) -> Result<bool> {
        let task = &outline.task;
        let filed =
            (task.walkthrough.as_ref()).filter(|_| outline.regions.source == Source::Walkthrough);
        let Some((filed, head)) = filed.zip(outline.head()) else {
            return Ok(false);
        };
        if filed.tree == self.objects.tree_of(head)? {
            return Ok(false);
        }
        // The walkthrough may have been filed before the commit.
        let Some(worktree) = worktree().filter(|it| !it.uncommitted.is_clean()) else {
            return Ok(true);
        };
        let files =
            (self.work_files).snapshot(task, &worktree.path, worktree.main, ScanMode::Quick)?;
        Ok(files.tree != filed.tree)
    }
}
