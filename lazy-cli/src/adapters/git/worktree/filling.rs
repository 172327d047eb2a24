//! Writing the files of a new checkout, so that an incomplete one is never mistaken for complete.

use std::fs::{self, File};

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Git, Kept, PortResult, Renames};

use super::trash::Trash;
use super::{files, index};
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::FileContext;

impl CheckoutPaths<'_> {
    /// Writes the files and the index of a checkout that has neither.
    pub fn fill(&self, revision: &str) -> PortResult<()> {
        // The git of a killed lazy may still be running, and must not write this index.
        let draft = format!("index.{}", disk::random_name(&self.git_dir)?);
        let (draft, index) = (self.git_dir.join(draft), self.git_dir.join("index"));
        let call = self.git("read-tree -m -u").arg(revision);
        call.env("GIT_INDEX_FILE", &draft).run()?;
        fs::rename(draft, &index).context("write", index)
    }

    /// Applies the saved uncommitted work to a new checkout. New files that are `in_trash` are
    /// skipped, since the trash has their exact bytes, mode and time.
    pub fn restore(&self, kept: &Kept, in_trash: impl Fn(&RepoPath) -> bool) -> PortResult<()> {
        let head = self.head_tree()?;
        let change = self.repository.change(&head, &kept.tree, Renames::Ignore)?;
        self.git("read-tree --reset -u").ids([&kept.tree]).run()?;
        let paths = change.entries().iter().map(|entry| entry.path.clone());
        self.check_out_sparse(&paths.collect::<Vec<_>>())?;
        let staged = kept.staged.as_ref().unwrap_or(&head);
        self.git("read-tree --reset").ids([staged]).run()?;

        let mut disk = Disk::new(&self.root);
        for entry in change.entries().iter().filter(|entry| entry.old.is_none()) {
            if in_trash(&entry.path) && disk.probe(&entry.path)? == Found::File {
                let file = disk::join(&self.root, entry.path.as_bytes());
                fs::remove_file(&file).context("delete", file)?;
            }
        }
        Ok(())
    }

    /// Writes those of `paths` that a sparse checkout leaves out, and returns whether there were
    /// any.
    pub fn check_out_sparse(&self, paths: &[RepoPath]) -> PortResult<bool> {
        if !self.git_dir.join("info/sparse-checkout").exists() {
            return Ok(false);
        }
        let index = self.index()?;
        let entries = (paths.iter()).filter_map(|path| index::find(&index, path.as_bytes()));
        let left_out = entries.filter(|entry| entry.skip_worktree);
        let left_out: Vec<_> = left_out.map(|entry| &entry.path).collect();
        if left_out.is_empty() {
            return Ok(false);
        }
        let call = self.git("update-index -z --no-skip-worktree --stdin");
        call.input(index::path_list(left_out.iter().copied()))
            .run()?;
        self.check_out_files(&left_out).map(|()| true)
    }

    /// Writes files that are missing, as the index has them.
    pub fn check_out_files(&self, paths: &[&RepoPath]) -> PortResult<()> {
        let call = self.git("checkout-index -z --index --stdin");
        (call.input(index::path_list(paths.iter().copied())).run()).map(drop)
    }

    /// Takes the lock that shows that an unfinished worktree is still being made.
    pub fn try_lease(&self) -> Option<File> {
        let lease = crate::adapters::host::open_to_lock(self.git_dir.join("locked")).ok()?;
        lease.try_lock().ok().map(|()| lease)
    }

    /// Removes an unfinished worktree whose creating process has died. Its folder goes to the
    /// trash, in case somebody has written there. The caller holds the lock on the records.
    pub fn drop_if_abandoned(&self) -> PortResult<()> {
        let Some(_lease) = self.try_lease().filter(|_| self.is_unfinished()) else {
            return Ok(());
        };
        if self.root.exists() {
            Trash::unlisted(self, "unfinished").take(self.root.as_std_path(), b"worktree")?;
        }
        // `git worktree remove` dies on a record that is half written.
        let doomed = self.repository.state_dir().join("unfinished-worktree");
        let delete = || {
            files::delete_tree(doomed.as_std_path())?;
            fs::rename(&self.git_dir, &doomed)?;
            files::delete_tree(doomed.as_std_path())
        };
        delete().context("delete", &self.git_dir)
    }
}
