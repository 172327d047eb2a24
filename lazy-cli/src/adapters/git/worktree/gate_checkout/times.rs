//! Keeping a build cache from taking one version of a file for another.
//!
//! Python's `.pyc` files, among others, know a source by its size and by its time in whole seconds.

use std::fs::File;
use std::time::{Duration, SystemTime};

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Change, ObjectId};

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk;
use crate::adapters::git::error::{FileContext, Halt};
use crate::adapters::git::worktree::files;

/// How far the clock that stamps files may lag behind the system's.
const CLOCK_TICK: Duration = Duration::from_millis(20);

impl CheckoutPaths<'_> {
    /// Like [`Self::switch`], whose `change` is given. A file that comes out with the size and the
    /// second that it had is dated to the next second, and this returns once that has begun.
    pub(super) fn switch_with_new_times(
        &self,
        change: &Change,
        old: &ObjectId,
        new: &ObjectId,
    ) -> Result<(), Halt> {
        let entries = change.entries().iter();
        let paths: Vec<RepoPath> = entries.map(|entry| entry.path.clone()).collect();
        let before = files::stamps(&self.root, &paths).unwrap_or_default();
        self.switch(old, new)?;
        let mut latest = None;
        for (path, now) in files::stamps(&self.root, &paths).unwrap_or_default() {
            let file = disk::join(&self.root, path.as_bytes());
            let was = before.get(&path).map(|was| (was.size, was.modified.0));
            let is_file = || file.symlink_metadata().is_ok_and(|found| found.is_file());
            if was == Some((now.size, now.modified.0)) && is_file() {
                let time = SystemTime::UNIX_EPOCH + Duration::from_secs(now.modified.0 as u64 + 1);
                (File::open(&file).and_then(|file| file.set_modified(time)))
                    .context("set the time of", &file)?;
                latest = latest.max(Some(time));
            }
        }
        let Some(latest) = latest else {
            return Ok(());
        };
        let ahead = latest.duration_since(SystemTime::now()).unwrap_or_default();
        std::thread::sleep(ahead.min(Duration::from_secs(1)) + CLOCK_TICK);
        self.refresh_index()
    }
}
