//! Remembering that nothing in a checkout was in a change's way. A review asks again and again,
//! and a look at the files' times is much cheaper than the scan. A landing never relies on it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use lazy_core::internal::diff::{Digest, ObjectId, RepoPath};
use lazy_core::internal::ports::Cache;

use super::disk::{self, Disk, Found};
use super::error::Halt;
use super::site::Site;
use crate::adapters::store::FileCache;

/// A file can be written twice within this without its times showing it.
const CLOCK_GRAIN: Duration = Duration::from_secs(1);

impl Site<'_> {
    /// Like [`Self::scan`], unless the index and the changed paths are as they were when it passed.
    pub fn scan_if_changed(&self, old: &ObjectId, new: &ObjectId) -> Result<(), Halt> {
        let cache = FileCache::new(&self.repository.state_dir());
        let key = Digest::of_parts(["clear", self.root.as_str(), old.as_str(), new.as_str()]);
        let settled = SystemTime::now() - CLOCK_GRAIN;
        // The footprint, and then the paths that it is of.
        if let Some(kept) = cache.get(&key) {
            let mut fields = kept.split(|&byte| byte == 0);
            let (then, paths) = (fields.next(), fields.map(RepoPath::from_bytes));
            if self
                .footprint(paths, settled)
                .is_some_and(|now| then == Some(now.as_bytes()))
            {
                return Ok(());
            }
        }
        let change = self.scan(old, new)?;
        let paths = change.entries().iter().map(|entry| &entry.path);
        if let Some(footprint) = self.footprint(paths.clone().cloned(), settled) {
            let fields: Vec<&[u8]> = [footprint.as_bytes()]
                .into_iter()
                .chain(paths.map(RepoPath::as_bytes))
                .collect();
            cache.put(&key, &fields.join(&0));
        }
        Ok(())
    }

    /// A digest of the state of the index and of `paths`. `None` if any changed after `settled`, or
    /// is a directory, whose times do not tell what is below it.
    fn footprint(
        &self,
        paths: impl Iterator<Item = RepoPath>,
        settled: SystemTime,
    ) -> Option<String> {
        let settled = settled.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        let state = |file: Metadata| {
            let changed = Duration::new(
                file.ctime().try_into().ok()?,
                file.ctime_nsec().try_into().ok()?,
            );
            (changed < settled).then(|| [file.ino(), file.size(), changed.as_nanos() as u64])
        };
        let mut states = vec![state(
            disk::lstat(self.git_dir.join("index").as_std_path()).ok()??,
        )?];
        let mut disk = Disk::new(&self.root);
        for path in paths {
            states.push(match disk.examine(&path).ok()? {
                (Found::Nothing, _) => [0; 3],
                (Found::File, file) => state(file?)?,
                _ => return None,
            });
        }
        let bytes: Vec<u8> = states
            .into_iter()
            .flatten()
            .flat_map(u64::to_le_bytes)
            .collect();
        Some(Digest::of(&bytes).to_string())
    }
}
