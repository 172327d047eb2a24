//! Writing a checkout's files as a tree, without touching its index.

use std::collections::{BTreeMap, BTreeSet};

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{
    Blob, Git, Mode, ObjectId, PortResult, Renames, ScanMode, Snapshot,
};

use super::index::{self, TemporaryIndex};
use super::uncommitted::Survey;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::threads::both;

/// The files of a tree that is being built.
pub type Files<'a> = BTreeMap<&'a RepoPath, &'a Blob>;

impl Survey {
    /// The index's files. A conflict is represented by one of its sides.
    pub fn files(&self) -> Files<'_> {
        (self.index.iter().map(|entry| (&entry.path, &entry.blob))).collect()
    }
}

impl CheckoutPaths<'_> {
    pub fn snapshot(&self, scan: ScanMode, except: &[RepoPath]) -> PortResult<Snapshot> {
        let against_head = || {
            let head = self.head_tree()?;
            let differing = match scan {
                ScanMode::Quick => Vec::new(),
                ScanMode::Exact => self.differing_from(&head)?,
            };
            Ok((head, differing))
        };
        let ((head, differing), mut survey) = both(against_head, || self.survey())?;
        let excepted = disk::within(except);
        survey.untracked.retain(|path| !excepted(path));

        let mut reread: BTreeSet<_> = survey.modified.union(&survey.untracked).collect();
        reread.extend(
            differing
                .iter()
                .filter(|path| !survey.left_out.contains(path)),
        );
        let tree = if reread.is_empty() {
            head.clone()
        } else {
            self.write_tree(&survey, survey.files(), &reread)?
        };
        let staged = self.staged_tree(&survey, &tree)?;
        if scan == ScanMode::Exact && tree != head {
            let change = self.repository.change(&head, &tree, Renames::Ignore)?;
            let paths = change.entries().iter().map(|entry| &entry.path);
            let tracked = paths.filter(|path| !survey.untracked.contains(path));
            survey.modified.extend(tracked.cloned());
        }
        let uncommitted = survey.uncommitted();
        Ok(Snapshot {
            tree,
            uncommitted,
            staged,
        })
    }

    /// The files of `tree` whose content on disk differs. Each is read, whatever the index says of
    /// it.
    fn differing_from(&self, tree: &ObjectId) -> PortResult<Vec<RepoPath>> {
        let files = self.repository.files(tree, &[])?;
        let versions: Vec<_> = files.iter().map(|(path, blob)| (path, blob)).collect();
        self.differing(&versions)
    }

    /// Writes `files` as a tree, with each of `reread` as it is on disk. An untracked nested
    /// repository is left out, since a tree could only point at a commit that nobody else has.
    pub fn write_tree(
        &self,
        survey: &Survey,
        mut files: Files<'_>,
        reread: &BTreeSet<&RepoPath>,
    ) -> PortResult<ObjectId> {
        let mut disk = Disk::new(&self.root);
        let mut present = Vec::new();
        for &path in reread.iter().filter(|path| !survey.left_out.contains(path)) {
            let known = files.get(path);
            let is_submodule = known.is_some_and(|blob| blob.mode == Mode::Submodule);
            // A file that was taken out of the index and is ignored counts as deleted.
            let counts = known.is_some() || survey.untracked.contains(path);
            match disk.probe(path)? {
                Found::Directory if survey.unmoved.contains(path) => {}
                Found::File if counts => present.push(path),
                Found::Directory if is_submodule => present.push(path),
                _ => drop(files.remove(path)),
            }
        }
        let index = TemporaryIndex::new(self, files)?;
        index.add(present)?;
        index.write_tree()
    }

    /// The index as a tree, if it holds a staged version that `tree` does not.
    fn staged_tree(&self, survey: &Survey, tree: &ObjectId) -> PortResult<Option<ObjectId>> {
        let kept = self.repository.lookup(tree, &survey.staged)?;
        let is_kept = |(path, kept): (&RepoPath, Option<Blob>)| {
            index::find(&survey.index, path.as_bytes()).map(|entry| &entry.blob) == kept.as_ref()
        };
        if survey.staged.iter().zip(kept).all(is_kept) {
            return Ok(None);
        }
        (TemporaryIndex::new(self, survey.files())?.write_tree()).map(Some)
    }
}
