//! Values derived only from git objects, cached by object id.

mod diff_findings;
mod single_flight;
mod value_cache;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{RepoPath, Result};
use crate::diff::{Blob, Change, Content, Entry, FileDiff, FileSummary, ObjectId, Side, secret};
use crate::ports::{CommitDiff, Git, Renames, Upstream};
use crate::task::CommitRange;

pub(crate) use single_flight::SingleFlight;
pub(crate) use value_cache::ValueCache;

/// Reads git objects, and caches values derived from them.
pub(crate) struct Objects {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) values: Arc<ValueCache>,
}

impl Objects {
    /// The value of `compute`, which must depend on nothing but `key`.
    pub(crate) fn cached<T: Serialize + DeserializeOwned>(
        &self,
        what: &str,
        key: impl Serialize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.values.get(what, key, compute)
    }

    /// The cached value, if it is there now.
    pub(crate) fn known<T: DeserializeOwned>(&self, what: &str, key: impl Serialize) -> Option<T> {
        self.values.known(what, key)
    }

    pub(crate) fn replace_cached(&self, what: &str, key: impl Serialize, value: &impl Serialize) {
        self.values.replace(what, key, value);
    }

    /// `range.head` may be a tree.
    pub(crate) fn change(&self, range: &CommitRange) -> Result<Change> {
        self.values.get_with("change", range, Change::decode, || {
            let (old, new) = self.sides(range)?;
            Ok(self.git.change(&old, &new, Renames::Detect)?)
        })
    }

    /// Like [`Self::change`], if `range` starts at a merge base, which is never a preview commit.
    pub(crate) fn change_from_base(&self, range: &CommitRange) -> Result<Change> {
        self.values.get_with("change", range, Change::decode, || {
            Ok(self.git.change(&range.base, &range.head, Renames::Detect)?)
        })
    }

    pub(crate) fn tree_of(&self, commit: &ObjectId) -> Result<ObjectId> {
        self.cached("tree", commit, || Ok(self.git.tree_of(commit)?))
    }

    /// What each commit of `head` that `upstream` lacks changes, oldest first.
    pub(crate) fn commit_diffs(
        &self,
        upstream: &Upstream,
        head: &ObjectId,
    ) -> Result<Vec<CommitDiff>> {
        let except = Vec::from_iter(upstream.commits().cloned());
        self.cached("commit diffs", (head, &except), || {
            Ok(self.git.commit_diffs(head, &except)?)
        })
    }

    /// The summary of each file of the change of `range`.
    pub(crate) fn summaries(&self, range: &CommitRange) -> Result<Vec<FileSummary>> {
        let compute = || self.summarise_and_scan(range);
        (self.values).get_with("summaries", range, FileSummary::decode_all, compute)
    }

    pub(crate) fn summarise(&self, entries: &[&Entry]) -> Result<Vec<FileSummary>> {
        self.map_files(entries, |at, old, new| {
            summary(&FileDiff::new(entries[at], old, new), new)
        })
    }

    /// Maps each entry's index and contents through `work`, on all cores, and returns the results
    /// in order.
    pub(crate) fn map_files<T: Send>(
        &self,
        entries: &[&Entry],
        work: impl Fn(usize, Content<'_>, Content<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let results = Mutex::new(Vec::with_capacity(entries.len()));
        if !entries.is_empty() {
            self.git.visit(entries, &|at, old, new| {
                let result = work(at, old, new);
                results
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((at, result));
                ControlFlow::Continue(())
            })?;
        }
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|&(at, _)| at);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Maps each blob's bytes through `work`. Blobs that are too large to read are skipped.
    pub(crate) fn map_blobs<T: Send>(
        &self,
        blobs: &[(&RepoPath, &Blob)],
        work: impl Fn(&[u8]) -> Option<T> + Sync,
    ) -> Result<Vec<Option<T>>> {
        let entry = |&(path, blob): &(&RepoPath, &Blob)| Entry {
            path: path.clone(),
            old_path: None,
            old: None,
            new: Some(blob.clone()),
        };
        let entries: Vec<Entry> = blobs.iter().map(entry).collect();
        self.map_files(
            &entries.iter().collect::<Vec<_>>(),
            |_, _, content| match content {
                Content::Bytes(bytes) => work(bytes),
                Content::Absent | Content::TooLarge(_) => None,
            },
        )
    }

    /// The bytes of one side of a changed file, if it has that side and is not too large.
    pub(crate) fn file_bytes(&self, entry: &Entry, side: Side) -> Result<Option<Vec<u8>>> {
        let blobs: Vec<_> = entry
            .blob(side)
            .map(|blob| (&entry.path, blob))
            .into_iter()
            .collect();
        Ok(self
            .map_blobs(&blobs, |bytes| Some(bytes.to_vec()))?
            .pop()
            .flatten())
    }

    /// The two commits or trees that the change of `range` compares.
    pub(crate) fn sides(&self, range: &CommitRange) -> Result<(ObjectId, ObjectId)> {
        let preview = self.cached("sides", range, || {
            Ok(self.git.preview_sides(&range.base, &range.head)?)
        })?;
        Ok(preview.unwrap_or_else(|| (range.base.clone(), range.head.clone())))
    }
}

/// The summary of `diff`, whose new side is `new`.
fn summary(diff: &FileDiff<'_>, new: Content<'_>) -> FileSummary {
    // Searched here, so that the `secret` gate need not read every file again.
    let may_have_secret = matches!(new, Content::Bytes(bytes) if !secret::find(bytes).is_empty());
    FileSummary {
        may_have_secret,
        may_have_had_secret: may_have_secret || secret::may_be_removed(diff),
        ..diff.summary()
    }
}
