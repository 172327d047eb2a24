//! What the runs need to know of the files that a task leaves alone, and of its renames.

use std::collections::{BTreeMap, BTreeSet};

use super::Runs;
use crate::base::{RepoPath, Result};
use crate::check::{NameChange, SpecialCase, TestOutcome, TestRun};
use crate::diff::{Change, Content, Entry, FileDiff};
use crate::evidence::{
    FileNames, FileVersion, Following, Suspects, declares_for_tests, is_source, is_test_of,
    looks_like_helper, may_be_expected_output, names_file, rust_parents,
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

    /// The changed data files and helpers, sorted, that the target's tests name and its other code
    /// does not.
    pub(super) fn read_only_by_tests(&self, change: &Change) -> Result<Vec<RepoPath>> {
        let tests = self.test_files();
        let existing = change.entries().iter().filter(|it| it.old.is_some());
        let mut existing = BTreeSet::from_iter(existing.map(Entry::first_name));
        existing.retain(|path| tests.by_convention() && tests.role(path).is_none());
        let is_changed_source = |path: &RepoPath| existing.contains(path) && is_source(path);
        let mut files = match existing.iter().any(|path| is_source(path)) {
            true => self.read_target(is_changed_source, |path, text| {
                Vec::from_iter(looks_like_helper(path, text).then(|| path.clone()))
            })?,
            false => Vec::new(),
        };
        let data = existing
            .iter()
            .filter(|path| may_be_expected_output(path, tests));
        files.extend(data.map(|&path| path.clone()));
        for in_tests in [true, false] {
            if files.is_empty() {
                break;
            }
            let wanted =
                |path: &RepoPath| is_source(path) && tests.role(path).is_some() == in_tests;
            let uses = self.read_target(wanted, |path, text| {
                let is_code = !in_tests && !looks_like_helper(path, text);
                let named = files
                    .iter()
                    .filter(|it| names_file(text, it) || is_test_of(path, it, tests));
                // With each file, whether this use shows that it is part of the code.
                let as_use = |it: &RepoPath| {
                    let is_data = !in_tests && !is_source(it);
                    (
                        it.clone(),
                        is_code || is_data || is_test_of(path, it, tests),
                    )
                };
                named.map(as_use).collect()
            })?;
            let uses = BTreeSet::from_iter(uses);
            files.retain(|path| {
                let has = |by_code| uses.contains(&(path.clone(), by_code));
                !has(true) && (has(false) || !in_tests)
            });
        }
        files.extend(self.rust_test_modules(&existing)?);
        files.sort();
        Ok(files)
    }

    /// Those of `changed` that the target declares as `#[cfg(test)] mod name;`.
    fn rust_test_modules(&self, changed: &BTreeSet<&RepoPath>) -> Result<Vec<RepoPath>> {
        let mut by_parent = BTreeMap::<RepoPath, Vec<&RepoPath>>::new();
        for &path in changed {
            for parent in rust_parents(path) {
                by_parent.entry(parent).or_default().push(path);
            }
        }
        if by_parent.is_empty() {
            return Ok(Vec::new());
        }
        self.read_target(
            |path| by_parent.contains_key(path),
            |parent, text| {
                let modules = by_parent[parent]
                    .iter()
                    .filter(|it| declares_for_tests(text, it));
                modules.map(|&it| it.clone()).collect()
            },
        )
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
