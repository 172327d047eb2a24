//! Which files are tests, what tests need, or the test runner's config.

use crate::base::{Pattern, RepoPath};

/// What a file is to the project's tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestRole {
    /// Source code that is named like a test, or lies in a folder of tests.
    Test,
    /// A helper, a fixture or a snapshot.
    Support,
    /// A file that configures the test runner and nothing else.
    Runner,
}

/// Tells test files from the rest, by each language's conventions or by `[evidence] tests`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TestFiles<'a> {
    patterns: Option<&'a [Pattern]>,
}

impl<'a> TestFiles<'a> {
    /// `patterns` replace the conventions.
    pub fn new(patterns: Option<&'a [Pattern]>) -> Self {
        Self { patterns }
    }

    /// Whether the conventions apply. Only then do Rust's inline modules and manifests count.
    pub fn by_convention(&self) -> bool {
        self.patterns.is_none()
    }

    /// `None` for the code under test, and for anything else that is not part of the tests.
    pub fn role(&self, path: &RepoPath) -> Option<TestRole> {
        let text = path.to_text();
        let usual = conventional_role(&text);
        let Some(patterns) = self.patterns else {
            return usual;
        };
        let listed = patterns.iter().any(|pattern| pattern.matches(path));
        listed.then(|| usual.unwrap_or_else(|| test_or_support(&text)))
    }
}

/// Extensions of source code.
const SOURCE: &str = "rs py js jsx mjs cjs ts tsx mts cts go java kt scala groovy rb php cs fs \
    swift c cc cpp cxx h hpp m ex exs erl dart lua sh bash bats pl t clj hs ml zig vue svelte";

/// Folders that hold tests, wherever they are.
const TEST_FOLDERS: &str = "test tests __tests__ e2e cypress integration_tests integration-tests \
    unit_tests unit-tests unittests androidtest integrationtest";

/// Folders that hold what tests need, wherever they are.
const SUPPORT_FOLDERS: &str = "__snapshots__ __mocks__ __fixtures__ testdata test_data test-data \
    testutil testutils test_utils test-utils test_helpers test-helpers testhelper testhelpers \
    testfixtures test_fixtures test-fixtures test_support test-support proptest-regressions";

/// File names of helpers, up to the first dot.
const SUPPORT_NAMES: &str = "conftest spec_helper rails_helper test_helper test_helpers \
    test-helper test-helpers testhelper testhelpers test_util test_utils test-utils testutil \
    testutils setuptests test-setup test_setup";

/// File names of runners' config, with or without a further extension.
const RUNNER_NAMES: &str = "pytest.ini .pytest.ini pytest.toml .pytest.toml \
    .coveragerc jest.config jest.setup vitest.config vitest.setup vitest.workspace .mocharc \
    mocha.opts ava.config karma.conf playwright.config cypress.config jasmine.json .taprc .nycrc \
    .c8rc .rspec .simplecov nextest.toml insta.yaml phpunit.xml testng.xml \
    junit-platform.properties";

fn is_among(list: &str, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    // Few words are in the list, and a search for the text is much quicker than splitting it.
    list.contains(&word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

fn extension(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether `path` is source code, by its extension.
pub fn is_source(path: &RepoPath) -> bool {
    is_among(SOURCE, extension(&path.to_text()))
}

fn test_or_support(path: &str) -> TestRole {
    match is_among(SOURCE, extension(path)) {
        true => TestRole::Test,
        false => TestRole::Support,
    }
}

fn conventional_role(path: &str) -> Option<TestRole> {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let in_folder = |list| folders.split('/').any(|folder| is_among(list, folder));
    let extension = extension(name);
    let is_source = is_among(SOURCE, extension);
    if in_folder("node_modules vendor third_party") {
        return None;
    }
    let configures = |runner: &str| {
        let rest = name.strip_prefix(runner);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let first_word = name
        .trim_start_matches('.')
        .split('.')
        .next()
        .unwrap_or(name);
    if RUNNER_NAMES.contains(first_word) && RUNNER_NAMES.split_whitespace().any(configures) {
        return Some(TestRole::Runner);
    }
    let stem = name.split('.').next().unwrap_or(name);
    if (is_source && is_among(SUPPORT_NAMES, stem)) || is_among("snap ambr golden", extension) {
        return Some(TestRole::Support);
    }
    if is_source && is_named_like_a_test(name, extension) {
        return Some(TestRole::Test);
    }
    if in_folder(SUPPORT_FOLDERS) {
        return Some(TestRole::Support);
    }
    // `spec/` may as well hold an API's specification, and `testing/` a library's public module.
    let in_specs = in_folder("spec specs")
        && (is_among("rb js lua", extension) || in_folder("fixtures support"));
    let in_top_testing = folders.split('/').next() == Some("testing");
    let is_about_tests = is_among("readme", stem);
    ((in_folder(TEST_FOLDERS) || in_specs || in_top_testing) && !is_about_tests)
        .then(|| test_or_support(name))
}

fn is_named_like_a_test(name: &str, extension: &str) -> bool {
    let stem = &name[..name.len() - extension.len() - 1];
    let ends = |ends: &[&str]| ends.iter().any(|end| stem.ends_with(end));
    match extension {
        "go" => ends(&["_test"]),
        "rs" => matches!(stem, "test" | "tests") || ends(&["_test", "_tests"]),
        "py" => {
            matches!(stem, "test" | "tests")
                || stem.starts_with("test_")
                || ends(&["_test", "_tests"])
        }
        "rb" => stem.starts_with("test_") || ends(&["_test", "_spec"]),
        "java" | "kt" | "scala" | "groovy" | "cs" | "fs" | "php" | "swift" => {
            ends(&["Test", "Tests"])
        }
        _ => {
            matches!(stem, "test" | "tests")
                || stem.starts_with("test_")
                || ends(&[".test", ".spec", "_test", "-test", ".cy", ".test-d", ".e2e"])
                || extension == "bats"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_known_by_each_languages_conventions() {
        let cases = [
            (
                Some(TestRole::Test),
                "tests/a.rs src/tests.rs a_test.go test_a.py app/tests.py a.spec.ts a.test.mjs \
                 __tests__/a.js src/test/java/A.java ATest.java spec/a_spec.rb test.sh",
            ),
            (
                Some(TestRole::Support),
                "conftest.py tests/data/a.json pkg/testdata/a.go src/snapshots/a.snap \
                 __mocks__/fs.js spec/spec_helper.rb spec/fixtures/a.yml tests/out.md",
            ),
            (
                Some(TestRole::Runner),
                "pytest.ini web/jest.config.js .mocharc.yml .config/nextest.toml .rspec",
            ),
            (
                None,
                "src/latest.rs contest/a.rs inspect.py docs/spec.md spec/openapi.yml Latest.java \
                 src/main/java/PodSpec.java src/click/testing.py tests/README.md Cargo.toml \
                 vendor/a/a_test.go .github/workflows/test.yml",
            ),
        ];
        for (role, paths) in cases {
            for path in paths.split_whitespace() {
                assert_eq!(TestFiles::default().role(&path.into()), role, "{path}");
            }
        }
    }

    #[test]
    fn patterns_replace_the_conventions() {
        let patterns = [Pattern::loose("checks/").unwrap()];
        let role = |path: &str| TestFiles::new(Some(&patterns)).role(&path.into());
        assert_eq!(role("checks/a.py"), Some(TestRole::Test));
        assert_eq!(role("checks/a.json"), Some(TestRole::Support));
        assert_eq!(role("tests/a.py"), None);
    }
}
