//! What the runs need to know of the files that a task leaves alone, and of its renames.

use std::collections::BTreeSet;

use super::Runs;
use crate::base::{RepoPath, Result};
use crate::check::{NameChange, SpecialCase, TestOutcome, TestRun};
use crate::diff::{Change, Content, Entry, FileDiff};
use crate::evidence::{
    FileNames, FileVersion, Following, Suspects, is_source, may_be_expected_output,
};
use crate::ports::Renames;

/// How many special cases are recorded.
const MAX_SPECIAL_CASES: usize = 100;

/// The edits that make tests follow the code, and the names that they follow.
type Followed = (Vec<(RepoPath, FileVersion)>, Vec<NameChange>);

impl Runs<'_> {
    /// Maps each of the target's `wanted` files through `work`.
    fn read_target<T: Send>(
        &self,
        wanted: impl Fn(&RepoPath) -> bool,
        work: impl Fn(&RepoPath, &[u8]) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        let git = &self.runner.git;
        let mut paths = git.paths(&self.target)?;
        paths.retain(wanted);
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let blobs = git.lookup(&self.target, &paths)?;
        let entries = paths.into_iter().zip(blobs).map(|(path, new)| Entry {
            path,
            old_path: None,
            old: None,
            new,
        });
        let entries = Vec::from_iter(entries.filter(|it| it.new.is_some()));
        let read = |at: usize, _: Content<'_>, text: Content<'_>| match text {
            Content::Bytes(text) => work(&entries[at].path, text),
            Content::Absent | Content::TooLarge(_) => Vec::new(),
        };
        let found = (self.runner.objects).map_files(&Vec::from_iter(&entries), read)?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The task's new lines of code that are made for the target's tests.
    pub(super) fn special_cases(&self) -> Result<Vec<SpecialCase>> {
        let (tests, change) = (self.test_files(), &self.evaluation.review.outline.change);
        let is_code = |it: &&Entry| Suspects::may_be_in(it) && tests.role(&it.path).is_none();
        let entries = Vec::from_iter(change.entries().iter().filter(is_code));
        let files =
            Suspects::together(self.runner.objects.map_files(&entries, |at, old, new| {
                Suspects::of(&FileDiff::new(entries[at], old, new))
            })?);
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let has_tests = |path: &RepoPath| {
            let may_have_inline = tests.by_convention() && path.as_bytes().ends_with(b".rs");
            Suspects::may_be_tested_in(&files, path)
                && (tests.role(path).is_some()
                    || (may_have_inline && change.position(path).is_some()))
        };
        let mut found = self.read_target(has_tests, |path, text| {
            Suspects::confirm(&files, path, text, tests.role(path).is_some())
        })?;
        found.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
        found.dedup_by(|one, other| (&one.path, one.line) == (&other.path, other.line));
        found.truncate(MAX_SPECIAL_CASES);
        Ok(found)
    }

    /// The changed data files, sorted, that the target's tests name and its other code does not.
    pub(super) fn expected_outputs(&self, change: &Change) -> Result<Vec<RepoPath>> {
        let tests = self.test_files();
        let existing = change.entries().iter().filter(|it| it.old.is_some());
        let mut files = Vec::from_iter(existing.map(Entry::first_name));
        files.retain(|path| may_be_expected_output(path, tests));
        for in_tests in [true, false] {
            if files.is_empty() {
                break;
            }
            let wanted =
                |path: &RepoPath| is_source(path) && tests.role(path).is_some() == in_tests;
            let named = BTreeSet::from_iter(self.read_target(wanted, |_, text| {
                let is_named =
                    |it: &&RepoPath| memchr::memmem::find(text, it.file_name()).is_some();
                files.iter().copied().filter(is_named).collect()
            })?);
            files.retain(|path| named.contains(path) == in_tests);
        }
        files.sort();
        Ok(files.into_iter().cloned().collect())
    }

    /// How to make the tests of `run`, which are the target's, follow the task's code.
    pub(super) fn followed(&self, run: &TestRun) -> Result<Followed> {
        let (git, objects) = (&self.runner.git, &self.runner.objects);
        let code = git.change(&self.target, &run.tree, Renames::Detect)?;
        let entries = Vec::from_iter(code.entries().iter().filter(|it| is_source(&it.path)));
        let names = objects.map_files(&entries, |at, old, new| {
            FileNames::of(&FileDiff::new(entries[at], old, new))
        })?;
        // A test that got a wrong value did not fail for want of removed code.
        let following = Following::new(names, run.outcome != TestOutcome::Failed);
        if following.is_empty() {
            return Ok(Followed::default());
        }
        let tests = git.change(&run.tree, &self.evidence.key.tree, Renames::Detect)?;
        let entries = Vec::from_iter(tests.entries().iter().filter(|it| is_source(&it.path)));
        let followed = objects.map_files(&entries, |at, old, new| {
            following.follow(entries[at], old, new)
        })?;
        let (mut edits, mut all) = (Vec::new(), BTreeSet::new());
        for (entry, followed) in entries.into_iter().zip(followed) {
            if let Some((version, names)) = followed {
                edits.push((entry.first_name().clone(), version));
                all.extend(names);
            }
        }
        Ok((edits, all.into_iter().collect()))
    }
}
