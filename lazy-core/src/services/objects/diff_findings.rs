//! The findings that follow from reading a change.

use super::Objects;
use crate::base::{Pattern, Result};
use crate::diff::{Entry, FileDiff, FileSummary};
use crate::evidence::{DiffFindings, FileScan, TestFiles};
use crate::task::CommitRange;

const CACHED_AS: &str = "diff findings";

impl Objects {
    /// What reading the change of `range` finds. `tests` are the patterns of `[evidence] tests`.
    pub(crate) fn diff_findings(
        &self,
        range: &CommitRange,
        tests: Option<&[Pattern]>,
    ) -> Result<DiffFindings> {
        let written = tests.map(|tests| tests.iter().map(Pattern::as_str).collect::<Vec<_>>());
        self.cached(CACHED_AS, (range, written), || {
            let change = self.change(range)?;
            let entries: Vec<&Entry> = change.entries().iter().collect();
            let test_files = TestFiles::new(tests);
            let is_as_usual = |entry: &&Entry| FileScan::is_as_usual(entry, test_files);
            if tests.is_some() && entries.iter().all(is_as_usual) {
                return self.diff_findings(range, None);
            }
            let scans = self.map_files(&entries, |at, old, new| {
                FileScan::of(&FileDiff::new(entries[at], old, new), test_files)
            })?;
            Ok(DiffFindings::of(
                change.entries(),
                scans.into_iter().flatten().collect(),
            ))
        })
    }

    /// Summarises the files of `range`, and caches its findings on the way, so that no file is read
    /// or diffed twice.
    pub(super) fn summarise_and_scan(&self, range: &CommitRange) -> Result<Vec<FileSummary>> {
        let change = self.change(range)?;
        let entries: Vec<&Entry> = change.entries().iter().collect();
        let files = self.map_files(&entries, |at, old, new| {
            let diff = FileDiff::new(entries[at], old, new);
            let scan = FileScan::of(&diff, TestFiles::default());
            (super::summary(&diff, new), scan.map(Box::new))
        })?;
        let (summaries, scans): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let findings = DiffFindings::of(
            change.entries(),
            scans.into_iter().flatten().map(|it| *it).collect(),
        );
        self.replace_cached(CACHED_AS, (range, None::<()>), &findings);
        Ok(summaries)
    }
}
