//! With `core.fileMode=false`, a file can be executable in a checkout and not in its commit.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Mode, PortResult};

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::worktree::index;

const EXECUTABLE: u32 = 0o111;

/// A file, with the permissions that it had.
pub type Permitted = (RepoPath, u32);

impl CheckoutPaths<'_> {
    /// Those of `paths` that are executable here, and would not be once they land.
    pub(super) fn executable_only_here(&self, paths: &[RepoPath]) -> PortResult<Vec<Permitted>> {
        let mut found = Vec::new();
        for path in paths {
            let file = disk::lstat(&disk::join(&self.root, path.as_bytes()))?;
            let mode = file
                .filter(|file| file.is_file())
                .map(|file| file.permissions().mode());
            found.extend(
                mode.filter(|mode| mode & EXECUTABLE != 0)
                    .map(|mode| (path.clone(), mode)),
            );
        }
        if !found.is_empty() {
            let index = self.index()?;
            let committed = |path: &RepoPath| Some(index::find(&index, path.as_bytes())?.blob.mode);
            found.retain(|(path, _)| committed(path) == Some(Mode::File));
        }
        Ok(found)
    }

    /// Removes the executable bits from `files`, or restores them. A file system that has no such
    /// bits may refuse, and the main checkout then has none either.
    pub(super) fn set_executable(&self, files: &[Permitted], executable: bool) -> PortResult<()> {
        let mut disk = Disk::new(&self.root);
        for (path, mode) in files {
            let file = disk::join(&self.root, path.as_bytes());
            if disk.probe(path)? == Found::File && !file.is_symlink() {
                let mode = if executable {
                    *mode
                } else {
                    mode & !EXECUTABLE
                };
                let _ = fs::set_permissions(file, fs::Permissions::from_mode(mode));
            }
        }
        Ok(())
    }
}
