//! Caching the fact that nothing in a checkout was in a change's way. A review asks repeatedly, and
//! checking file times is much cheaper than the scan. A landing never relies on this cache.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, SystemTime};

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Cache, Change, Digest, Entry};
use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat, open, statat};
use rustix::io::Errno;

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::error::Halt;
use crate::adapters::git::threads;
use crate::adapters::store::FileCache;

/// A file can be written twice within this interval without its timestamps changing.
const CLOCK_GRAIN: Duration = Duration::from_secs(1);

/// Fewer paths than this are not worth another thread.
const LEAST_PER_THREAD: usize = 500;

impl CheckoutPaths<'_> {
    /// Like [`Self::scan`], unless the index and the changed paths are as they were when it passed.
    pub fn scan_if_changed(&self, change: &Change) -> Result<(), Halt> {
        let cache = FileCache::new(&self.repository.state_dir());
        let root = self.root.as_str().as_bytes();
        let key = Digest::of_parts([b"clear", root, digest_of(change).as_ref()]);
        let scan_cache = self.scan_cache(change);
        if scan_cache.is_some_and(|now| cache.get(&key).is_some_and(|then| then == now.as_ref())) {
            return Ok(());
        }
        self.scan(&change.without_renames())?;
        if let Some(scan_cache) = scan_cache {
            cache.put(&key, scan_cache.as_ref());
        }
        Ok(())
    }

    /// A digest of the state of the index and of the changed paths. `None` if any was written just
    /// now, or is a directory, whose times do not reflect the files below it.
    fn scan_cache(&self, change: &Change) -> Option<Digest> {
        let settled = (SystemTime::UNIX_EPOCH + CLOCK_GRAIN).elapsed().ok()?;
        let state = |file: Stat| {
            let changed = Duration::new(number(file.st_ctime)?, number(file.st_ctime_nsec)?);
            let tells = changed < settled && !FileType::from_raw_mode(file.st_mode).is_dir();
            tells.then_some([
                number(file.st_ino)?,
                number(file.st_size)?,
                changed.as_nanos() as u64,
            ])
        };
        let index = state(rustix::fs::lstat(self.git_dir.join("index").as_str()).ok()?)?;
        let digest = |paths: Vec<&&RepoPath>| {
            let mut states = Vec::with_capacity((paths.len() + 1) * size_of_val(&index));
            states.extend(index.into_iter().flat_map(u64::to_le_bytes));
            // Most of the time goes to walking the path, so each folder is opened once.
            let paths = Vec::from_iter(paths.into_iter().map(|path| split(path)));
            for paths in paths.chunk_by(|one, next| one.0 == next.0) {
                let folder = self.root.join_os(OsStr::from_bytes(paths[0].0));
                let folder = open(&folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
                for &(_, name) in paths {
                    let folder = folder.as_ref().map_err(|error| *error);
                    let stat = |folder| statat(folder, name, AtFlags::SYMLINK_NOFOLLOW);
                    let found = match folder.and_then(stat) {
                        Err(Errno::NOENT) => [0; 3],
                        found => state(found.ok()?)?,
                    };
                    found.iter().for_each(|it| states.extend(it.to_le_bytes()));
                }
            }
            Some(Digest::of(&states))
        };
        let paths = Vec::from_iter(change.entries().iter().flat_map(Entry::names));
        let digests = threads::deal(&paths, LEAST_PER_THREAD, digest).into_iter();
        Some(Digest::of_parts(digests.collect::<Option<Vec<_>>>()?))
    }
}

/// The folder of `path`, and its name there.
fn split(path: &RepoPath) -> (&[u8], &[u8]) {
    let bytes = path.as_bytes();
    bytes.split_at(bytes.len() - path.file_name().len())
}

/// The fields of a `Stat` have different types on each system.
fn number<T: TryInto<N>, N>(field: T) -> Option<N> {
    field.try_into().ok()
}

/// Hashes the change a part at a time, since a buffer for all of it takes longer to fill.
fn digest_of(change: &Change) -> Digest {
    let mut bytes = Vec::new();
    Digest::of_parts(change.entries().chunks(128).map(|entries| {
        bytes.clear();
        spell(entries, &mut bytes);
        Digest::of(&bytes)
    }))
}

/// Appends bytes that no other entries have.
fn spell(entries: &[Entry], bytes: &mut Vec<u8>) {
    for entry in entries {
        for side in [&entry.old, &entry.new] {
            if let Some(blob) = side {
                bytes.extend(blob.mode.octal().as_bytes());
                bytes.extend(blob.id.as_str().as_bytes());
            }
            bytes.push(0);
        }
        bytes.extend(entry.path.as_bytes());
        bytes.push(0);
        bytes.extend(entry.old_path.iter().flat_map(|path| path.as_bytes()));
        bytes.push(0);
    }
}
