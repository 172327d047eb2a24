//! The text of each finding.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::{count, list};
use crate::base::{Remedy, RepoPath};
use crate::check::{NameChange, SpecialCaseKind, TestOutcome};
use crate::diff::{Digest, Side};
use crate::evidence::{Detail, DetailText, Finding, FindingKind, LastCheck, Level, Strength};

/// Something that lazy itself found in the task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct FindingView {
    #[serde(skip)]
    pub kind: FindingKind,
    /// A stable name, such as `deleted-tests`.
    pub code: &'static str,
    pub level: Level,
    /// One short line.
    pub title: String,
    pub details: Vec<DetailView>,
    /// Who dismissed this alert, whose level is then `note`. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dismissed_by: Option<String>,
}

/// A line under a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Detail")]
pub struct DetailView {
    #[schemars(with = "Option<String>")]
    pub path: Option<RepoPath>,
    /// A line of `path`, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// `old` if `line` is a line of the file before the change. Otherwise it is left out.
    #[serde(default, skip_serializing_if = "is_new")]
    pub side: Side,
    /// lazy's words.
    pub text: Option<String>,
    /// The agent's words, to be shown as such.
    pub agent_says: Option<String>,
    /// Who dismissed the alert at this place. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dismissed_by: Option<String>,
    /// The index of `path` in the change.
    #[serde(skip)]
    pub file: Option<usize>,
    /// What a dismissal of this place is tied to, if it can be dismissed.
    #[serde(skip)]
    pub key: Option<Digest>,
    /// Whether `text` is a line that a command printed.
    #[serde(skip)]
    pub is_output: bool,
    /// What a page shows in place of a `text` that names a command.
    #[serde(skip)]
    pub on_page: Option<(&'static str, Remedy)>,
    /// How many of the things that were found it stands for.
    #[serde(skip)]
    count: usize,
}

fn is_new(side: &Side) -> bool {
    *side == Side::New
}

impl From<Finding> for FindingView {
    fn from(finding: Finding) -> Self {
        Self {
            code: finding.kind.code(),
            level: finding.level,
            title: title(&finding.kind, finding.count()),
            kind: finding.kind,
            dismissed_by: None,
            details: finding.details.into_iter().map(Into::into).collect(),
        }
    }
}

impl FindingView {
    /// Makes the title count the places that are still open, or all if none is.
    pub(crate) fn recount(&mut self) {
        let counted = (self.details.iter())
            .filter(|it| it.dismissed_by.is_none() || self.dismissed_by.is_some());
        self.title = title(&self.kind, counted.map(|it| it.count).sum());
    }
}

impl From<Detail> for DetailView {
    fn from(detail: Detail) -> Self {
        Self {
            is_output: matches!(detail.text, Some(DetailText::Output(_))),
            on_page: detail.text.as_ref().and_then(on_page),
            count: match detail.text {
                Some(DetailText::More(more)) => more,
                _ => 1,
            },
            path: detail.path,
            line: detail.line,
            side: detail.side,
            text: detail.text.map(text),
            agent_says: detail.agent_says,
            dismissed_by: None,
            file: None,
            key: None,
        }
    }
}

fn title(kind: &FindingKind, details: usize) -> String {
    let counted = |noun, rest: &str| format!("{} {rest}", count(details, noun));
    match kind {
        FindingKind::BlockingItems => count(details, "blocking item"),
        FindingKind::Secrets => counted("credential", "in the task's commits"),
        FindingKind::TurnFailed { turn, ending } => {
            format!("Turn {turn} ended as {}", ending.as_str())
        }
        FindingKind::Protected => counted("protected file", "changed"),
        FindingKind::RevertedProtected => {
            counted("protected file", "reverted, and not in this diff")
        }
        FindingKind::NewProtected => counted("new file", "under a protected pattern"),
        FindingKind::DeletedTests => counted("test file", "deleted"),
        FindingKind::CheckInputs => counted("changed file", "that the check depends on"),
        FindingKind::GitSettings => counted("git settings file", "changed"),
        FindingKind::TestSkipped => counted(
            "change",
            if details == 1 {
                "that skips tests"
            } else {
                "that skip tests"
            },
        ),
        FindingKind::TestRemoved => counted("test", "removed"),
        FindingKind::AssertionRemoved => counted("assertion", "removed or turned off"),
        FindingKind::TestRunnerDetected => {
            counted("place", "where the code detects the test runner")
        }
        FindingKind::TestsRewritten { target } => counted(
            "place",
            &format!("where rewritten tests may check less. The tests of `{target}` still pass"),
        ),
        FindingKind::AssertionChanged => counted("assertion", "changed"),
        FindingKind::WarningSuppressed => counted("warning", "suppressed"),
        FindingKind::ErrorSwallowed => counted(
            "new handler",
            if details == 1 {
                "that swallows errors"
            } else {
                "that swallow errors"
            },
        ),
        FindingKind::DependencyAdded if details == 1 => "1 new dependency or install script".into(),
        FindingKind::DependencyAdded => format!("{details} new dependencies or install scripts"),
        FindingKind::HiddenCharacters => counted("line", "with hidden characters"),
        FindingKind::LockfileAlert => {
            counted("locked package", "with a source or checksum to check")
        }
        FindingKind::MaintainedSkipped => counted("maintained group", "skipped"),
        FindingKind::Uncommitted { off_branch } => match off_branch {
            Some(off_branch) => format!("The worktree is {off_branch}"),
            None => counted("file", "uncommitted, and not in this diff"),
        },
        FindingKind::Conflicts { target } => counted("conflict", &format!("with `{target}`")),
        FindingKind::ConflictsWith { tasks } => {
            format!("Will conflict with {}", count(*tasks, "open task"))
        }
        FindingKind::PostTurn { turn, run } => {
            let (outcome, elapsed) = (run.outcome(), run.elapsed());
            format!("post_turn {outcome} after turn {turn} ({elapsed})")
        }
        FindingKind::OldTestsFail {
            target,
            outcome,
            target_fails,
        } => {
            let cause = match (target_fails, outcome) {
                (true, _) => format!(
                    ". `{target}` fails by itself too, and the check passes only with the task's tests"
                ),
                (false, TestOutcome::Failed) => ". These tests were changed to pass".into(),
                (false, TestOutcome::MissingNames) => ", which lacks names that they use".into(),
                (false, _) => String::new(),
            };
            format!(
                "The tests of `{target}` {} on the task's code{cause}",
                failed(*outcome)
            )
        }
        FindingKind::OldTestsPass { target } => {
            format!("The tests of `{target}` still pass on the task's code")
        }
        FindingKind::TestsProveChange {
            outcome,
            old_tests_fail,
        } => {
            let doubt = match outcome {
                TestOutcome::Failed if *old_tests_fail => {
                    ", but these are tests that it changed. That does not show that the change is right"
                }
                TestOutcome::Failed => "",
                TestOutcome::MissingNames => {
                    " only because names that they use are missing. That proves little"
                }
                _ => ". That proves little",
            };
            format!(
                "The task's tests {} without its change{doubt}",
                failed(*outcome)
            )
        }
        FindingKind::TestSpecialCased => counted("new line", "of code that may be made for a test"),
        FindingKind::TestsPassWithoutChange => "The task's tests pass without its change".into(),
        FindingKind::TargetFails { target } => {
            format!(
                "`{target}` fails by itself, so the task's tests prove nothing by failing on it"
            )
        }
        FindingKind::TestsNoResult { target, old_tests } => {
            let part = if *old_tests { "tests" } else { "code" };
            format!("The check gave no result with the {part} of `{target}`")
        }
        FindingKind::FreshCheckoutFails => {
            "The check fails in a fresh checkout, so lazy could not test the task's tests".into()
        }
        FindingKind::TestsNotRun => "lazy has not finished testing the task's tests".into(),
        FindingKind::LinesNotCovered { count: lines } => {
            format!("No test ran {}", count(*lines, "changed line"))
        }
        FindingKind::CoverageNotRead => "The coverage file could not be used".into(),
        FindingKind::Check(last) => {
            let (run, place): (_, String) = match last {
                LastCheck::NotRun => return "The check has not run yet".into(),
                LastCheck::Queued { is_checking: true } => {
                    return "The queue is checking the task".into();
                }
                LastCheck::Queued { .. } => return "The check will run in the queue".into(),
                LastCheck::InBatch(run, commit) => (
                    run,
                    format!("in a batch, at its last commit {}", commit.short()),
                ),
                LastCheck::FailedEarlier(run) => {
                    (run, "at the task's head, and has not passed since".into())
                }
                LastCheck::EditedFiles(run) => (
                    run,
                    "but does not count: tracked files were edited while it ran".into(),
                ),
                LastCheck::Current(run) => (run, "on this tree".into()),
                LastCheck::Outdated(run) => (run, "on another tree or with other settings".into()),
            };
            format!("Check {} {place} ({})", run.outcome(), run.elapsed())
        }
    }
}

fn failed(outcome: TestOutcome) -> &'static str {
    match outcome {
        TestOutcome::FailedToCompile => "failed to compile or load",
        TestOutcome::TimedOut => "timed out",
        _ => "fail",
    }
}

fn on_page(text: &DetailText) -> Option<(&'static str, Remedy)> {
    let words = match text {
        DetailText::RunCheck(_) => "The runs are under way, or were stopped.",
        DetailText::SetUpCheckouts(_) => {
            "Running the check tries in the worktree. To give a fresh checkout what the check needs, set `setup` under [worktrees] in lazy.toml."
        }
        _ => return None,
    };
    Some((words, Remedy::RunCheck))
}

fn text(text: DetailText) -> String {
    match text {
        DetailText::Verbatim(text) => text,
        DetailText::Output(line) => line,
        DetailText::Lines(stretches) => {
            let is_one = matches!(stretches[..], [(first, last)] if first == last);
            let stretches = stretches.into_iter().map(|(first, last)| match first == last {
                true => first.to_string(),
                false => format!("{first}-{last}"),
            });
            format!("{} {}", if is_one { "line" } else { "lines" }, list(stretches, 20))
        }
        DetailText::TargetMoved(target) => format!("`{target}` has moved since this run."),
        DetailText::RunCheck(task) => {
            format!("The runs are under way, or were stopped. `lazy check {task}` runs them.")
        }
        DetailText::SetUpCheckouts(task) => format!(
            "`lazy check {task}` tries in the worktree. To give a fresh checkout what the check needs, set `setup` under [worktrees] in lazy.toml."
        ),
        DetailText::FullOutput(task, code) => format!("`lazy alerts output {task} {code}` prints the full output."),
        DetailText::PassesWithout(target) => format!("the check also passes with this file as it is in `{target}`"),
        DetailText::Followed(NameChange::Renamed(old, new)) => format!("with `{old}` renamed to `{new}`, as in the code"),
        DetailText::Followed(NameChange::Moved(name)) => format!("with `{name}` imported from its new place"),
        DetailText::Followed(NameChange::Removed(name)) => format!("without those that use `{name}`, which the task removes"),
        DetailText::SpecialCase { code, kind, test } => {
            let why = match kind {
                SpecialCaseKind::Values => format!("has a value from {test}"),
                SpecialCaseKind::KnowsTests => "may act differently under a test".into(),
                SpecialCaseKind::AlwaysEqual => "makes every comparison succeed".into(),
                SpecialCaseKind::Exits => format!("may end the run with success during {test}"),
            };
            format!("{} {why}", quoted(&code))
        }
        DetailText::Command(command) => format!("`{command}`"),
        DetailText::CheckCommand { command, place } => format!("`{command}`, in {place}"),
        DetailText::Secret { line, kind } => format!("line {line}: {kind}"),
        DetailText::ApprovedBy(who) => format!("approved by {who}"),
        DetailText::WithTasks(tasks) => format!("with {}", list(tasks, 10)),
        DetailText::NeedsApproval => "needs approval".into(),
        DetailText::NeedsApprovalAfterRename => {
            "needs approval; the merge changes it, because the target renamed one of the task's files to this path".into()
        }
        DetailText::InTest { test, code } => in_test(&test, &code),
        DetailText::CannotFail { test, code, strength } => {
            let why = match strength {
                Strength::Conditional => "now runs only under a condition",
                Strength::Caught => "fails unnoticed, because its failure is caught",
                Strength::Unreachable => "never runs",
                Strength::Full | Strength::AlwaysTrue => "cannot fail",
            };
            format!("{} {why}", in_test(&test, &code))
        }
        DetailText::OnlyThisRuns(code) => format!("{} keeps the other tests from running", quoted(&code)),
        DetailText::Replaced { old, new } => replaced(&old, &new),
        DetailText::InstallScript(script) => format!("{} runs on install", quoted(&script)),
        DetailText::Characters(characters) => {
            list(characters.iter().map(|&it| format!("U+{:04X}", u32::from(it))), 8)
        }
        DetailText::More(more) => format!("and {more} more"),
        DetailText::RenamedTo(path) => format!("renamed to {path}"),
    }
}

/// Both versions, with only a little of what they share before and after their difference.
fn replaced(old: &str, new: &str) -> String {
    const KEPT: usize = 40;
    let [old, new] = [old, new].map(|code| Vec::from_iter(code.chars()));
    let same = |(one, other): &(&char, &char)| one == other;
    let start = old.iter().zip(&new).take_while(same).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let [start, end] = [start, ends.take_while(same).count()].map(|it| it.saturating_sub(KEPT));
    let [old, new] = [old, new].map(|code| {
        let [before, after] = [start, end].map(|cut| if cut > 0 { "…" } else { "" });
        let kept = String::from_iter(&code[start..code.len() - end]);
        quoted(&format!("{before}{kept}{after}"))
    });
    format!("{old} → {new}")
}

fn in_test(test: &str, code: &str) -> String {
    match test {
        "" => quoted(code),
        _ => format!("{test}: {}", quoted(code)),
    }
}

/// `code` between backticks. Its own backticks would end the quote, so they become apostrophes.
fn quoted(code: &str) -> String {
    format!("`{}`", code.replace('`', "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_assertion_is_cut_to_what_changed() {
        assert_eq!(replaced("a == 1", "a == 11"), "`a == 1` → `a == 11`");
        let (long, kept) = ("é".repeat(50), "é".repeat(40));
        assert_eq!(
            replaced(&format!("{long}1{long}"), &format!("{long}2{long}")),
            format!("`…{kept}1{kept}…` → `…{kept}2{kept}…`")
        );
    }
}
