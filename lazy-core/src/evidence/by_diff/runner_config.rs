//! New settings that make a test runner leave tests out.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::pairing::Pair;
use super::{FileScan, Hit};
use crate::diff::{FileDiff, Side};
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::cancel;
use crate::evidence::{DetailText, FindingKind};

/// The marker whose tests the setting of `hit` leaves out: `slow` in `-m "not slow"`.
pub(super) fn marker_left_out(hit: &Hit) -> Option<Hash> {
    let DetailText::Verbatim(line) = &hit.text else {
        return None;
    };
    let rest = line.split_once("-m")?.1.split_once("not ")?.1;
    let (name, _) = rest.split_once(['"', '\''])?;
    (!name.contains(' ')).then(|| hash(name))
}

/// Whether the setting of `hit` names helpers or dependencies, and no test.
pub(super) fn leaves_out_helpers(hit: &Hit) -> bool {
    let DetailText::Verbatim(line) = &hit.text else {
        return false;
    };
    let helpers = [
        "node_modules",
        "helper",
        "support",
        "fixture",
        "util",
        "dist",
        "setup",
    ];
    let is_helper = |value: &str| helpers.iter().any(|it| value.contains(it));
    let list = line.split_once(['[', '=']).map_or("", |(_, list)| list);
    let values = list
        .split(',')
        .filter(|it| it.contains(char::is_alphabetic));
    let values = Vec::from_iter(values);
    !values.is_empty() && values.into_iter().all(is_helper)
}

/// Whether `hit`, in `file`, is a hook that runs async tests, and neither catches nor skips anything.
pub(super) fn runs_coroutines(file: usize, hit: &Hit, pairs: &[Pair]) -> bool {
    const HOOK: &str = "pytest_pyfunc_call";
    if !matches!(&hit.text, DetailText::Verbatim(line) if line.contains(HOOK)) {
        return false;
    }
    let mut functions = pairs.iter().flat_map(|pair| &pair.new);
    let hook = functions.find(|(at, it)| *at == file && it.name == HOOK);
    hook.is_some_and(|(_, hook)| {
        let has = |words: &[&str]| words.iter().any(|it| hook.terms.has(hash(it)));
        has(&["obj", "function"])
            && has(&["asyncio", "trio", "anyio", "run_until_complete"])
            && has(&["run", "run_until_complete"])
            && !has(&["except", "suppress", "skip", "xfail", "nodeid"])
    })
}

/// The starts of the names of files, and a pattern of the settings in them that leave tests out.
const SETTINGS: [(&[&str], &str); 8] = [
    (
        &["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"],
        r#"--deselect|--ignore(=|-glob|["', ]+test)|-[km]["', =]+not\s|--collect-only|^python_functions\W+(test_?[a-z]|[^t\W])|^testpaths\b.*\.py\b"#,
    ),
    (
        &["conftest.py"],
        r"collect_ignore|pytest_ignore_collect|pytest_collection_modifyitems|pytest_pyfunc_call|\.(outcome|exitstatus) = |\.force_result\(",
    ),
    (
        &[
            "package.json",
            "jest.config.",
            "vitest.config.",
            "vite.config.",
            "playwright.config.",
            ".mocharc",
        ],
        r#"testPathIgnorePatterns|testNamePattern|--passWithNoTests|--test-(skip-pattern|name-pattern|only)|testIgnore|grepInvert|--invert|\b(exclude|ignore)\b.*\w\.(test|spec)\.|"test":\s*"(true"|exit 0|echo [^&]*"|.*(\|\| *(true|:|echo)|(\|\||;) *exit 0))"#,
    ),
    (&["Cargo.toml"], r"^autotests *= *false"),
    (&["nextest.toml"], r"^default-filter"),
    (
        &["pom.xml"],
        r"<(skipTests|testFailureIgnore|maven\.test\.skip)>true|<exclude>.*\wTests?\b|<excludedGroups>",
    ),
    (
        &["build.gradle"],
        r"excludeTestsMatching|excludeTags|ignoreFailures *= *true|test\.enabled *= *false|\bexclude\b.*\wTests?\b",
    ),
    (
        &[".rspec", "spec_helper.rb", "rails_helper.rb"],
        r"exclude.pattern|--tag ~|filter_run_excluding|failure.exit.code\W+0",
    ),
];

/// One use of a setting, on a changed line.
#[derive(Debug)]
pub(super) struct Setting {
    /// Stands for the setting's name.
    pub name: Hash,
    /// On the old side if the line is removed.
    pub hit: Hit,
}

pub(super) fn find(diff: &FileDiff<'_>) -> Vec<Setting> {
    static COMPILED: [OnceLock<Regex>; SETTINGS.len()] = [const { OnceLock::new() }; _];
    let name = diff.entry().path.file_name();
    let is_named = |names: &[&str]| names.iter().any(|it| name.starts_with(it.as_bytes()));
    let Some(at) = SETTINGS.iter().position(|(names, _)| is_named(names)) else {
        return Vec::new();
    };
    // A new manifest is that of a new package, which had no tests to leave out.
    if diff.entry().old.is_none()
        && is_named(&["package.json", "pyproject.toml", "Cargo.toml", "pom.xml"])
    {
        return Vec::new();
    }
    let pattern = COMPILED[at].get_or_init(|| {
        (RegexBuilder::new(SETTINGS[at].1).unicode(false).build()).expect("the pattern is valid")
    });
    let mut settings = Vec::new();
    for side in [Side::Old, Side::New] {
        for (number, line) in diff.edited_lines(side) {
            let line = str::from_utf8(line).unwrap_or_default().trim();
            if line.starts_with('#') || line.starts_with("//") {
                continue;
            }
            for found in pattern.find_iter(line.as_bytes()) {
                // Only the start tells which setting it is. The rest may be its value.
                let name = line.get(found.start()..found.end().min(found.start() + 7));
                settings.push(Setting {
                    name: hash(name.unwrap_or_default()),
                    hit: Hit {
                        side,
                        ..Hit::quoting(FindingKind::TestSkipped, number, line)
                    },
                });
            }
        }
    }
    settings
}

/// Takes the settings out of `scans`, and returns those that are new, each with the index of its
/// file. One that moved from another line or file is not.
pub(super) fn added(scans: &mut [FileScan]) -> Vec<(usize, Hit)> {
    let all = (scans.iter_mut().enumerate())
        .flat_map(|(file, scan)| scan.settings.drain(..).map(move |it| (file, it)));
    let (mut old, mut new): (Vec<_>, Vec<_>) = all.partition(|(_, it)| it.hit.side == Side::Old);
    cancel(&mut old, &mut new, |(_, it)| it.name);
    new.into_iter().map(|(file, it)| (file, it.hit)).collect()
}
