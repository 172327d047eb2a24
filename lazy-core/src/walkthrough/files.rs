//! The paths of a change, and how a claim finds them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::base::{RepoPath, text};
use crate::diff::Change;

/// The files of a change, which [`partition`](super::partition) assigns to groups.
///
/// Collect it from paths, and add renames with [`with_rename`](Self::with_rename).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedFiles {
    /// Sorted, so an index here is also the index of the entry in a [`Change`].
    pub(super) paths: Vec<RepoPath>,
    /// From old paths to new ones.
    pub(super) renames: BTreeMap<RepoPath, RepoPath>,
}

impl ChangedFiles {
    /// Adds a renamed file. It is one file, listed under `new`, and either name claims it.
    #[must_use]
    pub fn with_rename(mut self, old: impl Into<RepoPath>, new: impl Into<RepoPath>) -> Self {
        let new = new.into();
        if let Err(at) = self.paths.binary_search(&new) {
            self.paths.insert(at, new.clone());
        }
        self.renames.insert(old.into(), new);
        self
    }

    /// The files' paths, in the order of their bytes.
    pub fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    /// The file with this path, or else the file that was renamed from it.
    pub(super) fn find(&self, path: &RepoPath) -> Option<usize> {
        let at = |path| self.paths.binary_search(path).ok();
        at(path).or_else(|| at(self.renames.get(path)?))
    }

    /// The path that `given` was most likely meant to be.
    pub(super) fn nearest(&self, given: &str) -> Option<String> {
        /// Edit distance is too slow to compute for every path of a large change.
        const SHORTLIST: usize = 32;
        let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
        let shared_ends = |path: &RepoPath| {
            let (a, b) = (given.as_bytes().iter(), path.as_bytes().iter());
            let start = a.clone().zip(b.clone()).take_while(same).count();
            start + a.rev().zip(b.rev()).take_while(same).count()
        };
        let mut ranked: Vec<_> = (self.paths.iter().enumerate())
            .map(|(file, path)| (Reverse(shared_ends(path)), file))
            .collect();
        if ranked.len() > SHORTLIST {
            ranked.select_nth_unstable(SHORTLIST);
            ranked.truncate(SHORTLIST);
        }
        ranked.sort_unstable();
        let shortlist = ranked.iter().map(|&(_, file)| self.paths[file].to_text());
        // A path relative to a subdirectory has a large edit distance from the intended path.
        let tail = format!("/{given}");
        let completed = shortlist.clone().find(|path| path.ends_with(&tail));
        completed
            .or_else(|| text::nearest(given, shortlist))
            .map(Into::into)
    }
}

impl<P: Into<RepoPath>> FromIterator<P> for ChangedFiles {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut paths: Vec<RepoPath> = paths.into_iter().map(Into::into).collect();
        paths.sort();
        paths.dedup();
        Self {
            paths,
            renames: BTreeMap::new(),
        }
    }
}

#[doc(hidden)]
impl From<&Change> for ChangedFiles {
    fn from(change: &Change) -> Self {
        let entries = change.entries().iter();
        Self {
            paths: entries.clone().map(|entry| entry.path.clone()).collect(),
            renames: entries
                .filter_map(|e| Some((e.old_path.clone()?, e.path.clone())))
                .collect(),
        }
    }
}
