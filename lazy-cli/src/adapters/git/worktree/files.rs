//! Reading and copying the files of checkouts.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use camino::Utf8Path;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{FileRead, PortError, PortResult, Stamp};
use rustix::fs::{Mode, OFlags, openat};

use crate::adapters::git::error::{FileContext, if_present};
use crate::adapters::git::{disk, threads};

/// Fewer files than this are not worth another thread to delete them.
const LEAST_UNLINKED: usize = 128;

/// The name of a copy until it is complete.
const DRAFT: &str = ".lazy-partial-copy";

/// Opening a pipe would otherwise wait for a writer.
const READ: OFlags = OFlags::NONBLOCK
    .union(OFlags::CLOEXEC)
    .union(OFlags::NOCTTY);

pub fn read_inside(checkout: &Utf8Path, path: &Utf8Path, limit: u64) -> PortResult<FileRead> {
    let root = disk::resolve(checkout)?;
    let path = disk::resolve(&root.join(path))?;
    // The git directory holds the store and may hold tokens, and is not part of the checkout.
    let inside = path.strip_prefix(&root).ok();
    let is_git = |name: &str| name.eq_ignore_ascii_case(".git");
    let Some(inside) = inside.filter(|inside| !inside.iter().any(is_git)) else {
        return Ok(FileRead::Outside);
    };
    // One component at a time, so that a link made since `resolve` is not followed.
    let open = || {
        let mut file = File::open(&root)?;
        for name in inside {
            file = openat(&file, name, READ | OFlags::NOFOLLOW, Mode::empty())?.into();
        }
        Ok(file)
    };
    read(&path, open, limit)
}

pub fn read_anywhere(path: &Utf8Path, limit: u64) -> PortResult<FileRead> {
    let open = || Ok(rustix::fs::open(path.as_str(), READ, Mode::empty())?.into());
    match read(path, open, limit)? {
        FileRead::Missing if path.is_symlink() => Err(PortError::new(
            "io-failed",
            format!(
                "{path} is a symbolic link to a file that does not exist. Fix or delete the link."
            ),
        )),
        read => Ok(read),
    }
}

fn read(path: &Utf8Path, open: impl Fn() -> io::Result<File>, limit: u64) -> PortResult<FileRead> {
    let read = || {
        if !path.metadata()?.is_file() {
            return Ok(FileRead::NotAFile);
        }
        let file = open()?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::new();
        if size <= limit {
            file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        }
        Ok(match size.max(bytes.len() as u64) {
            size if size > limit => FileRead::TooLarge(size),
            _ => FileRead::Bytes(bytes),
        })
    };
    Ok((if_present(read()).context("read", path)?).unwrap_or(FileRead::Missing))
}

pub fn stamps(root: &Utf8Path, paths: &[RepoPath]) -> PortResult<BTreeMap<RepoPath, Stamp>> {
    let mut stamps = BTreeMap::new();
    for path in paths {
        if let Some(found) = disk::lstat(&disk::join(root, path.as_bytes()))? {
            let (size, modified) = (found.size(), (found.mtime(), found.mtime_nsec()));
            stamps.insert(path.clone(), Stamp { size, modified });
        }
    }
    Ok(stamps)
}

/// Whether a folder holds only what can be built or fetched again.
pub fn is_cache(dir: &Path) -> bool {
    dir.ends_with("node_modules") || dir.join("CACHEDIR.TAG").is_file()
}

/// Whether a folder is a checkout or a git directory.
pub fn is_repository(dir: &Path) -> bool {
    dir.ends_with(".git") || dir.join(".git").symlink_metadata().is_ok() || is_git_dir(dir)
}

pub fn is_git_dir(dir: &Path) -> bool {
    dir.join("HEAD").is_file() && dir.join("objects").is_dir()
}

/// Whether `path` is what an interrupted [`copy_whole`] left.
pub fn is_draft(path: &Path) -> bool {
    path.ends_with(DRAFT)
}

/// Like [`copy_tree`], but `target` appears atomically.
pub fn copy_whole(source: &Path, target: &Path) -> io::Result<()> {
    create_parent(target)?;
    let draft = target.with_file_name(DRAFT);
    delete_tree(&draft)?;
    copy_tree(source, &draft)?;
    if_present(fs::rename(draft, target)).map(drop)
}

pub fn write_whole(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_file_name(DRAFT);
    fs::write(&draft, bytes)?;
    fs::rename(draft, path)
}

pub fn move_tree(source: &Path, target: &Path) -> io::Result<()> {
    create_parent(target)?;
    // A rename fails across file systems, and for a read-only directory.
    fs::rename(source, target).or_else(|_| {
        copy_whole(source, target)?;
        delete_tree(source)
    })
}

/// Adds the files of `source` that `target` lacks, as hard links where the file system has them.
pub fn link_tree(source: &Path, target: &Path) -> io::Result<()> {
    if source.metadata()?.is_dir() {
        fs::create_dir_all(target)?;
        for entry in source.read_dir()? {
            let entry = entry?;
            if_present(link_tree(&entry.path(), &target.join(entry.file_name())))?;
        }
    } else if !target.exists() && fs::hard_link(source, target).is_err() {
        copy_whole(source, target)?;
    }
    Ok(())
}

pub fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Copies a file or a directory to a new place. Links stay links, and pipes and sockets, which hold
/// nothing, are skipped.
pub fn copy_tree(source: &Path, target: &Path) -> io::Result<()> {
    let found = source.symlink_metadata()?;
    if found.is_symlink() {
        std::os::unix::fs::symlink(source.read_link()?, target)?;
    } else if found.is_file() {
        fs::copy(source, target)?;
        // A file's time tells whether anyone has written to it since a command made it.
        File::open(target)?.set_modified(found.modified()?)?;
    } else if found.is_dir() {
        fs::create_dir(target)?;
        for entry in source.read_dir()? {
            let entry = entry?;
            copy_tree(&entry.path(), &target.join(entry.file_name()))?;
        }
        fs::set_permissions(target, found.permissions())?;
    }
    Ok(())
}

/// Deletes a file or a directory, read-only directories included, and follows no link.
pub fn delete_tree(path: &Path) -> io::Result<()> {
    // Unlinking is most of the work, so do it in parallel. Anything left is retried below.
    let mut files = Vec::new();
    if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        list_files(path, &mut files);
    }
    threads::deal(&files, LEAST_UNLINKED, |files| {
        files.into_iter().try_for_each(fs::remove_file)
    });
    delete_rest(path)
}

/// Deletes everything in `dir` except repositories at any depth. Returns whether there were no
/// repositories.
pub fn delete_all_but_repositories(dir: &Path) -> io::Result<bool> {
    let mut repositories = Vec::new();
    find_repositories(dir, &mut repositories);
    delete_around(dir, &repositories)?;
    Ok(repositories.is_empty())
}

/// Uses the names that each folder lists, which saves many look-ups in a large tree.
pub fn find_repositories(dir: &Path, found: &mut Vec<PathBuf>) {
    let entries = disk::entries(dir).unwrap_or_default();
    let is_sign = |entry: &fs::DirEntry| entry.file_name() == ".git" || entry.file_name() == "HEAD";
    if entries.iter().any(is_sign) && is_repository(dir) {
        return found.push(dir.into());
    }
    for entry in entries.iter().filter(|entry| disk::is_dir(entry)) {
        find_repositories(&entry.path(), found);
    }
}

fn delete_around(path: &Path, spared: &[PathBuf]) -> io::Result<()> {
    let below = spared.iter().filter(|spared| spared.starts_with(path));
    match &below.cloned().collect::<Vec<_>>()[..] {
        [] => delete_tree(path),
        [only] if only == path => Ok(()),
        below => (path.read_dir()?).try_for_each(|entry| delete_around(&entry?.path(), below)),
    }
}

fn list_files(dir: &Path, files: &mut Vec<PathBuf>) {
    for entry in disk::entries(dir).unwrap_or_default() {
        match disk::is_dir(&entry) {
            true => list_files(&entry.path(), files),
            false => files.push(entry.path()),
        }
    }
}

fn delete_rest(path: &Path) -> io::Result<()> {
    let Some(found) = if_present(path.symlink_metadata())? else {
        return Ok(());
    };
    if !found.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        (path.read_dir()?).try_for_each(|entry| delete_rest(&entry?.path()))?;
        fs::remove_dir(path)
    })
}
