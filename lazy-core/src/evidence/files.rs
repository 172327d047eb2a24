//! Findings that follow from the names of the changed files.

use std::collections::HashSet;

use super::source::Language;
use super::test_files::{TestFiles, TestRole, is_source};
use super::{Detail, DetailText, DiffFindings, Finding, FindingKind, Level};
use crate::base::RepoPath;
use crate::diff::{Entry, FileStatus};

/// The changed files that decide what git shows, ignores or fetches.
pub fn git_settings(entries: &[Entry]) -> Option<Finding> {
    let is_setting = |path: &RepoPath| {
        matches!(
            path.file_name(),
            b".gitattributes" | b".gitignore" | b".gitmodules"
        )
    };
    let changed = entries.iter().filter(|entry| entry.names().any(is_setting));
    let details = changed.map(|entry| Detail::path(&entry.path));
    Finding::listing(FindingKind::GitSettings, Level::Note, details)
}

/// The test files that are deleted, or renamed so that they no longer look like tests.
/// It is only a note if each is accounted for: by what was `read`, or by a passing run with the
/// target's version of the `restored` files.
pub(super) fn deleted_tests(
    entries: &[Entry],
    read: &DiffFindings,
    restored: &HashSet<&RepoPath>,
) -> Option<Finding> {
    let deleted = |entry: &Entry| match (entry.status(), &entry.old_path) {
        (FileStatus::Deleted, _) if is_test(&entry.path) => Some(Detail::path(&entry.path)),
        (_, Some(old)) if is_test(old) && !is_test(&entry.path) => {
            Some(Detail::path(old).with_text(DetailText::RenamedTo(entry.path.clone())))
        }
        _ => None,
    };
    let details: Vec<_> = entries.iter().filter_map(deleted).collect();
    if details.is_empty() {
        return None;
    }
    let places = read
        .findings
        .iter()
        .filter(|it| it.level == Level::Alert)
        .flat_map(|it| &it.details);
    let with_loss: HashSet<_> = places
        .filter(|it| !it.is_rewritten)
        .map(|it| it.path.as_ref())
        .collect();
    let edits_tests = (entries.iter()).any(|it| {
        it.new.is_some()
            && (is_test(&it.path) || is_source(&it.path) && restored.contains(&it.path))
    });
    let is_accounted_for = |entry: &Entry| {
        let path = entry.first_name();
        let is_among = |paths: &[RepoPath]| paths.binary_search(&entry.path).is_ok();
        let is_helper = is_source(path) && is_helper(path);
        // A data file may be a case of a test, so something has to take its place.
        let is_replaced = is_among(&read.rewritten_deletions)
            || is_helper
            || (!is_source(path) && (edits_tests || entry.new.is_some()));
        // Places that are not listed may be in any file.
        let has_loss = with_loss.contains(&Some(&entry.path)) || with_loss.contains(&None);
        is_among(&read.explained_deletions) || (restored.contains(path) && is_replaced && !has_loss)
    };
    let mut gone = entries.iter().filter(|it| deleted(it).is_some());
    let level = match gone.all(is_accounted_for) {
        true => Level::Note,
        false => Level::Alert,
    };
    Finding::listing(FindingKind::DeletedTests, level, details)
}

/// Whether the source file at `path` is among the tests, and its name does not say that it has any.
/// Reading must be able to confirm that.
fn is_helper(path: &RepoPath) -> bool {
    let name = RepoPath::from(&*String::from_utf8_lossy(path.file_name()));
    TestFiles::default().role(path) == Some(TestRole::Support)
        || (!is_test(&name) && Language::of(path).is_some())
}

/// Whether a directory or the file's name has "test" or "spec" as a word of its own.
fn is_test(path: &RepoPath) -> bool {
    let path = path.to_text();
    let is_word = |word: &str| {
        ["test", "tests", "spec", "specs", "e2e", "conftest"]
            .iter()
            .any(|w| word.eq_ignore_ascii_case(w))
    };
    let in_camel_case = |word: &str| {
        ["Test", "Tests", "Spec"]
            .iter()
            .any(|end| word.ends_with(end))
    };
    !path.ends_with(".md")
        && path
            .split(['/', '_', '-', '.'])
            .any(|word| is_word(word) || in_camel_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_files_are_known_by_the_usual_conventions() {
        for test in [
            "tests/a.rs",
            "a_test.go",
            "test_a.py",
            "a.spec.ts",
            "__tests__/a.js",
            "ATest.java",
            "src/tests.rs",
        ] {
            assert!(is_test(&test.into()), "{test}");
        }
        for other in [
            "src/latest.rs",
            "contest/a.rs",
            "inspect.py",
            "docs/spec.md",
        ] {
            assert!(!is_test(&other.into()), "{other}");
        }
    }
}
