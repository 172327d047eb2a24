//! Counting a task's pending protected files for the inbox.

use super::Tasks;
use crate::accept::Protection;
use crate::base::Result;
use crate::config::Config;
use crate::task::{CommitRange, TaskRow};
use crate::view::{ProtectedFile, Reading};

impl Tasks {
    /// Most tasks change no protected file, and their events are not read.
    pub(super) fn pending_protected(
        &self,
        row: &TaskRow,
        range: &CommitRange,
        reading: &Reading,
        config: Option<&Config>,
    ) -> Result<usize> {
        let (change, default) = (self.objects.change(range)?, Config::default());
        let config = config.unwrap_or(&default);
        let mut files = Vec::from_iter(change.entries().iter().enumerate());
        files.retain(|(_, entry)| Protection::of(entry, config) == Protection::Needed);
        if !files.is_empty() {
            let task = self.log.load(&row.code)?;
            files.retain(|&(file, entry)| {
                let digest = reading.file_digest(&change, file);
                let protected = ProtectedFile::new(&task, entry, Some(file), digest);
                protected.approved_by.is_none()
            });
        }
        Ok(files.len())
    }
}
