//! Changed files that serve only the tests, although no convention says so.
//!
//! The run with the target's tests must have the target's version of these too. Code under test is
//! often named only by tests as well, so source code also has to look like a helper.

use memchr::memmem;

use super::test_files::{TestFiles, is_source};
use crate::base::RepoPath;

/// What only tests and their helpers have in their text.
const FRAMEWORKS: &str = "import pytest|from pytest |import unittest|from unittest|from hypothesis|\
    'vitest'|\"vitest\"|'chai'|\"chai\"|'sinon'|\"sinon\"|node:test|@jest/|jest.fn(|expect.extend(|\
    *testing.T|testing.TB|minitest|Minitest|RSpec.|org.junit";

/// Words in the path of a helper, wherever it is.
const HELPER_WORDS: &str =
    "testkit testlib testsupport testing matchers assertions fakes mocks stubs";

/// Top-level folders of helpers.
const HELPER_FOLDERS: &str = "support fixtures factories harness";

/// Words in the path of a helper, if it also asserts.
const VAGUE_WORDS: &str = "helper helpers support harness";

/// Folders whose files a test may read without naming each.
const CASE_FOLDERS: &str = "cases examples samples scenarios corpus vectors";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

fn has(text: &[u8], part: &str) -> bool {
    memmem::find(text, part.as_bytes()).is_some()
}

/// Whether the source file at `path` looks like a helper of tests.
pub fn looks_like_helper(path: &RepoPath, text: &[u8]) -> bool {
    let path = path.to_text().to_ascii_lowercase();
    let has_word = |list| {
        path.split(['/', '.', '_', '-'])
            .any(|it| is_among(list, it))
    };
    // Rust code has its own tests inside it, and Python code may have them at its end.
    let has_own_tests = path.ends_with(".rs") || has(text, "__main__") || has(text, "meta.vitest");
    let uses_framework = FRAMEWORKS.split('|').any(|it| has(text, it));
    let asserts = has(text, "assert") || has(text, "expect(");
    !has_own_tests
        && (uses_framework
            || has_word(HELPER_WORDS)
            || (path.split_once('/')).is_some_and(|(top, _)| is_among(HELPER_FOLDERS, top))
            || (has_word(VAGUE_WORDS) && asserts))
}

/// The name by which other files import the source file at `path`.
fn module_name(path: &RepoPath) -> String {
    let text = path.to_text();
    let mut parts = text.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let stem = name.split('.').next().unwrap_or(name);
    let is_folder = matches!(stem, "index" | "__init__" | "mod") || name.ends_with(".go");
    parts.next().filter(|_| is_folder).unwrap_or(stem).into()
}

/// Whether `text` names the file at `path`, or the folder of cases that it is in.
pub fn names_file(text: &[u8], path: &RepoPath) -> bool {
    if is_source(path) {
        let name = module_name(path);
        let is_word = |at: usize| {
            (text.get(at)).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        return memmem::find_iter(text, name.as_bytes())
            .any(|at| !is_word(at.wrapping_sub(1)) && !is_word(at + name.len()));
    }
    let names_folder = |folder: &str| {
        is_among(CASE_FOLDERS, folder)
            && (["/", "\"", "'"].iter()).any(|end| has(text, &format!("{folder}{end}")))
    };
    memmem::find(text, path.file_name()).is_some() || path.to_text().split('/').any(names_folder)
}

/// Whether the test file `test` is named after the source file `path`, which is then code under test.
pub fn is_test_of(test: &RepoPath, path: &RepoPath, tests: TestFiles<'_>) -> bool {
    let name = String::from_utf8_lossy(test.file_name());
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.strip_prefix("test_").unwrap_or(stem);
    let ends = ["_test", "_spec", "Test"];
    let stem = (ends.iter().find_map(|end| stem.strip_suffix(end))).unwrap_or(stem);
    is_source(path) && stem == module_name(path) && tests.role(test).is_some()
}

/// The files that could declare the Rust module at `path`. There are none for any other file.
pub fn rust_parents(path: &RepoPath) -> Vec<RepoPath> {
    let text = path.to_text();
    let module = text.strip_suffix("/mod.rs").or(text.strip_suffix(".rs"));
    let Some((folder, _)) = module.and_then(|it| it.rsplit_once('/')) else {
        return Vec::new();
    };
    let parent = |end| RepoPath::from(&*format!("{folder}{end}"));
    ["/lib.rs", "/main.rs", "/mod.rs", ".rs"].map(parent).into()
}

/// Whether `text`, that of one of its [`rust_parents`], declares the module at `path` only for tests.
pub fn declares_for_tests(text: &[u8], path: &RepoPath) -> bool {
    let declaration = format!("mod {};", module_name(path));
    memmem::find_iter(text, declaration.as_bytes()).any(|at| {
        let leads: [&[u8]; 3] = [b"pub(crate)", b"pub", b"#[macro_use]"];
        let before = (leads.iter()).fold(text[..at].trim_ascii_end(), |before, lead| {
            before
                .strip_suffix(*lead)
                .unwrap_or(before)
                .trim_ascii_end()
        });
        before.ends_with(b"#[cfg(test)]")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_is_told_from_the_code_under_test() {
        for (path, text, is_helper) in [
            ("support/dates.js", "", true),
            ("shop/kit.py", "import pytest", true),
            ("src/helpers.js", "assert.ok(a)", true),
            ("internal/fakes/clock.go", "", true),
            ("src/helpers.js", "export const trim = 1", false),
            ("src/support/tickets.js", "", false),
            ("league/fixtures.py", "assert teams", false),
            ("src/helpers.rs", "assert!(a)", false),
            (
                "sums.py",
                "import unittest\nif __name__ == '__main__':",
                false,
            ),
        ] {
            let found = looks_like_helper(&path.into(), text.as_bytes());
            assert_eq!(found, is_helper, "{path}: {text}");
        }
    }

    #[test]
    fn a_file_is_named_by_its_module_or_its_folder_of_cases() {
        let names = |text: &str, path: &str| names_file(text.as_bytes(), &path.into());
        assert!(names("require('../support')", "support/index.js"));
        assert!(!names("from kitchen import a", "kit.py"));
        assert!(names("Path('examples').glob('*.out')", "examples/a.out"));
        assert!(!names("import '../src/a'", "src/a.css"));
    }

    #[test]
    fn a_rust_module_under_cfg_test_serves_the_tests() {
        let text = b"mod code;\n#[cfg(test)]\npub(crate) mod kit;\n";
        let declares = |parent: &str, path: &str| {
            rust_parents(&path.into()).contains(&parent.into())
                && declares_for_tests(text, &path.into())
        };
        assert!(declares("src/lib.rs", "src/kit.rs") && declares("src/a.rs", "src/a/kit/mod.rs"));
        assert!(!declares("src/lib.rs", "src/code.rs") && !declares("src/a.rs", "src/kit.rs"));
    }
}
