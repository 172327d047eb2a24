//! Repairing worktrees after the repository is moved, and unregistering them in a copy.

use crate::base::{Result, text};
use crate::ports::{Repair, Rows};
use crate::services::Checkouts;
use crate::task::Event;

impl Checkouts {
    /// Returns notes for the user. A failure becomes a note, so that reading still works.
    pub(crate) fn repair_worktrees(&self) -> Vec<String> {
        self.record_repairs().unwrap_or_else(|error| {
            vec![format!(
                "The worktrees could not be repaired. The next lazy command tries again.\n{error}"
            )]
        })
    }

    fn record_repairs(&self) -> Result<Vec<String>> {
        let repairs = self.worktrees.repair()?;
        if repairs.is_empty() {
            return Ok(Vec::new());
        }
        let rows = self.store.rows(Rows::All)?;
        let (mut repaired, mut disowned) = (Vec::new(), Vec::new());
        for repair in &repairs {
            let (from, to) = match repair {
                Repair::Relinked(path) => (path, Some(path)),
                Repair::Moved { from, to } => (from, Some(to)),
                Repair::Disowned(path) => (path, None),
            };
            match to {
                Some(to) => repaired.push(to),
                None => disowned.push(from),
            }
            let has_moved = |path: Option<_>| path == Some(from) && path != to;
            for row in rows.iter().filter(|row| has_moved(row.worktree.as_ref())) {
                self.log
                    .note(&row.code, Event::WorktreeMoved(to.cloned()))?;
            }
        }
        let notes = [
            (
                "The repository has moved, and these worktrees now point to its new location:",
                repaired,
            ),
            (
                "This repository is a copy. These worktrees still belong to the original, and \
                 `lazy path` creates new ones:",
                disowned,
            ),
        ];
        let told = notes.into_iter().filter(|(_, paths)| !paths.is_empty());
        Ok((told.map(|(what, paths)| format!("{what}\n{}", text::bullets(paths, 20)))).collect())
    }
}
