//! The short labels beside a task in the inbox. The terminal and the web page draw the same ones.

use std::collections::BTreeSet;
use std::fmt;

use super::{InboxRow, TaskConflict};
use crate::base::text::{count, list};
use crate::base::{TaskCode, Time};
use crate::check::Untested;
use crate::config::AgentName;
use crate::task::{Ending, Spent, Status};

/// One fact about an open task. Its `Display` is its label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Badge {
    BlockingItems(usize),
    Working {
        turn: usize,
    },
    /// Its turn has been started, and `[agent] max_parallel` others are running.
    WaitsForAgent,
    /// The turn waits for a rate limit. Each frontend adds the time, in the reader's time zone.
    RateLimited {
        until: Time,
    },
    /// The last turn failed, was interrupted, or stopped before the work was declared done.
    TurnFailed {
        turn: usize,
        ending: Ending,
    },
    /// That turn left this many files uncommitted.
    Uncommitted(usize),
    /// The task conflicts with its target in this many files.
    Conflicts(usize),
    /// This many protected files wait for approval.
    Protected(usize),
    /// `[checks] post_turn` failed in the last turn.
    PostTurnFailed,
    /// The task will conflict with these open tasks.
    ConflictsWith(Vec<TaskConflict>),
    /// The queue did not land the task at its present head.
    Refused,
    CheckPassed,
    CheckFailed,
    /// The check ran at the task's present head, but its result no longer counts: the target has
    /// moved, or the command has changed.
    EarlierCheck {
        passed: bool,
    },
    /// The last check did not pass, and the task has had a commit since, such as by a sync.
    CheckAgain,
    /// This agent is giving a second opinion.
    Reviewing(AgentName),
    /// This agent could not finish the last review.
    ReviewFailed(AgentName),
    /// This many comments wait for a person to keep or dismiss them.
    Suggested(usize),
    /// This many questions are being answered.
    Answering(usize),
    /// The time, tokens and cost of its turns, reviews and questions.
    Spent(Spent),
    PullRequest(u64, crate::task::PullState),
    /// The pull request is at another commit than the task.
    PullDiffers,
    /// The result of CI on the task's present head.
    Ci(crate::task::CiState),
    /// The codes of the open alerts about the change.
    Alerts(Vec<String>),
    /// The runs that test the task's tests lack a result.
    Untested(Untested),
    /// This many comments and decisions have not reached the agent.
    Unsent(usize),
    SubtaskOf(TaskCode),
}

/// What a badge's colour says. Each frontend picks the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Neutral,
    /// Something is running.
    Active,
    Good,
    /// A person has something to do.
    Warning,
    Bad,
}

impl Badge {
    pub fn tone(&self) -> Tone {
        match self {
            Self::SubtaskOf(_) | Self::WaitsForAgent | Self::EarlierCheck { passed: true } => {
                Tone::Neutral
            }
            Self::Working { .. } | Self::Untested(Untested::Unfinished) => Tone::Active,
            Self::PullRequest(_, state) if state.is_open() => Tone::Neutral,
            Self::PullRequest(..) | Self::PullDiffers => Tone::Warning,
            Self::Ci(ci) => ci.tone(),
            Self::CheckPassed => Tone::Good,
            Self::Reviewing(_) | Self::Answering(_) => Tone::Active,
            Self::ReviewFailed(_) | Self::Suggested(_) => Tone::Warning,
            Self::Spent(_) => Tone::Neutral,
            Self::BlockingItems(_)
            | Self::RateLimited { .. }
            | Self::Alerts(_)
            | Self::Protected(_)
            | Self::Untested(Untested::NoResult)
            | Self::ConflictsWith(_)
            | Self::EarlierCheck { passed: false }
            | Self::CheckAgain
            | Self::Uncommitted(_)
            | Self::Unsent(_) => Tone::Warning,
            Self::TurnFailed { .. }
            | Self::PostTurnFailed
            | Self::Conflicts(_)
            | Self::Refused
            | Self::CheckFailed => Tone::Bad,
        }
    }
}

impl fmt::Display for Badge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BlockingItems(items) => f.write_str(&count(*items, "blocking item")),
            Self::Working { turn } => write!(f, "working on turn {turn}"),
            Self::RateLimited { .. } => f.write_str("waits for a rate limit"),
            Self::WaitsForAgent => f.write_str("waits for a free agent"),
            Self::PostTurnFailed => f.write_str("post_turn failed"),
            Self::Protected(files) => write!(f, "{} pending", count(*files, "protected file")),
            Self::TurnFailed { turn, ending } => write!(f, "turn {turn} {}", ending.as_str()),
            Self::Uncommitted(files) => write!(f, "{} uncommitted", count(*files, "file")),
            Self::Conflicts(files) => f.write_str(&count(*files, "conflict")),
            Self::ConflictsWith(others) => {
                let tasks = list(others.iter().map(|other| &other.task), 2);
                let files = BTreeSet::from_iter(others.iter().flat_map(|other| &other.files));
                write!(f, "will conflict with {tasks} in {}", list(files, 2))
            }
            Self::Reviewing(agent) => write!(f, "{agent} is reviewing"),
            Self::ReviewFailed(agent) => write!(f, "review by {agent} failed"),
            Self::Suggested(comments) => f.write_str(&count(*comments, "suggested comment")),
            Self::Answering(questions) => write!(f, "answering {}", count(*questions, "question")),
            Self::Spent(spent) => write!(f, "{spent}"),
            Self::PullRequest(number, crate::task::PullState::Open) => write!(f, "PR #{number}"),
            Self::PullRequest(number, state) => write!(f, "PR #{number} {}", state.as_str()),
            Self::PullDiffers => f.write_str("PR at another commit"),
            Self::Ci(ci) => write!(f, "CI {}", ci.as_str()),
            Self::Refused => f.write_str("accept refused"),
            Self::CheckPassed => f.write_str("check passed"),
            Self::CheckFailed => f.write_str("check did not pass"),
            Self::EarlierCheck { passed: true } => f.write_str("earlier check passed"),
            Self::EarlierCheck { passed: false } => f.write_str("earlier check did not pass"),
            Self::CheckAgain => f.write_str("earlier check did not pass, run it again"),
            Self::Alerts(codes) => {
                let named = list(codes.iter().map(|code| code.replace('-', " ")), 2);
                write!(f, "{}: {named}", count(codes.len(), "alert"))
            }
            Self::Untested(Untested::Unfinished) => f.write_str("tests not yet tested"),
            Self::Untested(Untested::NoResult) => f.write_str("tests could not be tested"),
            Self::Unsent(messages) => write!(f, "{messages} to send"),
            Self::SubtaskOf(parent) => write!(f, "subtask of {parent}"),
        }
    }
}

impl InboxRow {
    /// The row's badges, in the order in which they are drawn. An ended task has none.
    pub fn badges(&self) -> Vec<Badge> {
        let (task, turn) = (&self.task, self.task.turns);
        if !task.status.is_open() {
            return Vec::new();
        }
        let summary = self.summary.iter().flatten().next();
        let any = |count: usize| (count > 0).then_some(count);
        let badges = [
            any(task.blocking).map(Badge::BlockingItems),
            match task.status {
                Status::Working if task.waiting_since.is_some() => Some(Badge::WaitsForAgent),
                Status::Working => Some(task.retry_at.map_or(Badge::Working { turn }, |until| {
                    Badge::RateLimited { until }
                })),
                _ => (task
                    .ending
                    .filter(|it| it.is_abnormal() || *it == Ending::Stopped))
                .map(|ending| Badge::TurnFailed { turn, ending }),
            },
            (summary.and_then(|summary| any(summary.left_uncommitted))).map(Badge::Uncommitted),
            (summary.and_then(|summary| any(summary.conflicts))).map(Badge::Conflicts),
            any(self.conflicts_with.len())
                .map(|_| Badge::ConflictsWith(self.conflicts_with.clone())),
            (summary.filter(|it| task.refused_head.as_ref() == Some(&it.head)))
                .map(|_| Badge::Refused),
            match (self.check_passed(), &task.last_check) {
                (Some(true), _) => Some(Badge::CheckPassed),
                (Some(false), _) => Some(Badge::CheckFailed),
                (None, Some((head, passed))) if summary.is_some_and(|it| it.head == *head) => {
                    Some(Badge::EarlierCheck { passed: *passed })
                }
                (None, Some((_, false))) if summary.is_some_and(|it| it.has_check) => {
                    Some(match task.status {
                        Status::Parked if task.in_queue.is_none() => Badge::CheckAgain,
                        _ => Badge::EarlierCheck { passed: false },
                    })
                }
                (None, _) => None,
            },
            task.post_turn_failed.then_some(Badge::PostTurnFailed),
            (summary.and_then(|summary| any(summary.protected))).map(Badge::Protected),
            (summary.filter(|it| !it.alerts.is_empty())).map(|it| Badge::Alerts(it.alerts.clone())),
            summary.and_then(|it| it.untested).map(Badge::Untested),
            match task.last_review {
                Some((agent, None)) => Some(Badge::Reviewing(agent)),
                Some((agent, Some(Ending::Failed))) => Some(Badge::ReviewFailed(agent)),
                _ => None,
            },
            any(task.answering).map(Badge::Answering),
            (task.consultation_retry_at).map(|until| Badge::RateLimited { until }),
            any(task.suggested).map(Badge::Suggested),
            any(task.queued).map(Badge::Unsent),
            task.parent.clone().map(Badge::SubtaskOf),
            (Some(task.spending.total()).filter(Spent::is_notable)).map(Badge::Spent),
        ];
        let pull = (task.pull_request.iter()).flat_map(|it| it.badges(summary.map(|it| &it.head)));
        badges.into_iter().flatten().chain(pull).collect()
    }
}
