//! Switching a checkout's tracked files to a merge, and back to its branch.
//!
//! `HEAD` is detached before any file changes, and attached after the last. A checkout that is on a
//! branch therefore has nothing to undo.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use lazy_core::internal::adapter::{
    Blob, Busy, Change, Entry, Git, Mode, NewCommit, ObjectId, Operation, PortResult, Renames,
};
use lazy_core::{BranchName, RepoPath, TaskCode};

use super::{Journal, MARKER};
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::{FileContext, Halt};
use crate::adapters::git::worktree::index::{self, Edits, TemporaryIndex};
use crate::adapters::git::worktree::trash::Trash;

const REFLOG: &str = "lazy: check";

impl CheckoutPaths<'_> {
    pub(super) fn enter_merge(
        &self,
        branch: &BranchName,
        head: &ObjectId,
        merge: &ObjectId,
    ) -> Result<(), Halt> {
        let change = self.ready(head, merge)?;
        let is_submodule = |blob: &Blob| blob.mode == Mode::Submodule;
        let moves_submodule = |entry: &Entry| entry.old.iter().chain(&entry.new).any(is_submodule);
        if change.entries().iter().any(moves_submodule) {
            return Err(Busy::Refused("The merge changes a submodule's commit.".into()).into());
        }
        let marker = self.git_dir.join(MARKER);
        fs::write(&marker, format!("{}\n", branch.to_ref())).context("write", marker)?;
        self.detach(head, head)?;
        self.switch_with_new_times(&change, head, merge)?;
        Ok(self.detach(head, merge)?)
    }

    fn detach(&self, old: &ObjectId, new: &ObjectId) -> PortResult<()> {
        let call = self.git("update-ref --no-deref -m").args([REFLOG, "HEAD"]);
        call.ids([new, old]).run().map(drop)
    }

    /// Returns the edited files that had to be overwritten, and the commit that saves them.
    pub(super) fn leave_merge(
        &self,
        task: &TaskCode,
        journal: &Journal,
        merge: &ObjectId,
        trash: &mut Trash<'_>,
    ) -> Result<(Vec<RepoPath>, Option<ObjectId>), Halt> {
        if self.branch()?.is_some() {
            return Ok((Vec::new(), None));
        }
        self.require_idle(Some(Operation::Check))?;
        let (repository, branch) = (self.repository, journal.branch.to_ref());
        let at = self.git("rev-parse --verify HEAD").id()?;
        let tip = repository.tip(&journal.branch)?;
        let tip = tip.as_ref().unwrap_or(&journal.head);
        let committed = at != *merge && at != journal.head;
        let (mut overwritten, mut saved) = (Vec::new(), None);
        if committed && repository.is_ancestor(tip, &at)? {
            let call = self.git("update-ref -m").args([REFLOG, &branch]);
            call.ids([&at, tip]).run()?;
        } else {
            let found;
            (found, overwritten) = self.stage_merged_paths(merge, tip)?;
            if committed || !overwritten.is_empty() {
                let commit = repository.write_commit(NewCommit {
                    tree: &repository.tree_of(&found)?,
                    parents: &[at],
                    message: &format!("Edits made during the check of task {task}"),
                    published: false,
                })?;
                repository.keep(task, &[&commit])?;
                saved = Some(commit);
            }
            let change = self.clear_way(&found, tip, trash)?;
            self.switch_with_new_times(&change, &found, tip)?;
        }
        let attach = self.git("symbolic-ref -m").args([REFLOG, "HEAD", &branch]);
        attach.run()?;
        Ok((overwritten, saved))
    }

    /// Stages the paths at which `merge` and `tip` differ as they are on disk. Returns `merge` with
    /// those versions, and the paths whose version is in neither commit.
    fn stage_merged_paths(
        &self,
        merge: &ObjectId,
        tip: &ObjectId,
    ) -> Result<(ObjectId, Vec<RepoPath>), Halt> {
        let repository = self.repository;
        let change = repository.change(merge, tip, Renames::Ignore)?;
        let survey = self.survey()?;
        let mut disk = Disk::new(&self.root);
        let (mut touched, mut present) = (Vec::new(), Vec::new());
        for entry in change.entries() {
            let staged = index::find(&survey.index, entry.path.as_bytes()).map(|at| &at.blob);
            let is_file = disk.probe(&entry.path)? == Found::File;
            if staged != entry.old.as_ref()
                || survey.modified.contains(&entry.path)
                || (staged.is_none() && is_file)
            {
                touched.push(entry);
                present.extend(is_file.then_some(&entry.path));
            }
        }
        if touched.is_empty() {
            return Ok((merge.clone(), Vec::new()));
        }
        let merged = repository.files(merge, &[])?;
        let mut files: BTreeMap<_, _> = merged.iter().map(|(path, blob)| (path, blob)).collect();
        let on_disk: HashSet<_> = present.iter().collect();
        for entry in touched
            .iter()
            .filter(|entry| !on_disk.contains(&&entry.path))
        {
            if survey.left_out.contains(&entry.path) {
                continue;
            }
            files.remove(&entry.path);
        }
        let temporary = TemporaryIndex::new(self, files)?;
        temporary.add(present.iter().copied())?;
        let found = temporary.write_tree()?;

        let paths: Vec<_> = touched.iter().map(|entry| entry.path.clone()).collect();
        let (mut edits, mut edited) = (Edits::new(&found), Vec::new());
        for (entry, blob) in touched.iter().zip(repository.lookup(&found, &paths)?) {
            edits.set(&entry.path, blob.as_ref());
            if blob != entry.old && blob != entry.new {
                edited.push(entry.path.clone());
            }
        }
        self.edit_index(&edits)?;
        Ok((found, edited))
    }

    /// Moves the untracked files that the switch would overwrite to the trash.
    fn clear_way(
        &self,
        old: &ObjectId,
        new: &ObjectId,
        trash: &mut Trash<'_>,
    ) -> Result<Change, Halt> {
        let paths = match self.ready(old, new) {
            Err(Halt::Busy(Busy::Files { paths, .. })) => paths,
            other => return other,
        };
        let index = self.index()?;
        for path in paths {
            if index::find(&index, path.as_bytes()).is_none() {
                trash.take(&disk::join(&self.root, path.as_bytes()), path.as_bytes())?;
            }
        }
        self.ready(old, new)
    }

    /// The files that a sparse checkout leaves out, although they are `changed` or the main checkout
    /// has them.
    pub(super) fn missing_files(&self, changed: &[RepoPath]) -> PortResult<Vec<RepoPath>> {
        let mut left_out = self.index()?;
        left_out.retain(|entry| entry.skip_worktree);
        if left_out.is_empty() {
            return Ok(Vec::new());
        }
        let main = self.repository.primary_checkout()?;
        let in_main = main.has_files().then(|| main.index()).transpose()?;
        let in_main = in_main.unwrap_or_default();
        let changed: HashSet<_> = changed.iter().collect();
        let (mut disk, mut missing) = (Disk::new(&self.root), Vec::new());
        for path in left_out.into_iter().map(|entry| entry.path) {
            let main_lacks =
                index::find(&in_main, path.as_bytes()).is_some_and(|at| at.skip_worktree);
            if (changed.contains(&path) || !main_lacks) && disk.probe(&path)? == Found::Nothing {
                missing.push(path);
            }
        }
        Ok(missing)
    }

    pub(super) fn write_missing(&self, paths: &[RepoPath]) -> Result<(), Halt> {
        let names = paths.iter().flat_map(|path| [path.as_bytes(), b"\0"]);
        let input: Vec<u8> = names.flatten().copied().collect();
        // A kill between the two leaves each file either absent and flagged, or whole.
        for words in [
            "checkout-index --ignore-skip-worktree-bits -u -z --stdin",
            "update-index --no-skip-worktree -z --stdin",
        ] {
            let call = || self.git(words).settings(&["index.sparse=false"]);
            (self.with_index_lock(|| call().input(&input[..]))?).success()?;
        }
        Ok(())
    }

    /// Removes the unedited files that the checkout's sparse patterns leave out.
    pub(super) fn apply_sparse_patterns(&self) -> Result<(), Halt> {
        let head = self.head_tree()?;
        self.refresh_index()?;
        self.switch(&head, &head)
    }
}
