//! The record of what lazy found by running the check on other trees, and by reading its coverage.

use serde::{Deserialize, Serialize};

use super::{CheckKey, Exit, Run};
use crate::base::{RepoPath, text};
use crate::diff::{Digest, ObjectId};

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

/// What else is worth showing of a failed run.
const CAUSES: &[&str] = &[
    "... FAILED",
    "panicked at",
    " left: ",
    " right: ",
    "Error",
    "error[",
    "error:",
];

/// How a run of the check on another tree ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Passed,
    Failed,
    FailedToCompile,
    TimedOut,
    /// It did not start, or failed for a reason that says nothing about the tests.
    NoResult,
}

/// A run of the check on a tree that has one side's code and the other side's tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub tree: ObjectId,
    pub outcome: TestOutcome,
    /// Unless it passed, the lines that name failures, and the last ones.
    pub output: Vec<String>,
    /// The task's test files that the run is about.
    pub files: Vec<RepoPath>,
}

impl TestRun {
    pub fn new(tree: ObjectId, run: &Run) -> Self {
        let outcome = outcome(run);
        Self {
            tree,
            outcome,
            output: match outcome {
                TestOutcome::Passed => Vec::new(),
                _ => excerpt(run),
            },
            files: Vec::new(),
        }
    }

    pub fn failed(&self) -> bool {
        !matches!(self.outcome, TestOutcome::Passed | TestOutcome::NoResult)
    }

    /// Whether another run on the same tree would be expected to end the same way.
    pub fn is_final(&self) -> bool {
        !matches!(self.outcome, TestOutcome::TimedOut | TestOutcome::NoResult)
    }
}

fn names_failed_test(line: &str) -> bool {
    (FAILED_TESTS.iter()).any(|start| line.trim_start().starts_with(start))
}

/// pytest and cargo print these only once everything has loaded. A compiler's words beside them are
/// part of a test's output.
fn is_failure_of_a_test_that_ran(line: &str) -> bool {
    (line.starts_with("FAILED ") && line.contains("::")) || line.starts_with("test result: FAILED")
}

fn has_any(line: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| line.contains(part))
}

fn outcome(run: &Run) -> TestOutcome {
    let lines = || run.stdout.0.lines().chain(run.stderr.0.lines());
    let prints = |parts| lines().any(|line| has_any(line, parts));
    let fails_a_test = |line| names_failed_test(line) && !has_any(line, COVERAGE_ERRORS);
    match &run.exit {
        Exit::Code(0) => TestOutcome::Passed,
        Exit::TimedOut => TestOutcome::TimedOut,
        exit if exit.could_not_run() || prints(LOCK_FILE_ERRORS) => TestOutcome::NoResult,
        _ if prints(COMPILE_ERRORS) && !lines().any(is_failure_of_a_test_that_ran) => {
            TestOutcome::FailedToCompile
        }
        _ if prints(COVERAGE_ERRORS) && !lines().any(fails_a_test) => TestOutcome::NoResult,
        _ => TestOutcome::Failed,
    }
}

fn excerpt(run: &Run) -> Vec<String> {
    const FIRST_CAUSES: usize = 6;
    const LAST_LINES: usize = 6;
    let mut kept = Vec::new();
    if let Exit::NotStarted(why) = &run.exit {
        kept.push(why.clone());
    }
    for stream in [&run.stdout, &run.stderr] {
        let lines = stream.0.lines().filter(|line| !line.trim().is_empty());
        let lines: Vec<&str> = lines.collect();
        let (earlier, last) = lines.split_at(lines.len().saturating_sub(LAST_LINES));
        let causes = (earlier.iter())
            .filter(|l| l.trim() != "E" && (names_failed_test(l) || has_any(l, CAUSES)));
        let shown = causes.take(FIRST_CAUSES).chain(last);
        kept.extend(shown.map(|line| text::shorten(line, 300).into_owned()));
    }
    kept
}

/// The changed lines of one file that no test ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uncovered {
    pub path: RepoPath,
    /// The version of the file that the lines are counted in.
    pub blob: ObjectId,
    /// The first and the last line of each stretch, from 1 and in order.
    pub lines: Vec<(u32, u32)>,
}

/// Why the coverage file says nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum CoverageError {
    #[error("the check did not write it")]
    NotWritten,
    #[error("it is too large")]
    TooLarge,
    #[error("it is not an lcov or Cobertura file")]
    UnknownFormat,
    #[error("it is not valid XML: {0}")]
    Xml(String),
    #[error("it names no file of this repository")]
    NoFiles,
}

/// What lazy found after one passing check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// The key of that check.
    pub key: CheckKey,
    /// The digest of the task's change. The findings are shown for as long as it stays the same.
    pub change: Digest,
    pub target_tip: ObjectId,
    /// The task's code with the target's tests.
    pub old_tests: Option<TestRun>,
    /// The target's code with the task's tests.
    pub new_tests: Option<TestRun>,
    /// The target by itself. It runs only after one of the others has failed.
    pub target: Option<TestRun>,
    /// The task's own tree in a fresh checkout, if that fails although the worktree passed.
    #[serde(default)]
    pub fresh_checkout: Option<TestRun>,
    pub uncovered: Vec<Uncovered>,
    pub coverage_error: Option<(RepoPath, CoverageError)>,
    /// False while a run is under way, and after one was stopped.
    pub finished: bool,
}

impl Evidence {
    /// A record with no results yet.
    pub fn new(key: CheckKey, change: Digest, target_tip: ObjectId) -> Self {
        Self {
            key,
            change,
            target_tip,
            old_tests: None,
            new_tests: None,
            target: None,
            fresh_checkout: None,
            uncovered: Vec::new(),
            coverage_error: None,
            finished: false,
        }
    }

    /// Whether the change called for no run, and the coverage gave nothing to say.
    pub fn is_empty(&self) -> bool {
        let has_runs = [&self.old_tests, &self.new_tests, &self.fresh_checkout]
            .iter()
            .any(|run| run.is_some());
        self.finished && !has_runs && self.uncovered.is_empty() && self.coverage_error.is_none()
    }

    /// Whether the target failed by itself, or a run gave no result.
    pub fn has_failure_apart_from_tests(&self) -> bool {
        let mut mixed = self.old_tests.iter().chain(&self.new_tests);
        (self.target.iter()).any(|run| run.outcome != TestOutcome::Passed)
            || mixed.any(|run| run.outcome == TestOutcome::NoResult)
    }

    /// Keeps only the runs that passed.
    pub fn drop_failed_runs(&mut self) {
        for run in [&mut self.old_tests, &mut self.new_tests, &mut self.target] {
            run.take_if(|run| run.outcome != TestOutcome::Passed);
        }
    }

    /// Its run on `tree`, if that need not be repeated for a check with `key`.
    pub fn run_on(&self, tree: &ObjectId, key: &CheckKey) -> Option<&TestRun> {
        let same_check = (&self.key.command, self.key.runner) == (&key.command, key.runner);
        let runs = [&self.old_tests, &self.new_tests, &self.target];
        (runs.into_iter().flatten()).find(|run| same_check && run.tree == *tree && run.is_final())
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
            (127, "sh: pytest: not found", TestOutcome::NoResult),
            (101, "but --locked was passed", TestOutcome::NoResult),
            (1, minimum, TestOutcome::NoResult),
            (1, &format!("{minimum}\nFAILED a.py"), TestOutcome::Failed),
        ] {
            assert_eq!(outcome(&run(code, printed)), expected, "{printed}");
        }
    }

    #[test]
    fn an_early_failure_is_kept_with_the_last_lines() {
        let printed = format!("ok 1\nnot ok 2 adds\n{}", "ok\n".repeat(100));
        let kept = excerpt(&run(1, &printed));
        assert_eq!((&*kept[0], kept.len()), ("not ok 2 adds", 7));
    }
}
