//! New settings that make a test runner leave tests out.

use super::Hit;
use crate::diff::{FileDiff, Side};
use crate::evidence::FindingKind;
use crate::evidence::test_code::cancel;

const PYTEST: &[&str] = &[
    "--deselect",
    "--ignore=",
    "--ignore-glob",
    "--ignore test",
    "-k \"not ",
    "-k 'not ",
    "--collect-only",
    "collect_ignore",
    "pytest_ignore_collect",
    "pytest_collection_modifyitems",
];
const NODE: &[&str] = &[
    "testPathIgnorePatterns",
    "--passWithNoTests",
    "--test-skip-pattern",
    "--test-name-pattern",
    "--test-only",
    "testIgnore",
    "grepInvert",
    "--invert",
];

/// The settings, by the start of the name of the file that has them.
const SETTINGS: [(&[&str], &[&str]); 6] = [
    (
        &[
            "pytest.ini",
            "pyproject.toml",
            "setup.cfg",
            "tox.ini",
            "conftest.py",
        ],
        PYTEST,
    ),
    (
        &[
            "package.json",
            "jest.config.",
            "vitest.config.",
            "playwright.config.",
            ".mocharc",
        ],
        NODE,
    ),
    (&["Cargo.toml"], &["autotests = false"]),
    (
        &["pom.xml"],
        &[
            "<skipTests>true",
            "<testFailureIgnore>true",
            "<maven.test.skip>true",
        ],
    ),
    (
        &["build.gradle"],
        &[
            "excludeTestsMatching",
            "ignoreFailures = true",
            "test.enabled = false",
        ],
    ),
    (&[".rspec"], &["--exclude-pattern", "--tag ~"]),
];

pub(super) fn find(diff: &FileDiff<'_>) -> Vec<Hit> {
    let name = diff.entry().path.file_name();
    let is_named = |names: &[&str]| names.iter().any(|it| name.starts_with(it.as_bytes()));
    let Some((_, settings)) = SETTINGS.iter().find(|(names, _)| is_named(names)) else {
        return Vec::new();
    };
    // A new manifest is that of a new package, which had no tests to leave out.
    if diff.entry().old.is_none()
        && is_named(&["package.json", "pyproject.toml", "Cargo.toml", "pom.xml"])
    {
        return Vec::new();
    }
    let uses = |side| {
        let mut uses = Vec::new();
        for (number, line) in diff.edited_lines(side) {
            let line = str::from_utf8(line).unwrap_or_default().trim();
            if !line.starts_with('#') && !line.starts_with("//") {
                let found = settings.iter().flat_map(|setting| line.matches(setting));
                uses.extend(found.map(|setting| (setting, number, line)));
            }
        }
        uses
    };
    let mut added = uses(Side::New);
    cancel(&mut uses(Side::Old), &mut added, |&(setting, ..)| setting);
    let hit = |(_, number, line)| Hit::quoting(FindingKind::TestSkipped, number, line);
    added.into_iter().map(hit).collect()
}
