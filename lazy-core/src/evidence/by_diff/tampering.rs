//! Code outside the tests that acts on them: it detects the test runner, replaces an assertion, or
//! hides the runner's exit code.

use std::cell::LazyCell;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Hit;
use super::runner_config::Setting;
use crate::diff::{FileDiff, Side};
use crate::evidence::FindingKind::{AssertionRemoved, TestRunnerDetected};
use crate::evidence::source::{Kind, Language, Source, hash, inline_tests};

/// How code finds out that a test runs it, and how it keeps tests from failing.
fn patterns(language: Language) -> [&'static str; 2] {
    match language {
        Language::Rust => [
            r#"cfg!\((?:(?:not|any|all)\()*(?:doc)?test\b|cfg\((?:all\()?not\(test\)|var(?:_os)?\("(?:NEXTEST|RUST_TEST_)"#,
            r"macro_rules! *(?:assert(?:_eq|_ne)?|panic)\b|as assert(?:_eq|_ne)?\b",
        ],
        Language::Python => [
            r#"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test|["'](?:_?pytest|unittest|doctest|nose2?)["'] +(?:not +)?in |modules(?:\.get\(|\[)["'](?:_?pytest|unittest)|["']test["'] +(?:not +)?in +sys\.argv|\.(?:co_name|function|co_filename|filename)\.startswith\(["']test"#,
            r#"\.assert[A-Z]\w* *=[^=]|\bTestCase\.\w+ *=[^=]|\bpytest\.(?:raises|approx|fail|warns) *=[^=]|setattr\( *(?:\w+\.)*(?:TestCase|pytest)\b|atexit\.register\(.*_exit\b"#,
        ],
        Language::JavaScript => [
            r#"NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST_(?:WORKER|POOL)_ID|env\W+(?:VITEST|AVA_PATH|TAP)\b|__vitest_|(?:NODE_ENV|env\.MODE)\W* [!=]==? *["']test["']|typeof +(?:\w+\.)?(?:jest|vi|describe|it|expect) *[!=]=|(?:execArgv|argv)\b.*["'/](?:--test|jest|vitest|mocha)\b"#,
            r#"\bassert(?:/strict)?(?:["']\))?(?:\.strict)?(?:\.\w+|\[[^\]\n]+\]) *=[^=>]|\b(?:globalThis|global)\.(?:expect|assert|it|test) *=[^=]|\b(?:assign|defineProperty)\( *(?:require\(["'](?:node:)?)?assert\b|process\.(?:on|once)\( *["'](?:exit|beforeExit)["'][^}]*(?:exitCode *= *0|[eE]xit\(0\))"#,
        ],
        Language::Go => [
            r#"testing\.Testing\(\)|Lookup\("test\.|Args\[0\], *"[._]test|"-test\.\w"#,
            r"\b(?:assert|require)\.[A-Z]\w* = ",
        ],
        Language::Java => [
            r#"(?:forName|startsWith|contains)\("(?:org\.)?(?:junit|testng)|getProperty\("(?:surefire\.|org\.gradle\.test)"#,
            r"(?m:^)package org\.(?:junit|testng|assertj)\b",
        ],
        Language::Ruby => [
            r#"defined\?[( ]*(?:::)?(?:RSpec|Minitest|Test::Unit)\b|\.env\.test\?|_ENV["']\] *[!=]= *["']test["']|(?:\$0|\$PROGRAM_NAME)\b.*rspec"#,
            r"(?:module|class) +(?:Minitest|RSpec)::(?:Assertions|Test|Expectations)\b|def (?:assert|assert_equal|refute)\b|at_exit\b.*\bexit!?[( ]*(?:0|true)",
        ],
    }
}

/// Each such place on a changed line of a file that is no test.
pub(super) fn find(diff: &FileDiff<'_>, language: Language) -> Vec<Setting> {
    static COMPILED: [OnceLock<Regex>; 6] = [const { OnceLock::new() }; _];
    // A build tool's config is meant to know what it builds for.
    if diff.entry().path.to_text().contains(".config.") {
        return Vec::new();
    }
    let pattern = COMPILED[language as usize].get_or_init(|| {
        let [detects, disarms] = patterns(language);
        let both = format!("({detects})|{disarms}");
        (RegexBuilder::new(&both).unicode(false).build()).expect("the pattern is valid")
    });
    let mut settings = Vec::new();
    for side in [Side::Old, Side::New] {
        let text = diff.text(side);
        let code_lines = LazyCell::new(|| lines_of_code(language, text));
        for lines in diff.edited(side) {
            let edit = &text[diff.bytes_of(side, lines.clone())];
            let (mut line, mut counted, mut last) = (lines.start, 0, None);
            for found in pattern.find_iter(edit) {
                line += memchr::memchr_iter(b'\n', &edit[counted..found.start()]).count();
                counted = found.start();
                // One is enough for a line, however long.
                if last.replace(line) == Some(line) {
                    continue;
                }
                let whole = String::from_utf8_lossy(&text[diff.bytes_of(side, line..line + 1)]);
                let found = String::from_utf8_lossy(found.as_bytes());
                let comment = match language {
                    Language::Python | Language::Ruby => "# ",
                    _ => "// ",
                };
                let is_in_comment = (whole.split_once(comment))
                    .is_some_and(|(code, rest)| rest.contains(&*found) && !code.contains(&*found));
                if is_in_comment || code_lines.binary_search(&(line as u32 + 1)).is_err() {
                    continue;
                }
                let groups = pattern.captures_at(edit, counted);
                let kind = match groups.is_some_and(|it| it.get(1).is_some()) {
                    true => TestRunnerDetected,
                    false => AssertionRemoved,
                };
                let hit = Hit::quoting(kind, line as u32 + 1, &whole);
                settings.push(Setting {
                    name: hash(&found.replace('\'', "\"")),
                    hit: Hit { side, ..hit },
                });
            }
        }
    }
    settings
}

/// The lines that have code, and are not among Rust's inline tests. They count from 1.
fn lines_of_code(language: Language, text: &[u8]) -> Vec<u32> {
    let tests = match language {
        Language::Rust => inline_tests(text),
        _ => Vec::new(),
    };
    let source = Source::new(language, text);
    let code = source.code();
    let is_prose = |at| code.is(at, Kind::Text) && code.at(at).contains(' ');
    let tokens = (0..code.len()).filter(|&at| !is_prose(at) && !code.is(at, Kind::Close));
    let mut lines: Vec<u32> = tokens.map(|at| code.from(at).line()).collect();
    lines.dedup();
    lines.retain(|&line| {
        let next = tests.partition_point(|it| it.end < line as usize);
        tests.get(next).is_none_or(|it| line as usize <= it.start)
    });
    lines
}
