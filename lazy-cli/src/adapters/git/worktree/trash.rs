//! The trash folders that hold a removed worktree's untracked files, and restoring those files.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::TaskCode;
use lazy_core::internal::adapter::PortResult;

use super::files;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::error::{FileContext, if_present};
use crate::adapters::git::{Repository, disk};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// In a folder, the git directories of the worktree's submodules.
pub const MODULES: &str = ".git-modules";

/// One removal's folder, which is made when the first file goes there.
pub struct Trash<'a> {
    repository: &'a Repository,
    name: String,
    /// The file that lists the task's folders, so that they are found after the repository moves.
    list: Option<Utf8PathBuf>,
    folder: Option<Utf8PathBuf>,
}

impl<'a> Trash<'a> {
    /// For files that were in the way of a check of `task`.
    pub fn new(repository: &'a Repository, task: &TaskCode) -> Self {
        Self::unlisted_as(repository, format!("{task}+check"))
    }

    /// For the files that are restored if `task` is reopened. Also deletes expired folders.
    pub fn for_removal(repository: &'a Repository, task: &TaskCode) -> Self {
        repository.empty_expired_trash();
        Self {
            repository,
            name: task.to_string(),
            list: Some(repository.trash_list(task.as_str())),
            folder: None,
        }
    }

    /// For files of `checkout` that lazy wrote itself, and that are never restored.
    pub fn unlisted(checkout: &CheckoutPaths<'a>, kind: &str) -> Self {
        let name = checkout.root.file_name().unwrap_or_default();
        Self::unlisted_as(checkout.repository, format!("{name}+{kind}"))
    }

    fn unlisted_as(repository: &'a Repository, name: String) -> Self {
        Self {
            repository,
            name,
            list: None,
            folder: None,
        }
    }

    /// Moves `source` to `name` in the folder.
    pub fn take(&mut self, source: &Path, name: &[u8]) -> PortResult<()> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(self.create()?),
        };
        files::move_tree(source, &disk::join(folder, name)).context("move to the trash", source)
    }

    pub fn into_folder(self) -> Option<Utf8PathBuf> {
        self.folder
    }

    fn create(&self) -> PortResult<Utf8PathBuf> {
        let trash = self.repository.trash_dir()?;
        fs::create_dir_all(&trash).context("create", &trash)?;
        let mut number = 1;
        let folder = loop {
            let folder = trash.join(format!("{}.{number}", self.name));
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                made => break made.context("create", &folder).map(|()| folder)?,
            }
        };
        // Ignored files often contain secrets.
        let private = fs::Permissions::from_mode(0o700);
        fs::set_permissions(&folder, private).context("create", &folder)?;
        if let Some(list) = &self.list {
            let entry = format!("{folder}\0");
            (disk::open_lock(list)?.write_all(entry.as_bytes())).context("write", list)?;
        }
        Ok(folder)
    }
}

impl Repository {
    fn trash_dir(&self) -> PortResult<Utf8PathBuf> {
        Ok(self.data_dir()?.join("trash"))
    }

    fn trash_list(&self, task: &str) -> Utf8PathBuf {
        self.state_dir().join("trash").join(task)
    }

    /// The folders that hold files of `task`, the newest first.
    pub(crate) fn trash_folders(&self, task: &TaskCode) -> Vec<Utf8PathBuf> {
        let listed = fs::read_to_string(self.trash_list(task.as_str())).unwrap_or_default();
        let mut folders: BTreeSet<_> = listed.split('\0').map(Utf8PathBuf::from).collect();
        let trash = self.trash_dir().into_iter();
        let entries = trash.flat_map(|trash| trash.read_dir_utf8().into_iter().flatten().flatten());
        let own = entries.map(|entry| entry.into_path());
        folders.extend(own.filter(|folder| folder.file_stem() == Some(task.as_str())));
        let mut folders: Vec<_> = folders.into_iter().filter(|dir| dir.is_dir()).collect();
        folders.sort_by_key(|folder| folder.extension().and_then(|n| n.parse::<u32>().ok()));
        folders.reverse();
        folders
    }

    /// Lets all of a task's trash expire.
    pub(crate) fn unlist_trash(&self, task: &TaskCode) -> PortResult<()> {
        let list = self.trash_list(task.as_str());
        (if_present(fs::remove_file(&list)).map(drop)).context("delete", list)
    }

    /// A folder that cannot be emptied now is tried again next time.
    fn empty_expired_trash(&self) {
        for expired in self.expired_trash() {
            let _ = expired.delete();
        }
    }

    pub(in crate::adapters::git) fn expired_trash(&self) -> Vec<Expired> {
        let mut entries = self.trash_dir().and_then(disk::entries).unwrap_or_default();
        entries.retain(|entry| {
            let filled = entry.metadata().and_then(|folder| folder.modified());
            filled.is_ok_and(|filled| filled.elapsed().is_ok_and(|age| age > KEPT_FOR))
        });
        let expired = |folder: PathBuf| {
            let name = folder
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            Expired {
                may_be_reopened: self.trash_list(&name).exists(),
                name,
                folder,
            }
        };
        entries.iter().map(|entry| expired(entry.path())).collect()
    }
}

/// A trash folder that has been kept for long enough.
pub struct Expired {
    pub folder: PathBuf,
    name: String,
    /// Such a task keeps its nested repositories, because no ref can save them.
    may_be_reopened: bool,
}

impl Expired {
    /// The task or the checkout that its files came from.
    pub fn owner(&self) -> &str {
        self.name.split('+').next().unwrap_or_default()
    }

    /// The folders in it that [`Self::delete`] leaves.
    pub fn spared(&self) -> Vec<PathBuf> {
        let mut repositories = Vec::new();
        if self.may_be_reopened {
            files::find_repositories(&self.folder, &mut repositories);
        }
        repositories
    }

    pub fn delete(&self) -> std::io::Result<()> {
        match self.may_be_reopened {
            true => files::delete_all_but_repositories(&self.folder).map(drop),
            false => files::delete_tree(&self.folder),
        }
    }
}

impl CheckoutPaths<'_> {
    /// Restores the trash of `task`, without overwriting anything. Returns the folders that still
    /// hold files for that reason. If it is interrupted, calling it again does the rest.
    pub fn put_back(&self, task: &TaskCode) -> PortResult<Vec<Utf8PathBuf>> {
        let repository = self.repository;
        let (trash, mut left) = (repository.trash_dir()?, Vec::new());
        for folder in repository.trash_folders(task) {
            // A folder elsewhere may be that of the repository that this one was copied from.
            let moves = folder.starts_with(&trash);
            let mut is_whole = true;
            for entry in disk::entries(&folder)? {
                let target = match entry.file_name() == MODULES {
                    true => self.git_dir.join("modules").into(),
                    false => self.root.as_std_path().join(entry.file_name()),
                };
                is_whole &= put_back(&entry.path(), &target, moves)?;
            }
            if !is_whole {
                left.push(folder);
            } else if moves {
                files::delete_tree(folder.as_std_path()).context("delete", folder)?;
            }
        }
        self.relink_submodules()?;
        self.update_submodules()?;
        if left.is_empty() {
            repository.unlist_trash(task)?;
        }
        Ok(left)
    }
}

/// Whether any of `folders` has a file at `path`.
pub fn holds(folders: &[Utf8PathBuf], path: &[u8]) -> bool {
    let has = |folder: &Utf8Path| disk::join(folder, path).symlink_metadata().is_ok();
    folders.iter().any(|folder| has(folder))
}

/// Returns whether all of `source` is now at `target`. Follows no symbolic link.
fn put_back(source: &Path, target: &Path, moves: bool) -> PortResult<bool> {
    if files::is_draft(source) {
        return Ok(true);
    }
    let is_dir = disk::lstat(source)?.is_some_and(|found| found.is_dir());
    match disk::lstat(target)? {
        None if moves => files::move_tree(source, target).context("put back", source)?,
        None => files::copy_whole(source, target).context("put back", source)?,
        // Two git directories cannot be merged file by file.
        Some(found) if found.is_dir() && is_dir && !files::is_git_dir(target) => {
            let mut is_whole = true;
            for entry in disk::entries(source)? {
                is_whole &= put_back(&entry.path(), &target.join(entry.file_name()), moves)?;
            }
            return Ok(is_whole);
        }
        Some(_) => return Ok(false),
    }
    Ok(true)
}
