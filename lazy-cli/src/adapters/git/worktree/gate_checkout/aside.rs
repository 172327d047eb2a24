//! Moving untracked files out of a checkout, and back. Each move is one rename, so a file is always
//! complete in one of the two places.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Duplicates, PortResult};

use super::Prepared;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::FileContext;
use crate::adapters::git::worktree::files;
use crate::adapters::git::worktree::trash::Trash;

/// A folder beside `checkout`, if no rename can reach `journal_dir` from there.
pub fn other_dir(checkout: &Utf8Path, journal_dir: &Utf8Path) -> PortResult<Option<Utf8PathBuf>> {
    let device = |path: &Utf8Path| {
        path.metadata()
            .map(|found| found.dev())
            .context("read", path)
    };
    let name = checkout.file_name().unwrap_or_default();
    let beside = checkout.with_file_name(format!(".{name}.set-aside-by-lazy"));
    Ok((device(checkout)? != device(journal_dir)?).then_some(beside))
}

impl Prepared {
    fn batch_dir(&self, batch: usize) -> Utf8PathBuf {
        let dir = self.journal.aside_dir.as_ref().unwrap_or(&self.dir);
        dir.join(format!("files-{batch}"))
    }

    pub(super) fn move_out(&self, batch: usize) -> PortResult<()> {
        let (root, dir) = (&self.journal.checkout, self.batch_dir(batch));
        let mut checkout = Disk::new(root);
        for path in &self.journal.aside[batch] {
            if !matches!(checkout.probe(path)?, Found::Nothing | Found::Behind(_)) {
                let [from, to] = [root, &dir].map(|dir| disk::join(dir, path.as_bytes()));
                rename(&from, &to)?;
            }
        }
        Ok(())
    }

    /// If the checkout is not `present`, the files go to the trash.
    pub(super) fn put_back(
        &self,
        present: bool,
        duplicates: &Duplicates,
        trash: &mut Trash<'_>,
    ) -> PortResult<()> {
        let root = &self.journal.checkout;
        let [delete_old, delete_new] = [&duplicates.delete_old, &duplicates.delete_new]
            .map(|paths| paths.iter().collect::<HashSet<_>>());
        for (batch, paths) in self.journal.aside.iter().enumerate().rev() {
            let dir = self.batch_dir(batch);
            for path in paths {
                let [old, new] = [&dir, root].map(|dir| disk::join(dir, path.as_bytes()));
                if disk::lstat(&old)?.is_none() {
                    continue;
                }
                let delete = |path: &Path| files::delete_tree(path).context("delete", path);
                // One path may be in two batches, and so go to the trash twice.
                let name = [format!("{batch}/").as_bytes(), path.as_bytes()].concat();
                match Disk::new(root).probe(path)? {
                    // In a copy of the repository, the folder belongs to the original.
                    _ if !present => trash.take(&old, &name)?,
                    Found::Nothing => rename(&old, &new)?,
                    Found::Behind(_) => trash.take(&old, &name)?,
                    _ if delete_old.contains(path) => delete(&old)?,
                    _ => {
                        match delete_new.contains(path) {
                            true => delete(&new)?,
                            false => trash.take(&new, &name)?,
                        }
                        rename(&old, &new)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn rename(from: &Path, to: &Path) -> PortResult<()> {
    (files::create_parent(to).and_then(|()| fs::rename(from, to))).context("move", from)
}
