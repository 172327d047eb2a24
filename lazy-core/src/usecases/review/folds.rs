//! What is folded in a task's change.

use std::sync::Arc;

use super::Reviews;
use crate::base::Result;
use crate::diff::Folds;
use crate::view::{FileToRead, Outline, TaskDetails};

impl Reviews {
    /// For each changed file in walkthrough order, the lines that need no reading and why.
    ///
    /// ```
    /// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
    /// let details = project.show(&lazy_core::Actor::Owner, &"fix-parser".parse()?)?;
    /// for file in project.reviews().folds(&details)? {
    ///     println!("{}: {} lines to read", file.path(), file.to_read());
    /// }
    /// # Ok(()) }
    /// ```
    pub fn folds(&self, details: &TaskDetails) -> Result<Vec<FileToRead>> {
        let mut review = details.review.clone();
        self.fold(&mut review.outline)?;
        let (outline, lines) = (&review.outline, review.to_read());
        let file = |file| FileToRead {
            path: outline.entry(file).path.clone(),
            lines: lines[file],
            folded: outline.folded(file).cloned().unwrap_or_default(),
        };
        Ok(outline.order().into_iter().map(file).collect())
    }
}

#[doc(hidden)]
impl Reviews {
    /// Gives `outline` its folds. The first time, that may take as long as parsing the change.
    pub fn fold(&self, outline: &mut Outline) -> Result<()> {
        if let Some(range) = outline.range.as_ref().filter(|_| can_fold(outline)) {
            let target = &outline.task.target;
            let settings = self.folding.settings(target)?;
            let folds = (self.folding).folds((target, &settings), range, &outline.change)?;
            outline.folds = Some(for_view(outline, folds));
        }
        Ok(())
    }

    /// Gives `outline` the folds that were last found for its change, if any, without waiting. A
    /// view that starts with these calls [`Self::fold`] after its first paint.
    pub fn fold_if_known(&self, outline: &mut Outline) {
        if can_fold(outline) {
            let known = self.folding.known(outline);
            outline.folds = known.map(|folds| for_view(outline, folds));
        }
    }
}

/// Within one round, turn or commit, moved or reformatted code may be the task's own, and unread. Marking
/// it read there would cover lines that were never on show.
fn for_view(outline: &Outline, mut folds: Folds) -> Arc<Folds> {
    if outline.range.as_ref() != outline.whole_range() {
        folds.files.retain(|_, file| file.is_data());
    }
    Arc::new(folds)
}

/// Folds name the changed lines of the exact diff, and one that ignores whitespace has others.
fn can_fold(outline: &Outline) -> bool {
    !outline.ignores_whitespace()
}
