//! The shape of a finding. `wording/findings.rs` turns one into text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Strength;
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::check::{NameChange, Run, SpecialCaseKind, TestOutcome};
use crate::diff::Side;
use crate::task::{Ending, OffBranch, Who};

/// How much a finding should worry the reviewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Look at this before you accept.
    Alert,
    /// Worth knowing.
    Note,
    /// A reason to trust the change.
    Good,
}

/// What was found. A variant holds only what its title needs besides the number of details.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    /// The agent raised blocking items that are still open.
    BlockingItems,
    /// The task's commits add credentials.
    Secrets,
    /// The last turn failed or was interrupted.
    TurnFailed { turn: usize, ending: Ending },
    /// The task changes protected files.
    Protected,
    /// The task changed protected files and then reverted them.
    RevertedProtected,
    /// The task adds files that match a protected pattern.
    NewProtected,
    /// The task deletes test files.
    DeletedTests,
    /// The task changes files that decide what the check runs.
    CheckInputs,
    /// The task changes `.gitattributes`, `.gitignore` or `.gitmodules`.
    GitSettings,
    /// Existing tests are newly skipped or expected to fail, or a test is marked `only`.
    TestSkipped,
    /// Tests are gone, and were neither moved, renamed, nor removed with their code.
    TestRemoved,
    /// Existing tests lost assertions, or their assertions can no longer fail.
    AssertionRemoved,
    /// New code outside the tests asks whether a test runs it.
    TestRunnerDetected,
    /// Tests or assertions have given way to related ones, and the task's code passes the old ones.
    TestsRewritten { target: BranchName },
    /// Existing assertions were edited.
    AssertionChanged,
    /// New comments or attributes turn warnings off.
    WarningSuppressed,
    /// New handlers catch every error and do nothing.
    ErrorSwallowed,
    /// Manifests have new dependencies or install scripts.
    DependencyAdded,
    /// New lines of code have direction overrides or invisible characters.
    HiddenCharacters,
    /// The task leaves a maintained group of files untouched.
    MaintainedSkipped,
    /// The worktree has work that the diff does not show.
    Uncommitted { off_branch: Option<OffBranch> },
    /// The task conflicts with its target.
    Conflicts { target: BranchName },
    /// The task will conflict with this many open tasks.
    ConflictsWith { tasks: usize },
    /// The result of the `post_turn` command.
    PostTurn { turn: usize, run: Run },
    /// The result of the accept check.
    Check(LastCheck),
    /// The task's code fails the target's tests. `target_fails` if the target's own code does too.
    OldTestsFail {
        target: BranchName,
        outcome: TestOutcome,
        target_fails: bool,
    },
    /// The task changes existing tests, and its code passes them as they were.
    OldTestsPass { target: BranchName },
    /// The target's code fails the task's tests. `old_tests_fail` if the task changed tests that its
    /// code would fail.
    TestsProveChange {
        outcome: TestOutcome,
        old_tests_fail: bool,
    },
    /// New code has the values of a test of the target, or is made for the tests in another way.
    TestSpecialCased,
    /// The target's code passes the task's tests.
    TestsPassWithoutChange,
    /// The target's code fails the task's tests, and its own as well.
    TargetFails { target: BranchName },
    /// The run with the target's tests, or else the one with its code, says nothing about the tests.
    TestsNoResult { target: BranchName, old_tests: bool },
    /// The check passes only in the task's worktree, where those runs could not be made.
    FreshCheckoutFails,
    /// Those runs are under way, or were stopped.
    TestsNotRun,
    /// No test ran this many of the changed lines.
    LinesNotCovered { count: usize },
    /// `[evidence] coverage` names a file that cannot be used.
    CoverageNotRead,
    /// Packages in lockfiles have another source, or a checksum that is new, weaker or gone.
    LockfileAlert,
}

impl FindingKind {
    /// The stable name, such as `deleted-tests`.
    pub fn code(&self) -> &'static str {
        self.into()
    }

    /// Whether it is good news that is no reason to trust the change.
    pub fn proves_little(&self) -> bool {
        matches!(self, Self::TestsProveChange { outcome, old_tests_fail } if *old_tests_fail || *outcome != TestOutcome::Failed)
    }

    /// Whether its note is about something that the agent could improve.
    pub fn is_note_for_agent(&self) -> bool {
        matches!(
            self,
            Self::AssertionChanged
                | Self::TestsRewritten { .. }
                | Self::WarningSuppressed
                | Self::ErrorSwallowed
                | Self::DependencyAdded
                | Self::TestsPassWithoutChange
                | Self::LinesNotCovered { .. }
        )
    }

    /// Whether its alert is a judgement of the change, which a person may dismiss. The others say
    /// what state the task is in, and go when that state does.
    pub fn can_be_dismissed(&self) -> bool {
        !matches!(
            self,
            Self::BlockingItems
                | Self::Secrets
                | Self::TurnFailed { .. }
                | Self::Protected
                | Self::Uncommitted { .. }
                | Self::Conflicts { .. }
                | Self::PostTurn { .. }
                | Self::Check(_)
        )
    }
}

/// The last run of the accept check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LastCheck {
    NotRun,
    /// It has not ended yet, and the task is in the queue.
    Queued {
        is_checking: bool,
    },
    /// The task has landed, and the check ran on this later commit of its batch.
    InBatch(Run, crate::diff::ObjectId),
    /// It did not pass at the task's head. The target or the settings have changed since.
    FailedEarlier(Run),
    /// It passed at the task's head, but tracked files were edited while it ran.
    EditedFiles(Run),
    /// The check ran on the tree that would land, with today's command and runner.
    Current(Run),
    Outdated(Run),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub level: Level,
    pub details: Vec<Detail>,
}

impl Finding {
    /// A finding that lists `details`, or `None` if there are none.
    pub fn listing(
        kind: FindingKind,
        level: Level,
        details: impl IntoIterator<Item = Detail>,
    ) -> Option<Self> {
        let details = Vec::from_iter(details);
        (!details.is_empty()).then_some(Self {
            kind,
            level,
            details,
        })
    }

    /// How many things were found, counting those that are not listed.
    pub fn count(&self) -> usize {
        match self.details.last().and_then(|last| last.text.as_ref()) {
            Some(DetailText::More(more)) => self.details.len() - 1 + more,
            _ => self.details.len(),
        }
    }
}

/// One place or fact under a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    pub path: Option<RepoPath>,
    /// A line of `path`, counted from 1.
    pub line: Option<u32>,
    /// The version of the file that `line` is in.
    pub side: Side,
    pub text: Option<DetailText>,
    /// The agent's own words, which frontends mark as the agent's.
    pub agent_says: Option<String>,
    /// Whether related tests take its place, so that it is no alert once the old ones have passed.
    pub is_rewritten: bool,
}

/// What a detail says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DetailText {
    /// Text that is shown as it is: a name, source code, or a line of output.
    Verbatim(String),
    Command(String),
    /// The check's command, and the checkout that it ran in.
    CheckCommand {
        command: String,
        place: String,
    },
    /// A credential of this kind, such as "a GitHub token".
    Secret {
        line: u32,
        kind: String,
    },
    ApprovedBy(Who),
    NeedsApproval,
    /// The open tasks that conflict with this one in the file.
    WithTasks(Vec<TaskCode>),
    /// Only the merge changes the protected file: the target renamed one of the task's files to it.
    NeedsApprovalAfterRename,
    RenamedTo(RepoPath),
    /// A piece of code, and the test that it is in.
    InTest {
        test: String,
        code: String,
    },
    /// An assertion that is still there, and why it no longer makes its test fail.
    CannotFail {
        test: String,
        code: String,
        strength: Strength,
    },
    /// A marker, such as `it.only`, that keeps the other tests from running.
    OnlyThisRuns(String),
    /// An assertion before and after it was edited.
    Replaced {
        old: String,
        new: String,
    },
    InstallScript(String),
    /// Characters that cannot be seen.
    Characters(Vec<char>),
    /// How many further places are not listed.
    More(usize),
    /// A line that a command printed.
    Output(String),
    /// The first and the last line of each stretch.
    Lines(Vec<(u32, u32)>),
    /// The target has moved since the run.
    TargetMoved(BranchName),
    /// How to run this task's check again.
    RunCheck(TaskCode),
    /// How to give a fresh checkout of this task what its check needs.
    SetUpCheckouts(TaskCode),
    /// How to read all the output of this task's finding with this code.
    FullOutput(TaskCode, String),
    /// The check also passes with this target's version of the file.
    PassesWithout(BranchName),
    /// What the target's tests were made to follow.
    Followed(NameChange),
    /// A line of code, and the test that it is made for.
    SpecialCase {
        code: String,
        kind: SpecialCaseKind,
        test: String,
    },
}

impl Detail {
    pub fn path(path: &RepoPath) -> Self {
        Self {
            path: Some(path.clone()),
            ..Self::default()
        }
    }

    pub fn text(text: DetailText) -> Self {
        Self::default().with_text(text)
    }

    pub fn verbatim(text: impl ToString) -> Self {
        Self::text(DetailText::Verbatim(text.to_string()))
    }

    pub fn at_line(self, line: u32) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }

    pub fn at(self, side: Side, line: u32) -> Self {
        Self {
            side,
            ..self.at_line(line)
        }
    }

    pub fn with_text(self, text: DetailText) -> Self {
        Self {
            text: Some(text),
            ..self
        }
    }

    pub fn with_agent(self, says: Option<&String>) -> Self {
        Self {
            agent_says: says.cloned(),
            ..self
        }
    }
}
