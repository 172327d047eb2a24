//! Listing what git does not track. lazy walks the folders itself, since git lists no empty folder
//! and no `.git` below the root.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;

use camino::Utf8Path;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{PortResult, Stamp};

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk;

impl CheckoutPaths<'_> {
    /// A submodule that lazy checked out counts as its files, and any other as one path.
    fn tracked_paths(&self) -> PortResult<Vec<RepoPath>> {
        let (list, mut paths) = (self.submodule_list(), Vec::new());
        for entry in self.index()? {
            let Some(local) = self.local_submodule(&list, &entry.path)? else {
                paths.push(entry.path);
                continue;
            };
            for inside in local
                .checkout
                .tracked_paths()?
                .iter()
                .chain([&".git".into()])
            {
                let path = [entry.path.as_bytes(), b"/", inside.as_bytes()].concat();
                paths.push(RepoPath::from_bytes(path));
            }
        }
        Ok(paths)
    }

    pub(super) fn untracked_paths(&self, except: &[RepoPath]) -> PortResult<Vec<RepoPath>> {
        let tracked = self.tracked_paths()?;
        let known = || tracked.iter().chain(except);
        let files: HashSet<&[u8]> = known().map(RepoPath::as_bytes).collect();
        let folders: HashSet<&[u8]> = known().flat_map(disk::ancestors).collect();
        let (mut found, mut to_read) = (Vec::new(), vec![RepoPath::from("")]);
        while let Some(dir) = to_read.pop() {
            for entry in disk::entries(disk::join(&self.root, dir.as_bytes()))? {
                let path = disk::child(&dir, &entry);
                if path.as_bytes() == b".git" || files.contains(path.as_bytes()) {
                    continue;
                }
                match folders.contains(path.as_bytes()) && disk::is_dir(&entry) {
                    true => to_read.push(path),
                    false => found.push(path),
                }
            }
        }
        // A file system that ignores case or Unicode form may spell a tracked name another way.
        let identity = |path: &[u8]| {
            let found = disk::join(&self.root, path).symlink_metadata().ok()?;
            Some((found.dev(), found.ino()))
        };
        if !found.is_empty() && identity(b".GIT") == identity(b".git") {
            let tracked: HashSet<_> = (files.union(&folders).map(|path| identity(path))).collect();
            found.retain(|path| !tracked.contains(&identity(path.as_bytes())));
        }
        found.sort();
        Ok(found)
    }
}

pub fn files_below(
    root: &Utf8Path,
    path: &RepoPath,
    limit: usize,
) -> PortResult<Vec<(RepoPath, Stamp)>> {
    let (mut files, mut to_read) = (Vec::new(), vec![path.clone()]);
    while let Some(path) = to_read.pop().filter(|_| files.len() < limit) {
        let place = disk::join(root, path.as_bytes());
        let Some(found) = disk::lstat(&place)? else {
            continue;
        };
        // A folder that cannot be read counts as an empty one.
        let entries = found.is_dir().then(|| disk::entries(place).ok()).flatten();
        let mut below: Vec<_> = (entries.iter().flatten())
            .map(|entry| disk::child(&path, entry))
            .collect();
        if below.is_empty() {
            let (size, modified) = (found.size(), (found.mtime(), found.mtime_nsec()));
            files.push((path, Stamp { size, modified }));
        }
        below.sort_by(|a, b| b.cmp(a));
        to_read.extend(below);
    }
    Ok(files)
}
