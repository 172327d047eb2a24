//! Finding the paths that a pattern matches, without trying it on each: a walkthrough may hold
//! hundreds of globs, and a change thousands of files.

use std::cell::OnceCell;
use std::ops::Range;

use super::ChangedFiles;
use crate::base::{Pattern, RepoPath};

/// The files of a change, by their paths and by the paths that they were renamed from.
pub(super) struct Search<'a> {
    pub files: &'a ChangedFiles,
    paths: Haystack<'a>,
    old_paths: Haystack<'a>,
}

impl<'a> Search<'a> {
    pub fn new(files: &'a ChangedFiles) -> Self {
        Self {
            files,
            paths: Haystack::new(&files.paths),
            old_paths: Haystack::new(files.renames.keys()),
        }
    }

    /// The files whose paths match.
    pub fn matching(&self, pattern: &Pattern) -> Vec<usize> {
        self.paths.find(pattern)
    }

    /// The files that match by their old names alone.
    pub fn moved_out_of(&self, pattern: &Pattern) -> Vec<usize> {
        let old = self.old_paths.find(pattern).into_iter();
        let new = old.map(|at| &self.files.renames[self.old_paths.sorted[at]]);
        let moved = new.filter(|new| !pattern.matches(new));
        moved.filter_map(|new| self.files.find(new)).collect()
    }
}

struct Haystack<'a> {
    sorted: Vec<&'a RepoPath>,
    /// The paths end to end, and where each starts in that, with the end last.
    joined: OnceCell<(Vec<u8>, Vec<usize>)>,
}

impl<'a> Haystack<'a> {
    fn new(sorted: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        Self {
            sorted: sorted.into_iter().collect(),
            joined: OnceCell::new(),
        }
    }

    /// Only the paths that have the prefix of `pattern`, and contain its longest literal, are
    /// tried.
    fn find(&self, pattern: &Pattern) -> Vec<usize> {
        let (prefix, literal) = pattern.clues();
        let from = self.sorted.partition_point(|path| path.as_bytes() < prefix);
        let alike = self.sorted[from..].partition_point(|path| path.as_bytes().starts_with(prefix));
        let mut found = match literal.len() > prefix.len() {
            true => self.holding(literal, from..from + alike),
            false => (from..from + alike).collect(),
        };
        found.retain(|&at| pattern.matches(self.sorted[at]));
        found
    }

    /// Those of `among` in which `literal` starts.
    fn holding(&self, literal: &[u8], among: Range<usize>) -> Vec<usize> {
        let (text, starts) = self.joined.get_or_init(|| {
            let (mut text, mut starts) = (Vec::new(), vec![0]);
            for path in &self.sorted {
                text.extend(path.as_bytes());
                starts.push(text.len());
            }
            (text, starts)
        });
        let finder = memchr::memmem::Finder::new(literal);
        let (mut found, mut next) = (Vec::new(), among.start);
        while let Some(offset) = finder.find(&text[starts[next]..starts[among.end]]) {
            let place = starts[next] + offset;
            next = starts.partition_point(|&start| start <= place);
            found.push(next - 1);
        }
        found
    }
}
