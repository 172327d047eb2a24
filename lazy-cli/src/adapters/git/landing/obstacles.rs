//! What prevents moving a branch and updating its checkout.
//!
//! `read-tree -m -u` silently overwrites ignored files, and its dry run needs `index.lock`. So its
//! rules are applied here first, including for ignored files.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;

use camino::Utf8PathBuf;
use lazy_core::internal::adapter::{
    Blob, Busy, Change, Entry, Git, Mode, ObjectId, Operation, PortResult, Renames, text,
};
use lazy_core::{BranchName, RepoPath};

use crate::adapters::git::Repository;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::Halt;
use crate::adapters::git::parse::{self, IndexEntry};
use crate::adapters::git::threads::both;
use crate::adapters::git::worktree::index::{self, Version};

impl Repository {
    /// The checkouts that have `branch` checked out or will return to it, each with its operation
    /// in progress. Unless refs are kept in a reftable, it starts no process.
    pub(crate) fn holders(
        &self,
        branch: &BranchName,
    ) -> PortResult<Vec<(CheckoutPaths<'_>, Option<Operation>)>> {
        let mut checkouts = self.checkouts()?;
        checkouts.retain(|checkout| !checkout.is_bare());
        let heads = self.heads_of(&checkouts)?;
        let mut holders = Vec::new();
        for (checkout, head) in checkouts.into_iter().zip(heads) {
            let activity = checkout.activity()?;
            if head.branch.as_ref() == Some(branch) || activity.held.contains(branch) {
                holders.push((checkout, activity.operation));
            }
        }
        Ok(holders)
    }

    /// The checkout that must be updated along with `branch`.
    pub(crate) fn holder(&self, branch: &BranchName) -> Result<Option<CheckoutPaths<'_>>, Halt> {
        let holders = self.holders(branch)?;
        let at_work = (holders.iter())
            .find_map(|(checkout, operation)| Some(checkout.busy_with((*operation)?)));
        let busy = match (at_work, &holders[..]) {
            (Some(busy), _) => busy,
            (None, []) => return Ok(None),
            (None, [(checkout, _)]) if checkout.has_files() => return Ok(Some(checkout.clone())),
            (None, [(checkout, _)]) => {
                self.main_dir()?;
                // If the checkout was only moved elsewhere, it would show the landing as a staged
                // revert.
                Busy::Refused(format!(
                    "`{branch}` is checked out in {}, which is missing. If it was moved, run \
                     `git worktree repair` in its new place. If it is gone, run: \
                     git worktree remove --force --force {}",
                    checkout.root,
                    text::shell_quote(checkout.root.as_str())
                ))
            }
            _ => Busy::CheckedOutTwice(
                holders
                    .into_iter()
                    .map(|(checkout, _)| checkout.root)
                    .collect(),
            ),
        };
        Err(busy.into())
    }

    /// The lock files that git needs in order to move `branch`, with its checkout if it has one.
    pub(crate) fn locks(
        &self,
        branch: &BranchName,
        holder: Option<&CheckoutPaths<'_>>,
    ) -> Vec<Utf8PathBuf> {
        let tables = "reftable/tables.list.lock";
        let shared = [&format!("{}.lock", branch.to_ref()), tables];
        let mut locks = Vec::from(shared.map(|name| self.common_dir.join(name)));
        if let Some(checkout) = holder {
            locks.extend(
                ["HEAD.lock", tables, "index.lock"].map(|name| checkout.git_dir.join(name)),
            );
        }
        locks
    }
}

impl CheckoutPaths<'_> {
    /// Fails if `change`, which has no renames, would overwrite something here. It writes nothing.
    pub fn scan(&self, change: &Change) -> Result<(), Halt> {
        let touched = self.git("diff-files -z --name-only --ignore-submodules");
        let (index, touched) = both(|| self.index(), || parse::paths(&touched.run()?))?;
        let deleted = change.entries().iter().filter(|entry| entry.new.is_none());
        let conflicts = index.iter().filter(|entry| entry.stage != 0);
        let mut scan = Scan {
            checkout: self,
            disk: Disk::new(&self.root),
            index: &index,
            touched: touched.into_iter().collect(),
            deleted: deleted.map(|entry| &entry.path).collect(),
            suspects: Vec::new(),
            // Git changes no file while there is a conflict anywhere.
            in_the_way: conflicts.map(|entry| entry.path.clone()).collect(),
        };
        (change.entries().iter()).try_for_each(|entry| scan.entry(entry))?;
        (scan.in_the_way).extend(self.differing(&scan.suspects)?);
        if scan.in_the_way.is_empty() {
            return Ok(());
        }
        Err(Halt::Busy(Busy::Files {
            checkout: self.root.clone(),
            paths: scan.in_the_way.into_iter().collect(),
        }))
    }

    /// Makes sure that [`Self::switch`] can begin, by the scan and by git's own dry run.
    pub fn ready(&self, old: &ObjectId, new: &ObjectId) -> Result<Change, Halt> {
        let change = self.repository.change(old, new, Renames::Ignore)?;
        self.ready_for(&change, old, new).map(|()| change)
    }

    /// The same, given the change, which for a submodule is not in the repository's objects.
    pub fn ready_for(&self, change: &Change, old: &ObjectId, new: &ObjectId) -> Result<(), Halt> {
        self.scan(change)?;
        self.refresh_index()?;
        let dry_run = || self.with_index_lock(|| self.git("read-tree -n -m -u").ids([old, new]));
        let mut outcome = dry_run()?.success();
        if outcome.is_err() {
            let deleted = self.delete_untouched(change)?;
            if !deleted.is_empty() {
                outcome = dry_run()?.success();
                if outcome.is_err() {
                    self.check_out_files(&deleted.iter().collect::<Vec<_>>())?;
                }
            }
        }
        match outcome {
            Ok(_) => Ok(()),
            Err(error) => Err(Busy::Refused(error.message).into()),
        }
    }

    /// Updates the files and the index from `old` to `new`, and keeps all other edits.
    pub fn switch(&self, old: &ObjectId, new: &ObjectId) -> Result<(), Halt> {
        (self.with_index_lock(|| self.git("read-tree -m -u").ids([old, new]))?).success()?;
        if self.is_task() {
            // The switch has succeeded, so ignore a failure. A submodule that is not updated does
            // not count as uncommitted work.
            let _ = self.update_submodules();
        }
        Ok(())
    }
}

struct Scan<'a> {
    checkout: &'a CheckoutPaths<'a>,
    disk: Disk<'a>,
    index: &'a [IndexEntry],
    /// The files whose times are not those in the index.
    touched: HashSet<RepoPath>,
    deleted: HashSet<&'a RepoPath>,
    /// Files that are in the way if their content has changed.
    suspects: Vec<Version<'a>>,
    in_the_way: BTreeSet<RepoPath>,
}

impl<'a> Scan<'a> {
    fn entry(&mut self, entry: &'a Entry) -> PortResult<()> {
        let path = &entry.path;
        let indexed = index::find(self.index, path.as_bytes());
        let staged = indexed.map(|indexed| &indexed.blob);
        if staged.is_some() && staged == entry.new.as_ref() {
            return Ok(());
        }
        if staged != entry.old.as_ref() && staged != entry.new.as_ref() {
            self.in_the_way.insert(path.clone());
            return Ok(());
        }
        if entry.old.is_none() {
            let above = disk::ancestors(path).filter_map(|dir| index::find(self.index, dir));
            for other in above.chain(index::below(self.index, path)) {
                self.must_go(&other.path);
            }
        }
        let is_submodule = |blob: &Blob| blob.mode == Mode::Submodule;
        let was_file = entry.old.as_ref().is_some_and(|old| !is_submodule(old));
        let is_watched = |it: &IndexEntry| !it.assume_unchanged && !it.skip_worktree;
        // Git has just found the file as the index has it.
        if was_file && indexed.is_some_and(is_watched) && !self.touched.contains(path) {
            return Ok(());
        }
        match (self.disk.probe(path)?, indexed) {
            (Found::Nothing, _) => {}
            (Found::Behind(ancestor), _) => self.must_go(&ancestor),
            (Found::File, Some(indexed)) => self.suspects.push((path, &indexed.blob)),
            (Found::File, None) if entry.old.is_none() => self.must_go(path),
            // Git leaves a submodule's directory alone, unless a file takes its place.
            (Found::Directory, _) if !was_file => {
                if entry.new.as_ref().is_some_and(|new| !is_submodule(new)) {
                    self.must_be_emptied(path)?;
                }
            }
            _ => drop(self.in_the_way.insert(path.clone())),
        }
        Ok(())
    }

    /// The file at `path` is in the way unless the change deletes it.
    fn must_go(&mut self, path: &RepoPath) {
        // Where the file system folds case, a file can be found under the name it is renamed to.
        let identity = |path: &RepoPath| {
            let found = disk::join(&self.checkout.root, path.as_bytes()).symlink_metadata();
            found.ok().map(|found| (found.dev(), found.ino()))
        };
        let is_alias = |deleted: &&RepoPath| {
            deleted.as_bytes().eq_ignore_ascii_case(path.as_bytes())
                && identity(deleted) == identity(path)
        };
        if !self.deleted.contains(path) && !self.deleted.iter().any(is_alias) {
            self.in_the_way.insert(path.clone());
        }
    }

    fn must_be_emptied(&mut self, dir: &RepoPath) -> PortResult<()> {
        for entry in disk::entries(disk::join(&self.checkout.root, dir.as_bytes()))? {
            let path = disk::child(dir, &entry);
            if disk::is_dir(&entry) && entry.file_name() != ".git" {
                self.must_be_emptied(&path)?;
            } else {
                self.must_go(&path);
            }
        }
        Ok(())
    }
}
