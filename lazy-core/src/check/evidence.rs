//! The record of what lazy found by running the check on other trees, and by reading its coverage.

use serde::{Deserialize, Serialize};

use super::test_output::{excerpt, failure, outcome};
use super::{CheckKey, Run};
use crate::base::RepoPath;
use crate::diff::{Digest, ObjectId};

/// How a run of the check on another tree ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Passed,
    Failed,
    FailedToCompile,
    /// Tests failed only because the code lacks a function, attribute or module that they use.
    MissingNames,
    TimedOut,
    /// It did not start, or failed for a reason that says nothing about the tests.
    NoResult,
}

/// A run of the check on a tree that has one side's code and the other side's tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub tree: ObjectId,
    pub outcome: TestOutcome,
    /// Unless it passed, the lines that tell of its first failures, and the last ones.
    pub output: Vec<String>,
    /// Unless it passed, the run with all of its output.
    #[serde(default)]
    pub whole: Option<Run>,
    /// The same for two runs whose output shows the same failures. `None` if it does not show them.
    #[serde(default)]
    pub failure: Option<Digest>,
    /// The changed files of which the tree has the other side's version, as a whole.
    #[serde(default)]
    pub swapped: Vec<RepoPath>,
    /// The task's test files that the run is about.
    pub files: Vec<RepoPath>,
}

impl TestRun {
    /// For a tree that the check itself has passed on.
    pub fn passed(tree: ObjectId) -> Self {
        Self {
            tree,
            outcome: TestOutcome::Passed,
            output: Vec::new(),
            whole: None,
            failure: None,
            swapped: Vec::new(),
            files: Vec::new(),
        }
    }

    pub fn new(tree: ObjectId, run: &Run) -> Self {
        let outcome = outcome(run);
        let failed = Some(run).filter(|_| outcome != TestOutcome::Passed);
        Self {
            outcome,
            output: failed.map(excerpt).unwrap_or_default(),
            whole: failed.cloned(),
            failure: failed.and_then(|run| failure(run, outcome)),
            ..Self::passed(tree)
        }
    }

    /// Whether [`Self::output`] leaves out any line.
    pub fn has_more_output(&self) -> bool {
        let streams = self.whole.iter().flat_map(|run| [&run.stdout, &run.stderr]);
        let lines = streams.flat_map(|stream| stream.0.lines());
        lines.filter(|line| !line.trim().is_empty()).count() > self.output.len()
    }

    /// It changes whenever the run may have failed in another way.
    pub fn failure_key(&self) -> Digest {
        (self.failure).unwrap_or_else(|| Digest::of(self.tree.to_string().as_bytes()))
    }

    pub fn failed(&self) -> bool {
        !matches!(self.outcome, TestOutcome::Passed | TestOutcome::NoResult)
    }

    /// Whether another run on the same tree would be expected to end the same way.
    pub fn is_final(&self) -> bool {
        !matches!(self.outcome, TestOutcome::TimedOut | TestOutcome::NoResult)
    }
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

/// What a task does to a name of the code that tests use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameChange {
    Removed(String),
    Renamed(String, String),
    Moved(String),
}

/// A new line of code that is made for a test of the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecialCase {
    pub path: RepoPath,
    /// The version of the file that the line is counted in.
    pub blob: ObjectId,
    pub line: u32,
    pub code: String,
    pub kind: SpecialCaseKind,
    /// The test's name and file.
    pub test: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpecialCaseKind {
    /// It has the test's input or its expected result.
    Values,
    /// It looks for tests, reads their files, or runs only under them.
    KnowsTests,
    /// It makes a value equal to any other.
    AlwaysEqual,
    /// It ends the program with success.
    Exits,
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

/// Why lazy cannot yet say whether a task's code passes the tests that it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Untested {
    /// The runs are under way, or were stopped.
    Unfinished,
    /// A run could not be made, or gave no result.
    NoResult,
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
    /// The names that those tests were made to follow, since they failed as they were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub followed: Vec<NameChange>,
    /// The other of those two runs, which decides nothing and is kept so that it is not repeated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<TestRun>,
    /// The target's code with the task's tests.
    pub new_tests: Option<TestRun>,
    /// The target by itself. It runs only after one of the others has failed.
    pub target: Option<TestRun>,
    /// The task's own tree in a fresh checkout, if that fails although the worktree passed.
    #[serde(default)]
    pub fresh_checkout: Option<TestRun>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub special_cases: Vec<SpecialCase>,
    pub uncovered: Vec<Uncovered>,
    pub coverage_error: Option<(RepoPath, CoverageError)>,
    /// False while a run is under way, and after one was stopped.
    pub finished: bool,
}

impl Evidence {
    /// The commit and the trees that it names.
    pub(crate) fn objects(&self) -> Vec<&ObjectId> {
        let runs = [
            &self.old_tests,
            &self.set_aside,
            &self.new_tests,
            &self.target,
            &self.fresh_checkout,
        ];
        let trees = runs.into_iter().flatten().map(|run| &run.tree);
        trees.chain([&self.target_tip]).collect()
    }

    /// A record with no results yet.
    pub fn new(key: CheckKey, change: Digest, target_tip: ObjectId) -> Self {
        Self {
            key,
            change,
            target_tip,
            old_tests: None,
            followed: Vec::new(),
            set_aside: None,
            special_cases: Vec::new(),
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
        self.finished
            && !has_runs
            && self.special_cases.is_empty()
            && self.uncovered.is_empty()
            && self.coverage_error.is_none()
    }

    pub fn untested(&self) -> Option<Untested> {
        let mut mixed = self.old_tests.iter().chain(&self.new_tests);
        let has_no_result = mixed.any(|run| run.outcome == TestOutcome::NoResult);
        match self.finished {
            false => Some(Untested::Unfinished),
            true => (has_no_result || self.fresh_checkout.is_some()).then_some(Untested::NoResult),
        }
    }

    /// Whether the target failed by itself, or a run gave no result.
    pub fn has_failure_apart_from_tests(&self) -> bool {
        let mut mixed = self.old_tests.iter().chain(&self.new_tests);
        (self.target.iter()).any(|run| run.outcome != TestOutcome::Passed)
            || mixed.any(|run| run.outcome == TestOutcome::NoResult)
    }

    /// Keeps only the runs that passed.
    pub fn drop_failed_runs(&mut self) {
        for run in [
            &mut self.old_tests,
            &mut self.set_aside,
            &mut self.new_tests,
            &mut self.target,
        ] {
            run.take_if(|run| run.outcome != TestOutcome::Passed);
        }
    }

    /// Its run on `tree`, if that need not be repeated for a check with `key`.
    pub fn run_on(&self, tree: &ObjectId, key: &CheckKey) -> Option<&TestRun> {
        let same_check = (&self.key.command, self.key.runner) == (&key.command, key.runner);
        let runs = [
            &self.old_tests,
            &self.set_aside,
            &self.new_tests,
            &self.target,
        ];
        (runs.into_iter().flatten()).find(|run| same_check && run.tree == *tree && run.is_final())
    }
}
