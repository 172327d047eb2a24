//! Copying one checkout's installed dependencies to another.
//!
//! A link to them would not do: a workspace's packages would resolve to the first checkout's code.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, io};

use camino::Utf8Path;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::PortResult;

use super::files;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::{FileContext, if_present};

/// A file that is larger is no script, and no list of paths.
const MAX_REWRITTEN_BYTES: u64 = 1 << 20;

struct Copier<'a> {
    from: &'a Utf8Path,
    into: &'a Utf8Path,
    stop: &'a dyn Fn() -> bool,
}

pub fn copy(
    from: &Utf8Path,
    into: &Utf8Path,
    paths: &[RepoPath],
    stop: &dyn Fn() -> bool,
) -> PortResult<()> {
    let copier = Copier { from, into, stop };
    for path in paths {
        if disk::is_plain(path) && Disk::new(into).probe(path)? == Found::Nothing {
            let [source, target] = [from, into].map(|root| disk::join(root, path.as_bytes()));
            if_present(copier.copy_top(&source, &target)).context("copy", source)?;
        }
    }
    Ok(())
}

impl Copier<'_> {
    fn copy_top(&self, source: &Path, target: &Path) -> io::Result<()> {
        files::create_parent(target)?;
        match source.is_symlink() {
            true => symlink(source.canonicalize()?, target),
            false => self.copy(source, target),
        }
    }

    fn copy(&self, source: &Path, target: &Path) -> io::Result<()> {
        let found = source.symlink_metadata()?;
        if found.is_dir() {
            fs::create_dir(target)?;
            for entry in source.read_dir()?.take_while(|_| !(self.stop)()) {
                let entry = entry?;
                if_present(self.copy(&entry.path(), &target.join(entry.file_name())))?;
            }
            return Ok(());
        }
        if found.is_symlink()
            && let Ok(inside) = source.read_link()?.strip_prefix(self.from)
        {
            return symlink(self.into.as_std_path().join(inside), target);
        }
        if found.is_file()
            && found.len() <= MAX_REWRITTEN_BYTES
            && may_name_checkout(source)
            && let Ok(text) = fs::read_to_string(source)
        {
            fs::write(target, text.replace(self.from.as_str(), self.into.as_str()))?;
            return fs::set_permissions(target, found.permissions());
        }
        files::copy_tree(source, target)
    }
}

/// An environment's scripts and Python's editable installs hold absolute paths.
fn may_name_checkout(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    (file.parent()).is_some_and(|dir| dir.ends_with("bin") || dir.ends_with(".bin"))
        || name.starts_with("__editable__")
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
}
