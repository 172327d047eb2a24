//! The findings that come from running the check.

use super::{Detail, DetailText, Finding, FindingKind, Level};
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::check::{Evidence, NameChange, Run, TestOutcome, TestRun, Uncovered};
use crate::diff::{Change, ObjectId};

/// How many of the names that the tests follow are listed.
const MAX_NAMES: usize = 20;

/// The evidence on record, beside what the task is now.
pub struct Executed<'a> {
    pub evidence: &'a Evidence,
    pub task: &'a TaskCode,
    pub target: &'a BranchName,
    pub change: &'a Change,
    /// `None` unless the task is open.
    pub target_tip: Option<&'a ObjectId>,
}

impl<'a> Executed<'a> {
    pub fn findings(&self) -> Vec<Finding> {
        let unfinished = (!self.evidence.finished).then(|| Finding {
            kind: FindingKind::TestsNotRun,
            level: Level::Note,
            details: vec![Detail::text(DetailText::RunCheck(self.task.clone()))],
        });
        let needs_worktree = self.evidence.fresh_checkout.as_ref().map(|run| {
            let mut found = self.finding(FindingKind::FreshCheckoutFails, Level::Note, run);
            let remedy = DetailText::SetUpCheckouts(self.task.clone());
            found.details.insert(0, Detail::text(remedy));
            found
        });
        let lines = self.uncovered().map(|file| {
            let text = DetailText::Lines(file.lines.clone());
            Detail::path(&file.path)
                .at_line(file.lines[0].0)
                .with_text(text)
        });
        let unread = (self.evidence.coverage_error.iter()).map(|(file, error)| {
            Detail::path(file).with_text(DetailText::Verbatim(error.to_string()))
        });
        let stretches = self.uncovered().flat_map(|file| &file.lines);
        let count = stretches
            .map(|&(first, last)| (last - first + 1) as usize)
            .sum();
        let special_cases = self.evidence.special_cases.iter().map(|case| Detail {
            line: has(self.change, &case.path, &case.blob).then_some(case.line),
            ..Detail::path(&case.path).with_text(DetailText::SpecialCase {
                code: case.code.clone(),
                kind: case.kind,
                test: case.test.clone(),
            })
        });
        let findings = [
            self.evidence
                .old_tests
                .as_ref()
                .map(|run| self.old_tests(run)),
            Finding::listing(FindingKind::TestSpecialCased, Level::Alert, special_cases),
            self.evidence
                .new_tests
                .as_ref()
                .and_then(|run| self.new_tests(run)),
            needs_worktree,
            unfinished,
            Finding::listing(FindingKind::LinesNotCovered { count }, Level::Note, lines),
            Finding::listing(FindingKind::CoverageNotRead, Level::Note, unread),
        ];
        findings.into_iter().flatten().collect()
    }

    /// The files whose lines are still counted as they were.
    pub fn uncovered(&self) -> impl Iterator<Item = &'a Uncovered> + use<'a> {
        let change = self.change;
        self.evidence
            .uncovered
            .iter()
            .filter(move |file| has(change, &file.path, &file.blob) && !file.lines.is_empty())
    }

    /// The run of the task's code with the target's tests, if it passed.
    pub fn passed_old_tests(&self) -> Option<&'a TestRun> {
        (self.evidence.old_tests.as_ref()).filter(|run| run.outcome == TestOutcome::Passed)
    }

    /// Whether the task's code passed the check with the target's version of this file.
    pub fn passes_without(&self, path: &RepoPath) -> bool {
        self.passed_old_tests()
            .is_some_and(|run| run.swapped.contains(path))
    }

    /// The run that a finding quotes, with all of its output.
    pub fn whole_run(&self, kind: &FindingKind) -> Option<&'a Run> {
        let evidence = self.evidence;
        let run = match kind {
            FindingKind::OldTestsFail { .. }
            | FindingKind::TestsNoResult {
                old_tests: true, ..
            } => &evidence.old_tests,
            FindingKind::TestsProveChange { .. } | FindingKind::TestsNoResult { .. } => {
                &evidence.new_tests
            }
            FindingKind::TargetFails { .. } => &evidence.target,
            FindingKind::FreshCheckoutFails => &evidence.fresh_checkout,
            _ => return None,
        };
        run.as_ref()?.whole.as_ref()
    }

    fn old_tests(&self, run: &TestRun) -> Finding {
        let (target, outcome) = (self.target.clone(), run.outcome);
        let followed = &self.evidence.followed;
        let mut found = match outcome {
            TestOutcome::Passed => {
                let level = match followed
                    .iter()
                    .any(|it| matches!(it, NameChange::Removed(_)))
                {
                    true => Level::Note,
                    false => Level::Good,
                };
                self.finding(FindingKind::OldTestsPass { target }, level, run)
            }
            TestOutcome::NoResult => self.no_result(run, true),
            _ => {
                let target_fails = self.evidence.target.as_ref().is_some_and(TestRun::failed);
                let kind = FindingKind::OldTestsFail {
                    target,
                    outcome,
                    target_fails,
                };
                self.finding(kind, Level::Alert, run)
            }
        };
        let names = followed.iter().take(MAX_NAMES).cloned();
        let names = names.map(|it| Detail::text(DetailText::Followed(it)));
        found
            .details
            .splice(run.files.len()..run.files.len(), names);
        found
    }

    /// A failure proves something only once the target is known to pass by itself.
    fn new_tests(&self, run: &TestRun) -> Option<Finding> {
        let (target, outcome) = (self.target.clone(), run.outcome);
        Some(match outcome {
            TestOutcome::Passed => {
                self.finding(FindingKind::TestsPassWithoutChange, Level::Note, run)
            }
            TestOutcome::NoResult => self.no_result(run, false),
            _ => match self.evidence.target.as_ref()? {
                alone if alone.outcome == TestOutcome::Passed => {
                    let old_tests_fail = self.evidence.old_tests.iter().any(TestRun::failed);
                    let kind = FindingKind::TestsProveChange {
                        outcome,
                        old_tests_fail,
                    };
                    self.finding(kind, Level::Good, run)
                }
                alone => self.finding(FindingKind::TargetFails { target }, Level::Note, alone),
            },
        })
    }

    fn no_result(&self, run: &TestRun, old_tests: bool) -> Finding {
        let target = self.target.clone();
        let kind = FindingKind::TestsNoResult { target, old_tests };
        self.finding(kind, Level::Note, run)
    }

    fn finding(&self, kind: FindingKind, level: Level, run: &TestRun) -> Finding {
        // Good news gets one line of proof, and no more of the reader's time.
        let shown = if level == Level::Good { 1 } else { usize::MAX };
        let output = run
            .output
            .iter()
            .take(shown)
            .cloned()
            .map(DetailText::Output);
        let moved = self
            .target_tip
            .is_some_and(|tip| *tip != self.evidence.target_tip);
        let moved = moved.then(|| DetailText::TargetMoved(self.target.clone()));
        let more = (level != Level::Good && run.has_more_output())
            .then(|| DetailText::FullOutput(self.task.clone(), kind.code().into()));
        let texts = moved.into_iter().chain(output).chain(more);
        let files = run.files.iter().map(Detail::path);
        Finding {
            kind,
            level,
            details: (files.chain(texts.map(Detail::text))).collect(),
        }
    }
}

/// Whether `change` leaves this version of the file.
fn has(change: &Change, path: &RepoPath, blob: &ObjectId) -> bool {
    let entry = change.position(path).map(|at| &change.entries()[at]);
    (entry.and_then(|entry| entry.new.as_ref())).is_some_and(|it| it.id == *blob)
}
