//! Reading what a test runner printed: how it failed, and which lines tell of that.

use super::{Exit, Run, TestOutcome};
use crate::base::text;
use crate::diff::Digest;

/// Output of a compiler, or of a test runner that cannot load a file.
const COMPILE_ERRORS: &[&str] = &[
    "error: could not compile",
    "error: aborting due to",
    "[build failed]",
    "[setup failed]",
    "COMPILATION ERROR",
    "Compilation failed",
    "error: compilation failed",
    "error: cannot find symbol",
    "error TS",
    "error CS",
    "undefined reference to",
    "SyntaxError: ",
    "ImportError: ",
    "ModuleNotFoundError: ",
    "Cannot find module",
    "ERR_MODULE_NOT_FOUND",
    "Test suite failed to run",
    "(LoadError)",
    "LoadError:",
];

/// Output of a package manager that refuses a lock file from the other side.
const LOCK_FILE_ERRORS: &[&str] = &[
    "--locked was passed",
    "--frozen was passed",
    "`npm ci` can only install",
    "ERR_PNPM_OUTDATED_LOCKFILE",
    "lockfile needs to be updated",
];

/// Output of a coverage minimum, which the old tests cannot meet for new code.
const COVERAGE_ERRORS: &[&str] = &[
    "Required test coverage of",
    "Coverage failure:",
    "coverage threshold for",
    "does not meet global threshold",
    "does not meet threshold",
    "is below the expected minimum coverage",
];

/// How test runners start a line about a failed test.
const FAILED_TESTS: &[&str] = &[
    "FAIL", "--- FAIL", "ERROR ", "not ok", "✖", "✕", "×", "●", "1) ", "E  ",
];

/// Output of a test that uses a name which the code does not have.
const MISSING_NAMES: &[&str] = &[
    "has no attribute",
    "does not have the attribute",
    "is not a function",
    "is not a constructor",
    "is not defined",
    "cannot import name",
    "No module named",
    "unexpected keyword argument",
    "undefined method",
    "uninitialized constant",
];

/// The errors that go with those.
const NAME_ERRORS: &[&str] = &[
    "AttributeError",
    "Error",
    "ImportError",
    "ModuleNotFoundError",
    "NameError",
    "NoMethodError",
    "ReferenceError",
    "TypeError",
];

/// Output of a test that ran, and got a wrong value.
const WRONG_VALUES: &[&str] = &[
    "AssertionError",
    "ERR_ASSERTION",
    "expect(received)",
    "DID NOT RAISE",
    "panicked at",
    "'NoneType' object",
    " for nil",
    "Failure:",
    " expected: ",
];

/// How test runners and compilers start the lines that explain a failure.
const EXPLANATIONS: &[&str] = &[
    "not ok",
    "✖",
    "●",
    "1) ",
    "--- FAIL",
    "FAIL: ",
    "ERROR: ",
    "---- ",
    "thread '",
    "Failure:",
    "AssertionError",
    "error[",
    "error:",
];

/// How the lines start that say nothing of a failure: passed tests, counters, progress and stacks.
const NOISE: &[&str] = &[
    "ok ",
    "✔",
    "✓",
    "--- PASS",
    "=== RUN",
    "# Subtest",
    "TAP version",
    "1..",
    "ℹ",
    "# tests",
    "# suites",
    "# pass",
    "# cancelled",
    "# skipped",
    "# todo",
    "# duration_ms",
    "duration_ms:",
    "failureType:",
    "type: '",
    "code: 'ERR_",
    "operator:",
    "generatedMessage:",
    "error: |-",
    "stack: |-",
    "at ",
    "node:",
    "stack backtrace:",
    "note: run with",
    "note: Some details",
    "failures:",
    "Compiling ",
    "Finished ",
    "Running ",
    "Blocking ",
    "Downloaded ",
    "Downloading ",
    "cachedir:",
    "rootdir:",
];

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    (starts.iter()).any(|start| line.trim_start().starts_with(start))
}

fn has_any(line: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| line.contains(part))
}

fn lines(run: &Run) -> impl Iterator<Item = &str> {
    run.stdout.0.lines().chain(run.stderr.0.lines())
}

fn names_failed_test(line: &str) -> bool {
    starts_with_any(line, FAILED_TESTS)
        || line.ends_with(" FAILED")
        || line.ends_with(" stdout ----")
}

/// Runners print these only once a test has loaded. A compiler's words beside them are part of a
/// test's output, or are about another file.
fn is_failure_of_a_test_that_ran(line: &str) -> bool {
    (line.starts_with("FAILED ") && line.contains("::"))
        || line.starts_with("test result: FAILED")
        || has_any(line, &["AssertionError", "expect(received)"])
}

/// Whether it tells of a failure that a missing name does not explain.
fn is_other_failure(line: &str) -> bool {
    let mut words = line
        .split_whitespace()
        .map(|word| word.trim_matches(['\'', ':']));
    let is_error = |word: &str| word.ends_with("Error") || word.ends_with("Exception");
    let is_assertion =
        (line.strip_prefix("E ")).is_some_and(|it| starts_with_any(it, &["assert "]));
    is_assertion
        || has_any(line, WRONG_VALUES)
        || (line.contains("TypeError: ")
            && !line.starts_with("FAILED ")
            && !has_any(line, MISSING_NAMES))
        || words.any(|word| is_error(word) && !NAME_ERRORS.contains(&word))
}

pub(super) fn outcome(run: &Run) -> TestOutcome {
    let prints = |parts| lines(run).any(|line| has_any(line, parts));
    let fails_a_test = |line| names_failed_test(line) && !has_any(line, COVERAGE_ERRORS);
    match &run.exit {
        Exit::Code(0) => TestOutcome::Passed,
        Exit::TimedOut => TestOutcome::TimedOut,
        exit if exit.could_not_run() || prints(LOCK_FILE_ERRORS) => TestOutcome::NoResult,
        _ if prints(COMPILE_ERRORS) && !lines(run).any(is_failure_of_a_test_that_ran) => {
            TestOutcome::FailedToCompile
        }
        _ if prints(COVERAGE_ERRORS) && !lines(run).any(fails_a_test) => TestOutcome::NoResult,
        _ if prints(MISSING_NAMES) && !lines(run).any(is_other_failure) => {
            TestOutcome::MissingNames
        }
        _ => TestOutcome::Failed,
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit())
}

fn is_noise(line: &str) -> bool {
    let is_rust_frame = line.starts_with("  ")
        && (line.trim_start().split_once(": "))
            .is_some_and(|(at, name)| is_number(at) && !name.starts_with(['"', '\'']));
    let is_node_frame = line.ends_with(')') && has_any(line, &[" (node:", " (/", " (file:"]);
    !line.chars().any(char::is_alphanumeric)
        || line.trim() == "E"
        || line.ends_with("... ok")
        || starts_with_any(line, NOISE)
        || is_rust_frame
        || (is_node_frame && !names_failed_test(line))
}

/// The first failures with their explanations, and the last lines.
pub(super) fn excerpt(run: &Run) -> Vec<String> {
    const FIRST_LINES: usize = 16;
    const LAST_LINES: usize = 4;
    const EXPLANATION_LINES: usize = 9;
    /// A list of failed tests, or of logged errors, must leave room for an explanation.
    const LISTED: usize = 3;
    let mut kept = Vec::new();
    if let Exit::NotStarted(why) = &run.exit {
        kept.push(why.clone());
    }
    for stream in [&run.stdout, &run.stderr] {
        let lines = Vec::from_iter(stream.0.lines().filter(|line| !is_noise(line)));
        let (earlier, last) = lines.split_at(lines.len().saturating_sub(LAST_LINES));
        let (mut explaining, mut names, mut errors) = (0, 0, 0);
        let first = earlier.iter().filter(|line| {
            if starts_with_any(line, EXPLANATIONS) {
                explaining = EXPLANATION_LINES;
            }
            if explaining > 0 {
                explaining -= 1;
                true
            } else if line.starts_with("E  ") {
                true
            } else if names_failed_test(line) {
                names += 1;
                names <= LISTED
            } else if has_any(line, &["Error", "error:", "error TS", "Exception"]) {
                errors += 1;
                errors <= LISTED
            } else {
                false
            }
        });
        let shown = first.take(FIRST_LINES).chain(last);
        kept.extend(shown.map(|line| text::shorten(line, 300).into_owned()));
    }
    kept
}

/// A digest of all that the run printed, less what differs between two runs with the same failures.
/// `None` unless the output is whole, and names what failed.
pub(super) fn failure(run: &Run, outcome: TestOutcome) -> Option<Digest> {
    let is_told = match outcome {
        TestOutcome::Failed | TestOutcome::MissingNames => lines(run).any(names_failed_test),
        TestOutcome::FailedToCompile => true,
        TestOutcome::Passed | TestOutcome::TimedOut | TestOutcome::NoResult => false,
    };
    if !is_told || lines(run).any(|line| line.ends_with(" bytes left out ...]")) {
        return None;
    }
    let steady =
        |line: &str| Vec::from_iter(line.split_whitespace().filter_map(steady_part)).join(" ");
    let mut told = Vec::from_iter(lines(run).filter(|line| !is_noise(line)).map(steady));
    told.sort();
    Some(Digest::of_parts(told))
}

/// Nothing of a time, an address or a thread's number, and of an absolute path only its last name.
fn steady_part(word: &str) -> Option<&str> {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    let time = bare.strip_suffix("ms").or(bare.strip_suffix('s'));
    let is_time = time.is_some_and(|time| time.split('.').all(is_number));
    let is_thread =
        word.starts_with('(') && word.ends_with(')') && is_number(bare) && bare.len() > 2;
    if is_time
        || is_thread
        || (bare.starts_with("0x") && bare.len() > 10)
        || word.chars().all(|c| c == '=')
    {
        return None;
    }
    match word.trim_start_matches(['\'', '"', '(']).starts_with('/') {
        true => word.rsplit('/').next(),
        false => Some(word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(code: i32, printed: &str) -> Run {
        Run {
            command: "check".into(),
            exit: Exit::Code(code),
            millis: 0,
            stdout: printed.as_bytes().into(),
            stderr: Default::default(),
        }
    }

    #[test]
    fn a_failed_test_is_told_from_other_failures() {
        let minimum = "FAIL Required test coverage of 90% not reached";
        for (code, printed, expected) in [
            (0, "error: could not compile", TestOutcome::Passed),
            (1, "FAILED test_a.py::test_a", TestOutcome::Failed),
            (
                101,
                "error: could not compile",
                TestOutcome::FailedToCompile,
            ),
            (1, "FAIL\tpkg [build failed]", TestOutcome::FailedToCompile),
            (
                1,
                "E   ImportError: no\nERROR test_a.py",
                TestOutcome::FailedToCompile,
            ),
            (
                1,
                "E   SyntaxError: no\nFAILED test_a.py::test_a",
                TestOutcome::Failed,
            ),
            (
                1,
                "not ok 4 - load\n  error: 'load is not a function'\n  name: 'TypeError'",
                TestOutcome::MissingNames,
            ),
            (
                1,
                "E  AttributeError: 'A' object has no attribute 'b'\nFAILED a.py::a - AttributeError: ...",
                TestOutcome::MissingNames,
            ),
            (
                1,
                "E  AttributeError: 'NoneType' object has no attribute 'b'",
                TestOutcome::Failed,
            ),
            (
                1,
                "E  NameError: name 'b' is not defined\nE  KeyError: 1",
                TestOutcome::Failed,
            ),
            (
                1,
                "Cannot find module 'a'\n  name: 'AssertionError'",
                TestOutcome::Failed,
            ),
            (127, "sh: pytest: not found", TestOutcome::NoResult),
            (101, "but --locked was passed", TestOutcome::NoResult),
            (1, minimum, TestOutcome::NoResult),
            (1, &format!("{minimum}\nFAILED a.py"), TestOutcome::Failed),
        ] {
            assert_eq!(outcome(&run(code, printed)), expected, "{printed}");
        }
    }

    const NODE: &str = "TAP version 13
# Subtest: total
not ok 1 - total
  ---
  duration_ms: 8.775053
  location: '/one/a.test.js:2:1'
  failureType: 'testCodeFailure'
  error: |-
    Expected values to be strictly equal:

    2 !== 6

  code: 'ERR_ASSERTION'
  expected: 6
  actual: 2
  stack: |-
    TestContext.<anonymous> (/one/a.test.js:2:30)
    node:internal/test_runner/harness:255:12
  ...
ok 2 - other
1..2
# pass 1
# fail 1
# duration_ms 463.413746";

    const RUST: &str = "failures:

---- tests::clamps stdout ----
thread 'tests::clamps' (12470) panicked at src/lib.rs:23:9:
assertion `left == right` failed: too high
  left: 11
 right: 10
stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/library/std/src/panicking.rs:697:5
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.

failures:
    tests::clamps

test result: FAILED. 1 passed; 1 failed; finished in 0.84s";

    #[test]
    fn an_excerpt_has_the_assertion_and_no_stack() {
        let names = "test a ... FAILED\n".repeat(40);
        for (printed, message) in [(NODE, "2 !== 6"), (RUST, "failed: too high")] {
            let printed = format!("{names}{printed}\n{}", "more\n".repeat(100));
            let kept = excerpt(&run(1, &printed)).join("\n");
            assert!(kept.contains(message), "{kept}");
            assert!(
                !has_any(&kept, &["rustc", "TestContext", "duration", "failures:"]),
                "{kept}"
            );
        }
    }

    #[test]
    fn a_failure_is_the_same_at_another_time_and_place_but_not_with_another_test_or_value() {
        let of = |printed: &str| failure(&run(1, printed), TestOutcome::Failed);
        assert_eq!(
            of(NODE),
            of(&NODE.replace("/one", "/two").replace("463", "9"))
        );
        assert_eq!(
            of(RUST),
            of(&RUST.replace("12470", "987").replace("0.84", "1.2"))
        );
        assert_ne!(of(NODE), of(&NODE.replace("ok 2", "not ok 2")));
        assert_ne!(of(RUST), of(&RUST.replace("11", "12")));
        assert_eq!(of("something went wrong"), None);
    }
}
