//! Findings that follow from the names of the changed files.

use super::{Detail, DetailText, Finding, FindingKind, Level};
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
/// It is only a note if all of them are `explained`, which is sorted: their tests moved, or went
/// with their code.
pub fn deleted_tests(entries: &[Entry], explained: &[RepoPath]) -> Option<Finding> {
    let deleted = |entry: &Entry| match (entry.status(), &entry.old_path) {
        (FileStatus::Deleted, _) if is_test(&entry.path) => Some(Detail::path(&entry.path)),
        (_, Some(old)) if is_test(old) && !is_test(&entry.path) => {
            Some(Detail::path(old).with_text(DetailText::RenamedTo(entry.path.clone())))
        }
        _ => None,
    };
    let details: Vec<_> = entries.iter().filter_map(deleted).collect();
    let mut paths = details.iter().flat_map(|detail| &detail.path);
    let level = match paths.all(|path| explained.binary_search(path).is_ok()) {
        true => Level::Note,
        false => Level::Alert,
    };
    Finding::listing(FindingKind::DeletedTests, level, details)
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
