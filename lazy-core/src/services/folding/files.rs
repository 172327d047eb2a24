//! The folds that follow from one file alone.

use super::{Folding, key};
use crate::base::{BranchName, RepoPath, Result};
use crate::diff::{Change, Entry, FileDiff, FileFolds, Side};
use crate::task::CommitRange;

impl Folding {
    /// The files of `change`, which is that of `range`, that count as generated on `target`.
    pub(super) fn generated(
        &self,
        target: &BranchName,
        range: &CommitRange,
        change: &Change,
    ) -> Result<Vec<usize>> {
        // A parent task's attributes are a task's own too.
        let Some(tip) = self.branches.top_level_tip(target)? else {
            return Ok(Vec::new());
        };
        // Not keyed by the tip, which moves with every landing.
        let attributes = (self.objects).cached("attributes", &tip, || {
            Ok(self.git.attributes_digest(&tip)?)
        })?;
        let inputs = (attributes, &range.base, key(change));
        self.objects.cached("generated", inputs, || {
            let entries = change.entries();
            let paths = Vec::from_iter(entries.iter().flat_map(Entry::names));
            let mut marked = self.git.generated(&tip, &paths)?;
            // Once the task has landed, the tip has the attributes that the task added.
            if entries.iter().any(Entry::is_attributes_file) {
                marked = self.git.generated(&range.base, &Vec::from_iter(&marked))?;
            }
            let is_marked = |path: &RepoPath| marked.contains(path);
            let files = (0..entries.len()).filter(|&file| entries[file].is_generated(is_marked));
            Ok(files.collect())
        })
    }

    /// A lockfile keeps its table and its alerts even if it is marked as generated.
    pub(super) fn of_file(&self, diff: &FileDiff<'_>, is_generated: bool) -> FileFolds {
        (diff.lockfile_folds())
            .or_else(|| is_generated.then(|| diff.generated_folds()))
            .or_else(|| self.format_folds(diff))
            .unwrap_or_default()
    }

    fn format_folds(&self, diff: &FileDiff<'_>) -> Option<FileFolds> {
        diff.may_be_reformatted().then_some(())?;
        let entry = diff.entry();
        let old_path = entry.old_path.as_ref().unwrap_or(&entry.path);
        let old = self.syntax.leaves(old_path, diff.text(Side::Old))?;
        let new = self.syntax.leaves(&entry.path, diff.text(Side::New))?;
        Some(diff.format_folds(&old, &new))
    }
}
