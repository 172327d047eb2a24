//! Completing or discarding an interrupted landing.
//!
//! Running `read-tree` again does not work, because it refuses to overwrite the files that it wrote
//! itself. So each changed file is hashed, and the update continues from the checkout's actual
//! state.

use std::collections::HashSet;
use std::fs;

use lazy_core::internal::adapter::{
    Advance, Busy, Change, Entry, Git, MAX_DIFF_BYTES, Mode, PortError, PortResult, Recovery,
    Renames, text,
};
use lazy_core::{RepoPath, Side};

use super::journal::{Guard, Journal};
use crate::adapters::git::Repository;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::command::wait_until;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::{FileContext, Halt};
use crate::adapters::git::worktree::index::{self, Edits, LOCK_PATIENCE, TemporaryIndex};
use crate::adapters::git::worktree::snapshot::Files;

/// How far the update of one file got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    NotBegun,
    /// The old file is gone, and the new one is not there yet.
    Removed,
    /// The file has only the start of the new content.
    Truncated,
    /// The file is correct on disk, but not yet in the index.
    Written,
    Staged,
    /// Someone else has changed the file.
    Edited,
}

impl Progress {
    fn is_by_the_landing(self) -> bool {
        !matches!(self, Self::NotBegun | Self::Edited)
    }
}

impl Repository {
    /// Any failure here keeps the journal, and is reported to the user.
    pub(crate) fn settle(&self) -> Recovery {
        let settle = || {
            let guard = self.guard()?;
            let Some(journal) = self.read_journal()? else {
                return Ok(Recovery::Nothing);
            };
            match self.resume(&journal, &guard) {
                Ok(true) => Ok(Recovery::Landed(journal.receipt)),
                Ok(false) => self.delete_journal().map(|()| Recovery::Nothing),
                Err(halt) => Ok(Recovery::Stuck(format!(
                    "A merge into `{}` was interrupted. {}\nThen run lazy again.",
                    journal.branch,
                    PortError::from(halt)
                ))),
            }
        };
        settle().unwrap_or_else(|error| Recovery::Stuck(error.message))
    }

    /// Returns whether the landing is complete. If not, it has left nothing behind.
    fn resume(&self, journal: &Journal, guard: &Guard) -> Result<bool, Halt> {
        let Journal {
            branch, old, new, ..
        } = journal;
        let tip = self.tip(branch)?;
        if let Some(tip) = &tip
            && self.is_ancestor(new, tip)?
        {
            return Ok(true);
        }
        let checkout = journal
            .checkout
            .as_ref()
            .map(|root| self.find_checkout(root));
        let checkout = checkout
            .transpose()?
            .flatten()
            .filter(CheckoutPaths::has_files);
        self.await_locks(journal, checkout.as_ref())?;
        let Some(checkout) = checkout.filter(|_| journal.begun) else {
            return Ok(false);
        };

        let change = self.change(old, new, Renames::Ignore)?;
        if tip.as_ref() != Some(old) || checkout.branch()?.as_ref() != Some(branch) {
            checkout.require_no_leftovers(&change)?;
            return Ok(false);
        }
        if checkout.is_untouched(journal)? {
            return Ok(false);
        }
        // The other branch is not verified again: these files are those of the reviewed commit.
        let advance = Advance {
            branch,
            old,
            new,
            verify: &[],
            hooks: true,
            reflog: &journal.reflog,
            receipt: &journal.receipt,
        };
        let (transaction, holder) = self.lock_branch(advance, guard)?;
        holder.unwrap_or(checkout).roll_forward(journal, &change)?;
        transaction.commit()?;
        Ok(true)
    }

    /// A git that was killed leaves its locks, and only a person can tell that it is not running.
    fn await_locks(
        &self,
        journal: &Journal,
        checkout: Option<&CheckoutPaths<'_>>,
    ) -> Result<(), Halt> {
        let mut locks = self.locks(&journal.branch, checkout);
        locks.extend(
            journal
                .others
                .iter()
                .flat_map(|other| self.locks(other, None)),
        );
        locks.sort();
        locks.dedup();
        if wait_until(LOCK_PATIENCE, || !locks.iter().any(|lock| lock.exists())) {
            return Ok(());
        }
        let left = locks.iter().filter(|lock| lock.exists());
        let quoted: Vec<_> = left.map(|lock| text::shell_quote(lock.as_str())).collect();
        Err(Halt::Busy(Busy::Refused(format!(
            "Git left a lock file behind. If no git command is running, remove it: rm {}",
            quoted.join(" ")
        ))))
    }
}

impl CheckoutPaths<'_> {
    /// Whether the landing has changed neither a file nor the index.
    pub fn is_untouched(&self, journal: &Journal) -> PortResult<bool> {
        let change = (self.repository).change(&journal.old, &journal.new, Renames::Ignore)?;
        let progress = self.progress(&change)?;
        Ok(!progress.into_iter().any(Progress::is_by_the_landing))
    }

    fn roll_forward(&self, journal: &Journal, change: &Change) -> Result<(), Halt> {
        let progress = self.progress(change)?;
        let entries = |wanted: &'static [Progress]| {
            let all = change.entries().iter().zip(&progress);
            all.filter_map(|(entry, progress)| wanted.contains(progress).then_some(entry))
        };
        let strange = entries(&[Progress::Truncated, Progress::Edited]);
        let strange: Vec<_> = strange.map(|entry| &entry.path).collect();
        if !strange.is_empty() {
            return Err(Halt::Busy(Busy::Refused(format!(
                "These files in {} match neither the old commit nor the new one. Move each out of \
                 the checkout, and unstage it if it is staged:\n{}",
                self.root,
                text::bullets(strange, 50)
            ))));
        }
        if progress.iter().all(|file| *file == Progress::Staged) {
            return Ok(());
        }

        // Start from the old tree, not from the index, which also has the user's staged edits.
        let old_files = self.repository.files(&journal.old, &[])?;
        let mut files: Files<'_> = old_files.iter().map(|(path, blob)| (path, blob)).collect();
        for entry in entries(&[Progress::Written, Progress::Staged]) {
            match &entry.new {
                Some(blob) => files.insert(&entry.path, blob),
                None => files.remove(&entry.path),
            };
        }
        let reached = TemporaryIndex::new(self, files)?.write_tree()?;
        let mut edits = Edits::new(&reached);
        entries(&[Progress::Written]).for_each(|entry| edits.set(&entry.path, entry.new.as_ref()));
        self.edit_index(&edits)?;
        self.ready(&reached, &journal.new)?;
        self.switch(&reached, &journal.new)
    }

    /// The checkout has moved to another commit, so the landing cannot be completed. It can be
    /// discarded once none of its files remains there uncommitted.
    fn require_no_leftovers(&self, change: &Change) -> Result<(), Halt> {
        let uncommitted = self.survey()?.uncommitted();
        let uncommitted: HashSet<_> = uncommitted.paths().collect();
        let leftovers: Vec<_> = (change.entries().iter().zip(self.progress(change)?))
            .filter(|(entry, file)| file.is_by_the_landing() && uncommitted.contains(&entry.path))
            .map(|(entry, _)| &entry.path)
            .collect();
        if leftovers.is_empty() {
            return Ok(());
        }
        Err(Halt::Busy(Busy::Refused(format!(
            "The merge cannot be finished, because {} is now on another commit or branch. The \
             merge had already changed the files below. Undo the changes with `git restore \
             --staged --worktree`, or delete those that are untracked:\n{}",
            self.root,
            text::bullets(leftovers, 50)
        ))))
    }

    fn progress(&self, change: &Change) -> PortResult<Vec<Progress>> {
        let index = self.index()?;
        let mut disk = Disk::new(&self.root);
        let mut on_disk = Vec::new();
        for entry in change.entries() {
            if disk.probe(&entry.path)? == Found::File {
                on_disk.push(entry);
            }
        }
        let (as_old, as_new) = (
            self.matching(&on_disk, Side::Old)?,
            self.matching(&on_disk, Side::New)?,
        );
        let on_disk: HashSet<_> = on_disk.iter().map(|entry| &entry.path).collect();
        let progress = |entry: &Entry| {
            let path = &entry.path;
            let indexed = index::find(&index, path.as_bytes());
            let staged = indexed.map(|indexed| &indexed.blob);
            let has_no_file = indexed.is_none_or(|indexed| {
                indexed.skip_worktree || indexed.blob.mode == Mode::Submodule
            });
            Ok(if staged == entry.new.as_ref() {
                Progress::Staged
            } else if staged != entry.old.as_ref() {
                Progress::Edited
            } else if as_old.contains(path) || has_no_file && !on_disk.contains(path) {
                Progress::NotBegun
            } else if as_new.contains(path) || entry.new.is_none() && !on_disk.contains(path) {
                Progress::Written
            } else if !on_disk.contains(path) {
                Progress::Removed
            } else if self.is_truncated(entry)? {
                Progress::Truncated
            } else {
                Progress::Edited
            })
        };
        change.entries().iter().map(progress).collect()
    }

    /// The paths of those entries whose file on disk is that of `side`.
    fn matching<'e>(&self, entries: &[&'e Entry], side: Side) -> PortResult<HashSet<&'e RepoPath>> {
        let versions: Vec<_> = (entries.iter())
            .filter_map(|entry| Some((&entry.path, entry.blob(side)?)))
            .collect();
        let mut paths: HashSet<_> = versions.iter().map(|(path, _)| *path).collect();
        for path in self.differing(&versions)? {
            paths.remove(&path);
        }
        Ok(paths)
    }

    fn is_truncated(&self, entry: &Entry) -> PortResult<bool> {
        let path = disk::join(&self.root, entry.path.as_bytes());
        let found = disk::lstat(&path)?.filter(|found| found.is_file());
        let new = entry.new.as_ref().filter(|new| new.mode != Mode::Submodule);
        let Some((found, new)) = found.zip(new) else {
            return Ok(false);
        };
        // Too large to compare, so a person is asked to look.
        if found.len() > MAX_DIFF_BYTES {
            return Ok(true);
        }
        let whole = self.git("cat-file blob").ids([&new.id]).run()?;
        Ok(whole.starts_with(&fs::read(&path).context("read", &path)?))
    }
}
