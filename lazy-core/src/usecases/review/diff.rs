//! Reading a task's hunks and lines as values.

use std::ops::ControlFlow;

use super::Reviews;
use crate::base::{RepoPath, Result};
use crate::diff::Entry;
use crate::view::{FileChange, Review, TaskDetails};

impl Reviews {
    /// The hunks and lines of `files` in the order given, at the commit that `details` describe.
    ///
    /// The result is held in memory, so read a large change by file or by
    /// [region](TaskDetails::regions). It is an error if a path is not in the change.
    ///
    /// ```
    /// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
    /// let details = project.show(&lazy_core::Actor::Owner, &"fix-parser".parse()?)?;
    /// for file in project.reviews().diff(&details, details.files())? {
    ///     let unread = file.hunks().iter().filter(|hunk| !hunk.is_read());
    ///     println!("{}: {} unread", file.path(), unread.count());
    /// }
    /// # Ok(()) }
    /// ```
    pub fn diff<'a>(
        &self,
        details: &TaskDetails,
        files: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Vec<FileChange>> {
        let outline = &details.review.outline;
        let files = files.into_iter().map(|path| {
            (outline.change.position(path)).map_or_else(|| outline.file(&path.to_text()), Ok)
        });
        let files = files.collect::<std::result::Result<Vec<usize>, _>>()?;
        self.file_changes(&details.review, &files)
    }

    pub(super) fn file_changes(&self, review: &Review, files: &[usize]) -> Result<Vec<FileChange>> {
        let (outline, reading) = (&review.outline, &review.reading);
        let entries: Vec<&Entry> = files.iter().map(|&file| outline.entry(file)).collect();
        let mut changes = Vec::with_capacity(files.len());
        self.each_diff(
            outline,
            &entries,
            |at, diff| FileChange::new(diff, files[at], reading),
            |change| {
                changes.push(change);
                ControlFlow::Continue(())
            },
        )?;
        Ok(changes)
    }
}
