//! The slow reads that an evaluation starts from, which run in parallel.

use std::borrow::Borrow;

use super::Evaluator;
use crate::accept::{Secret, WorktreeStatus};
use crate::base::Result;
use crate::ports::ScanMode;
use crate::services::{Merging, Settings};
use crate::task::Task;
use crate::view::{Outline, Reading};

pub(super) struct Inputs {
    pub reading: Reading,
    pub settings: Settings,
    /// The merge, and the credentials that its commits add.
    pub merging: Result<(Option<Merging>, Vec<Secret>)>,
    pub worktree_status: Result<Option<WorktreeStatus>>,
}

impl Evaluator {
    /// Only the merge waits for `outline`.
    pub(super) fn inputs<O: Borrow<Outline> + Send>(
        &self,
        task: &Task,
        outline: impl FnOnce() -> Result<O> + Send,
        reading: impl FnOnce() -> Result<Reading> + Send,
        scan: ScanMode,
    ) -> Result<(O, Inputs)> {
        let merge = |outline: &Outline| {
            let merging = self.merges.merging(outline)?;
            let secrets = (merging.as_ref()).map(|it| self.secrets.in_commits(outline, it));
            Ok((merging, secrets.transpose()?.unwrap_or_default()))
        };
        let merged = || outline().map(|outline| (merge(outline.borrow()), outline));
        let checkouts = || -> Result<_> {
            let checkouts = self.worktrees.list()?;
            let settings = (self.configs).settings_with(&checkouts, Some(&task.target), scan)?;
            let status = self.checkouts.worktree_status_in(task, &checkouts, scan);
            Ok((settings, status))
        };
        let (merged, (reading, checkouts)) =
            (self.host).both(merged, || self.host.both(reading, checkouts));
        let ((merging, outline), (settings, worktree_status)) = (merged?, checkouts?);
        let inputs = Inputs {
            reading: reading?,
            settings,
            merging,
            worktree_status,
        };
        Ok((outline, inputs))
    }
}
