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

/// Fewer files than this are not worth another thread.
const LEAST_PER_THREAD: usize = 500;

/// How many files a thread takes at a time.
const BATCH: usize = 100;

/// A file's inode, size and time of change. All are zero if there is no file.
type State = [u64; 3];

impl CheckoutPaths<'_> {
    /// Like [`Self::scan`], unless the index and the changed paths are as they were when it passed.
    /// `key` identifies `change`.
    pub fn scan_if_changed(&self, change: &Change, key: &Digest) -> Result<(), Halt> {
        let cache = FileCache::new(&self.repository.state_dir());
        let key = Digest::of_parts([b"clear", self.root.as_str().as_bytes(), key.as_ref()]);
        let state = self.state_of(change);
        if state.is_some_and(|now| cache.get(&key).is_some_and(|then| then == now.as_ref())) {
            return Ok(());
        }
        self.scan(&change.without_renames())?;
        if let Some(state) = state {
            cache.put(&key, state.as_ref());
        }
        Ok(())
    }

    /// A digest of the state of the index and of the changed paths. `None` if any was written just
    /// now, or is a directory, whose times do not reflect the files below it.
    fn state_of(&self, change: &Change) -> Option<Digest> {
        let settled = (SystemTime::UNIX_EPOCH + CLOCK_GRAIN).elapsed().ok()?;
        let index = rustix::fs::lstat(self.git_dir.join("index").as_str()).ok()?;
        let index = digest(&[state(&index, settled)?]);
        let batches = Vec::from_iter(change.entries().chunks(BATCH));
        let states = |entries: &&[Entry]| Some(digest(&self.states(entries, settled)?));
        let files = threads::map(&batches, LEAST_PER_THREAD / BATCH, states);
        let files: Vec<Digest> = files.into_iter().collect::<Option<_>>()?;
        Some(Digest::of_parts(files.into_iter().chain([index])))
    }

    /// Most of the time goes to walking a path, so each folder is opened once.
    fn states(&self, entries: &[Entry], settled: Duration) -> Option<Vec<State>> {
        let paths = Vec::from_iter(entries.iter().flat_map(Entry::names).map(split));
        let mut states = Vec::with_capacity(paths.len());
        for paths in paths.chunk_by(|one, next| one.0 == next.0) {
            let folder = self.root.join_os(OsStr::from_bytes(paths[0].0));
            let folder = open(&folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
            for &(_, name) in paths {
                let folder = folder.as_ref().map_err(|error| *error);
                let stat = |folder| statat(folder, name, AtFlags::SYMLINK_NOFOLLOW);
                states.push(match folder.and_then(stat) {
                    Err(Errno::NOENT) => State::default(),
                    found => state(&found.ok()?, settled)?,
                });
            }
        }
        Some(states)
    }
}

/// `None` for a directory, and for a file that changed after `settled`.
fn state(file: &Stat, settled: Duration) -> Option<State> {
    let changed = Duration::new(number(file.st_ctime)?, number(file.st_ctime_nsec)?);
    let tells = changed < settled && !FileType::from_raw_mode(file.st_mode).is_dir();
    tells.then_some([
        number(file.st_ino)?,
        number(file.st_size)?,
        changed.as_nanos() as u64,
    ])
}

fn digest(states: &[State]) -> Digest {
    let numbers = Vec::from_iter(states.as_flattened().iter().map(|it| it.to_le_bytes()));
    Digest::of(numbers.as_flattened())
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
