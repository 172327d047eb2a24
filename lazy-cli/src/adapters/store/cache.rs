//! A file for each cached value. The folder can be deleted at any time.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Cache, Digest};
use tempfile::NamedTempFile;

const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// The disk space that a sweep leaves to the cache.
const BOUND: u64 = 256 << 20;

/// `cache/` in the state directory.
#[derive(Debug)]
pub struct FileCache {
    dir: Utf8PathBuf,
    bound: u64,
}

impl FileCache {
    /// The folder is created when first needed.
    pub fn new(state_dir: &Utf8Path) -> Self {
        Self {
            dir: state_dir.join("cache"),
            bound: BOUND,
        }
    }

    /// A reader sees the whole value or none, since it arrives by a rename.
    fn write(&self, key: &Digest, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.dir)?;
        let mut file = NamedTempFile::new_in(&self.dir)?;
        file.write_all(bytes)?;
        file.persist(self.dir.join(key.to_string()))?;
        Ok(())
    }

    /// The files that have expired or are older than `age`, and the oldest of those that are over the
    /// bound.
    pub(crate) fn stale(&self, age: Duration) -> Vec<PathBuf> {
        let now = SystemTime::now();
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(entries.filter_map(|entry| {
            let found = entry.metadata().ok().filter(|found| found.is_file())?;
            let age = now
                .duration_since(found.modified().ok()?)
                .unwrap_or_default();
            Some((age, found.len().max(found.blocks() * 512), entry.path()))
        }));
        files.sort_unstable();
        let mut used = 0;
        files.retain(|&(its_age, size, _)| {
            used += size;
            its_age >= age.min(LIFETIME) || used > self.bound
        });
        files.into_iter().map(|(_, _, path)| path).collect()
    }

    /// Keys are hashes, so this holds for one small write in 256, and on average once for each
    /// sixteenth of the bound that is written. No count is kept, and most writes cost nothing more.
    fn is_due_for_sweep(&self, key: &Digest, length: usize) -> bool {
        u64::from(key.as_ref()[0]) * (self.bound / 16 / 256) <= length as u64
    }
}

impl Cache for FileCache {
    fn get(&self, key: &Digest) -> Option<Vec<u8>> {
        fs::read(self.dir.join(key.to_string())).ok()
    }

    fn put(&self, key: &Digest, bytes: &[u8]) {
        // A value that cannot be kept is computed again next time.
        let _ = self.write(key, bytes);
        if self.is_due_for_sweep(key, bytes.len()) {
            for file in self.stale(LIFETIME) {
                let _ = fs::remove_file(file);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_alone_keep_the_cache_near_its_bound() {
        let dir = tempfile::tempdir().unwrap();
        let cache = FileCache {
            bound: 4 << 20,
            ..FileCache::new(dir.path().try_into().unwrap())
        };
        let key = |n: u32| Digest::of(&n.to_le_bytes());
        for n in 0..200 {
            cache.put(&key(n), &vec![1; 64 << 10]);
            assert!(cache.dir.read_dir().unwrap().count() <= 96, "after {n}");
        }
        assert!(cache.get(&key(0)).is_none() && cache.get(&key(199)).is_some());
    }
}
