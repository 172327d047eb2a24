//! What is on disk at a repository's paths, found without following a link.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, DirEntry, File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{PortError, PortResult, text};

use super::error::{FileContext, if_present};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Nothing,
    /// A regular file or a link.
    File,
    Directory,
    /// A pipe, a socket or a device.
    Special,
    /// This ancestor of the path is not a directory.
    Behind(RepoPath),
}

/// A checkout's files. Directories are cached, so use a new value for each scan.
pub struct Disk<'a> {
    root: &'a Utf8Path,
    directories: HashSet<Vec<u8>>,
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Utf8Path) -> Self {
        let directories = HashSet::new();
        Self { root, directories }
    }

    pub fn probe(&mut self, path: &RepoPath) -> PortResult<Found> {
        for ancestor in ancestors(path) {
            if self.directories.contains(ancestor) {
                continue;
            }
            match lstat(&join(self.root, ancestor))? {
                None => return Ok(Found::Nothing),
                Some(found) if found.is_dir() => self.directories.insert(ancestor.into()),
                Some(_) => return Ok(Found::Behind(RepoPath::from_bytes(ancestor))),
            };
        }
        Ok(match lstat(&join(self.root, path.as_bytes()))? {
            None => Found::Nothing,
            Some(found) if found.is_dir() => Found::Directory,
            Some(found) if found.is_file() || found.is_symlink() => Found::File,
            Some(_) => Found::Special,
        })
    }
}

pub fn join(root: impl AsRef<Path>, path: &[u8]) -> PathBuf {
    root.as_ref().join(OsStr::from_bytes(path))
}

pub fn lstat(path: &Path) -> PortResult<Option<Metadata>> {
    if_present(fs::symlink_metadata(path)).context("read", path)
}

/// The entries of a directory, or none if it does not exist.
pub fn entries(dir: impl AsRef<Path>) -> PortResult<Vec<DirEntry>> {
    let entries = fs::read_dir(&dir).and_then(Iterator::collect);
    Ok((if_present(entries).context("read", dir)?).unwrap_or_default())
}

/// Whether an entry is a directory itself, rather than a link to one.
pub fn is_dir(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}

/// The path of `entry`, which was found in `dir`. The root is the empty path.
pub fn child(dir: &RepoPath, entry: &DirEntry) -> RepoPath {
    let separator: &[u8] = if dir.as_bytes().is_empty() { b"" } else { b"/" };
    RepoPath::from_bytes([dir.as_bytes(), separator, entry.file_name().as_bytes()].concat())
}

/// The directories above `path`, outermost first.
pub fn ancestors(path: &RepoPath) -> impl Iterator<Item = &[u8]> {
    let bytes = path.as_bytes();
    let slashes = (0..bytes.len()).filter(|at| bytes[*at] == b'/');
    slashes.map(|at| &bytes[..at])
}

/// A test of whether a path is at or below any of `roots`.
pub fn within(roots: &[RepoPath]) -> impl Fn(&RepoPath) -> bool {
    let roots = roots.iter().map(RepoPath::as_bytes);
    let roots: HashSet<_> = (roots.map(|root| root.strip_suffix(b"/").unwrap_or(root))).collect();
    move |path| roots.contains(path.as_bytes()) || ancestors(path).any(|dir| roots.contains(dir))
}

/// Whether `path` is valid in a git tree, and so cannot lead out of a checkout.
pub fn is_plain(path: &RepoPath) -> bool {
    let mut components = path.as_bytes().split(|byte| *byte == b'/');
    components.all(|name| !matches!(name, b"" | b"." | b".." | b".git") && !name.contains(&0))
}

/// An absolute `path` with its links resolved, as far as it exists.
pub fn resolve(path: &Utf8Path) -> PortResult<Utf8PathBuf> {
    if let Ok(real) = fs::canonicalize(path) {
        return utf8(real);
    }
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return Ok(path.into());
    };
    let mut resolved = resolve(parent)?;
    if last == Utf8Component::ParentDir {
        resolved.pop();
    } else {
        resolved.push(last);
    }
    fs::canonicalize(&resolved).map_or(Ok(resolved), utf8)
}

pub fn utf8(path: PathBuf) -> PortResult<Utf8PathBuf> {
    Utf8PathBuf::from_path_buf(path).map_err(not_utf8)
}

pub fn not_utf8(path: impl AsRef<Path>) -> PortError {
    let path = path.as_ref().to_string_lossy();
    let message = format!(
        "The path of {}, or of its git directory, is not UTF-8. Rename the directory.",
        text::visible_line(&path)
    );
    PortError::new("path-not-utf8", message)
}

/// Opens a file to lock and append to, creating it and its directory if needed.
pub fn open_lock(path: &Utf8Path) -> PortResult<File> {
    fs::create_dir_all(path.parent().unwrap_or(path)).context("create", path)?;
    let mut options = File::options();
    (options.read(true).append(true).create(true).open(path)).context("open", path)
}

/// Sixteen random digits, to name something new in `dir`.
pub fn random_name(dir: &Utf8Path) -> PortResult<String> {
    let random = getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()));
    Ok(format!(
        "{:016x}",
        random.context("create a file name in", dir)?
    ))
}

/// A directory that is deleted when it is dropped, and its path.
pub fn temporary() -> PortResult<(tempfile::TempDir, Utf8PathBuf)> {
    let dir = tempfile::tempdir().context("write in", std::env::temp_dir())?;
    let path = utf8(dir.path().into())?;
    Ok((dir, path))
}
