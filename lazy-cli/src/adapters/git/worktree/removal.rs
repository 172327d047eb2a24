//! Removing a worktree. `git worktree remove` deletes ignored files and submodules' commits, even
//! without `--force`, so everything untracked is moved out first.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Mode, PortError, PortResult};
use lazy_core::{RepoPath, TaskCode};

use super::trash::{MODULES, Trash};
use super::{files, index};
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::error::FileContext;
use crate::adapters::git::parse::IndexEntry;
use crate::adapters::git::{Repository, disk};

impl Repository {
    pub(crate) fn remove_worktree(
        &self,
        task: &TaskCode,
        root: &Utf8Path,
    ) -> PortResult<Option<Utf8PathBuf>> {
        let checkout = match self.find_checkout(root)? {
            Some(checkout) if !checkout.is_main() && !checkout.root.is_symlink() => checkout,
            None if !root.exists() => return Ok(None),
            _ => {
                let message = format!(
                    "{root} is not a linked worktree of this repository, so lazy leaves it alone. \
                     Delete it yourself if nothing in it is needed."
                );
                return Err(PortError::new("not-a-worktree", message));
            }
        };
        if checkout.is_unfinished() {
            return self.with_registry(|| checkout.drop_if_abandoned().map(|()| None));
        }
        let tracked = match checkout.has_files() {
            true => checkout.index()?,
            false => Vec::new(),
        };
        checkout.rescue_submodules(task, &tracked)?;
        checkout.keep_stray_commits(task)?;
        // Submodules that are unchanged since lazy checked them out need not go to the trash.
        let unchanged = checkout.with_unchanged_submodules(&tracked)?;

        let mut trash = Trash::for_removal(self, task);
        let mut remove = || {
            let tracked = unchanged.as_ref().unwrap_or(&tracked);
            checkout.clear(&RepoPath::from(""), tracked, &mut trash)?;
            let modules = checkout.git_dir.join("modules");
            if modules.exists() && unchanged.is_none() {
                trash.take(modules.as_std_path(), MODULES.as_bytes())?;
            }
            self.discard(&checkout.root)
        };
        match (remove(), trash.into_folder()) {
            (Ok(()), folder) => Ok(folder),
            (Err(error), None) => Err(error),
            (Err(error), Some(folder)) => Err(PortError::new(
                error.code,
                format!("{error}\nSome untracked files were already moved to {folder}."),
            )),
        }
    }

    /// Deletes a registered worktree that holds nothing to keep. Its record is deleted last, so
    /// that a failure can be retried; git would drop the record even when files remain.
    pub(crate) fn discard(&self, root: &Utf8Path) -> PortResult<()> {
        let Some(checkout) = self
            .find_checkout(root)?
            .filter(|checkout| !checkout.is_main())
        else {
            return Ok(());
        };
        // Rename the folder first: half deleted in place, it would look like a checkout whose files
        // somebody removed.
        let name = checkout.root.file_name().unwrap_or_default();
        let doomed = checkout
            .root
            .with_file_name(format!(".{name}.removed-by-lazy"));
        let _ = fs::rename(&checkout.root, &doomed);
        for dir in [&doomed, &checkout.root] {
            files::delete_tree(dir.as_std_path()).context("delete", dir)?;
        }
        let call = self.git("worktree remove --force --force --");
        self.with_registry(|| call.arg(&checkout.root).run().map(drop))
    }
}

impl CheckoutPaths<'_> {
    /// Moves what is not `tracked` in `dir` to the trash. It walks the directory itself, since git
    /// lists neither a `.git` below the root nor the files in a submodule's directory.
    fn clear(
        &self,
        dir: &RepoPath,
        tracked: &[IndexEntry],
        trash: &mut Trash<'_>,
    ) -> PortResult<()> {
        let place = disk::join(&self.root, dir.as_bytes());
        // Nothing can be moved out of a read-only directory. If making it writable fails, the move
        // will fail too.
        if place
            .metadata()
            .is_ok_and(|found| found.permissions().readonly())
        {
            let _ = fs::set_permissions(&place, fs::Permissions::from_mode(0o700));
        }
        for entry in disk::entries(place)? {
            let path = disk::child(dir, &entry);
            let indexed = index::find(tracked, path.as_bytes());
            let is_kept = path.as_bytes() == b".git"
                || indexed.is_some_and(|indexed| indexed.blob.mode != Mode::Submodule);
            match disk::is_dir(&entry) {
                // Under its own name, this folder would be restored as part of the git directory.
                _ if !is_kept && path.as_bytes().eq_ignore_ascii_case(MODULES.as_bytes()) => {
                    trash.take(&entry.path(), format!("{MODULES}.untracked").as_bytes())?;
                }
                true if !index::below(tracked, &path).is_empty() => {
                    self.clear(&path, tracked, trash)?;
                }
                true if delete_caches(&entry.path())? => {}
                false if is_kept => {}
                _ => trash.take(&entry.path(), path.as_bytes())?,
            }
        }
        Ok(())
    }
}

/// Deletes the caches at or below `dir`. Returns whether nothing else was there.
fn delete_caches(dir: &Path) -> PortResult<bool> {
    if files::is_repository(dir) {
        return Ok(false);
    }
    if files::is_cache(dir) {
        return files::delete_all_but_repositories(dir).context("delete", dir);
    }
    for entry in disk::entries(dir)?
        .iter()
        .filter(|entry| disk::is_dir(entry))
    {
        delete_caches(&entry.path())?;
    }
    Ok(fs::remove_dir(dir).is_ok())
}
