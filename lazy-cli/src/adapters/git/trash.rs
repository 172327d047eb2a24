//! The folders that hold a removed worktree's untracked files for two weeks.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::ports::PortResult;
use lazy_core::internal::task::TaskCode;

use super::error::FileContext;
use super::{Repository, disk, files};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// One removal's folder, which is made when the first file goes there.
pub struct Trash<'a> {
    repository: &'a Repository,
    task: &'a TaskCode,
    folder: Option<Utf8PathBuf>,
}

impl<'a> Trash<'a> {
    /// Also empties the folders whose time is up.
    pub fn new(repository: &'a Repository, task: &'a TaskCode) -> Self {
        if let Ok(data) = repository.data_dir() {
            empty_expired(&data.join("trash"));
        }
        Self {
            repository,
            task,
            folder: None,
        }
    }

    /// Moves `source` to `name` in the folder.
    pub fn take(&mut self, source: &Path, name: &[u8]) -> PortResult<()> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(self.create()?),
        };
        move_tree(source, &disk::join(folder, name)).context("move to the trash", source)
    }

    pub fn into_folder(self) -> Option<Utf8PathBuf> {
        self.folder
    }

    fn create(&self) -> PortResult<Utf8PathBuf> {
        let trash = self.repository.data_dir()?.join("trash");
        fs::create_dir_all(&trash).context("create", &trash)?;
        let mut number = 1;
        loop {
            let folder = trash.join(format!("{}.{number}", self.task));
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                // Ignored files are where secrets are kept.
                made => {
                    let private = fs::Permissions::from_mode(0o700);
                    let made = made.and_then(|()| fs::set_permissions(&folder, private));
                    return made.context("create", &folder).map(|()| folder);
                }
            }
        }
    }
}

fn move_tree(source: &Path, target: &Path) -> io::Result<()> {
    files::create_parent(target)?;
    // A rename fails across file systems, and for a read-only directory.
    fs::rename(source, target).or_else(|_| {
        files::copy_tree(source, target)?;
        files::delete_tree(source)
    })
}

/// A folder that cannot be deleted now is tried again next time.
fn empty_expired(trash: &Utf8Path) {
    for entry in disk::entries(trash).unwrap_or_default() {
        let filled = entry.metadata().and_then(|folder| folder.modified());
        if filled.is_ok_and(|filled| filled.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = files::delete_tree(&entry.path());
        }
    }
}
