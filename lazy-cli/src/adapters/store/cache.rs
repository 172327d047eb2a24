//! A file for each cached value. The folder can be deleted at any time.

use std::fs;
use std::io::{self, Write};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Cache, Digest};
use tempfile::NamedTempFile;

const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// `cache/` in the state directory.
#[derive(Debug)]
pub struct FileCache {
    dir: Utf8PathBuf,
}

impl FileCache {
    /// The folder is created when first needed.
    pub fn new(state_dir: &Utf8Path) -> Self {
        Self {
            dir: state_dir.join("cache"),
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

    fn sweep(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.dir)? {
            let entry = entry?;
            if entry
                .metadata()?
                .modified()?
                .elapsed()
                .is_ok_and(|age| age > LIFETIME)
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Cache for FileCache {
    fn get(&self, key: &Digest) -> Option<Vec<u8>> {
        fs::read(self.dir.join(key.to_string())).ok()
    }

    fn put(&self, key: &Digest, bytes: &[u8]) {
        // A value that cannot be kept is computed again next time.
        let _ = self.write(key, bytes);
        // Keys are hashes, so this happens for one write in 256.
        if key.as_ref().first() == Some(&0) {
            let _ = self.sweep();
        }
    }
}
