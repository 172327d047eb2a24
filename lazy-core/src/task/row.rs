//! The summary of a task that listings read in place of its events.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{CommitRange, Delivery, Ending, InQueue, Landed, Reviewer, Status, Task};
use crate::base::{BranchName, RaisedId, TaskCode, Time, text};
use crate::check::{CheckResult, CheckRole};
use crate::diff::ObjectId;
use crate::report::{SectionKind, markdown};

/// Stored beside the events, in the same transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRow {
    pub code: TaskCode,
    pub goal: String,
    pub status: Status,
    pub parent: Option<TaskCode>,
    pub branch: Option<BranchName>,
    /// The worktree that lazy made.
    pub worktree: Option<Utf8PathBuf>,
    /// Whether that worktree's `setup` has yet to succeed.
    #[serde(default)]
    pub needs_setup: bool,
    pub target: BranchName,
    pub absorbed: Vec<ObjectId>,
    pub reviewer: Reviewer,
    pub created_at: Time,
    pub updated_at: Time,
    pub ended_at: Option<Time>,
    /// The first line of the latest report's behaviour change.
    pub headline: Option<String>,
    pub turns: usize,
    /// How the last turn that counts ended.
    pub ending: Option<Ending>,
    /// Since when its turn has waited for a free agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting_since: Option<Time>,
    /// Whether `[checks] post_turn` failed in the last turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub post_turn_failed: bool,
    /// The first line of why it failed or was interrupted.
    #[serde(default)]
    pub cause: Option<String>,
    /// The head when a turn last failed or was interrupted.
    #[serde(default)]
    pub head_after_turn: Option<ObjectId>,
    /// When the running turn goes on, while it waits for a rate limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Time>,
    /// The same for a review or an answer, whichever goes on first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consultation_retry_at: Option<Time>,
    /// How many blocking items are open.
    pub blocking: usize,
    /// The title of the first of them.
    #[serde(default)]
    pub question: Option<String>,
    /// The open items that do not block, with their titles.
    #[serde(default)]
    pub follow_ups: Vec<(RaisedId, String)>,
    /// Whether a person's comment or written answer has not reached the agent.
    #[serde(default)]
    pub has_unsent_feedback: bool,
    /// How many comments and decisions have not reached the agent.
    pub queued: usize,
    /// How many comments wait for a person to keep or dismiss them.
    #[serde(default)]
    pub suggested: usize,
    /// The agent of the last review, and how that ended.
    #[serde(default)]
    pub last_review: Option<(crate::config::AgentName, Option<Ending>)>,
    /// How many questions are being answered.
    #[serde(default)]
    pub answering: usize,
    #[serde(default)]
    pub spending: super::Spending,
    /// Whether an agent run by hand has fetched feedback, and has not written since.
    pub awaits_agent: bool,
    /// The results of the latest checks, one for each key.
    pub checks: Vec<CheckResult>,
    /// The task's head at its last check, and whether that check passed.
    pub last_check: Option<(ObjectId, bool)>,
    /// Whether the code has failed the target's tests. The change may be another by now.
    #[serde(default)]
    pub old_tests_failed: bool,
    /// Whether the runs that test its tests lack a result. The change may be another by now.
    #[serde(default)]
    pub is_untested: bool,
    /// The change of an ended task.
    #[serde(rename = "span")]
    pub range: Option<CommitRange>,
    pub landed: Option<Landed>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<super::PullSummary>,
    pub in_queue: Option<InQueue>,
    /// When the task last left the queue.
    pub left_queue_at: Option<Time>,
    /// The head at which the queue refused the task, if nobody has acted on that.
    pub refused_head: Option<ObjectId>,
    #[serde(default)]
    pub landing_notes: Vec<String>,
    /// Whether the next command has a clean-up or a reopen to finish.
    pub needs_cleanup: bool,
}

impl From<&Task> for TaskRow {
    fn from(task: &Task) -> Self {
        let fetched = Delivery::Delivered(task.turns.len());
        let turn = task.last_turn_that_counts();
        let by_hand = task.turns.last().is_none_or(|turn| turn.by_hand);
        Self {
            code: task.code.clone(),
            goal: task.brief.goal.clone(),
            status: task.status(),
            parent: task.parent.clone(),
            branch: task.branch_name().cloned(),
            worktree: task.worktree.clone(),
            needs_setup: task.worktree.is_some() && !task.set_up,
            target: task.target.clone(),
            absorbed: task.absorbed(),
            reviewer: task.reviewer,
            created_at: task.created_at,
            updated_at: task.updated_at,
            ended_at: task.ended_at,
            headline: headline(task),
            turns: task.turns.len(),
            ending: turn.and_then(|turn| turn.ending),
            waiting_since: task.running_turn().and_then(|turn| turn.waiting_since),
            post_turn_failed: turn.is_some_and(|turn| turn.failed_check().is_some()),
            cause: turn.and_then(|turn| turn.cause.as_deref().map(one_line)),
            head_after_turn: task.head_after_turn.clone(),
            retry_at: task.running_turn().and_then(|turn| turn.retry_at),
            consultation_retry_at: task.consultations.iter().filter_map(|it| it.retry_at).min(),
            blocking: task.blocking_items().count(),
            question: (task.blocking_items().next()).map(|raised| one_line(&raised.item.title)),
            follow_ups: (task.raised.iter())
                .filter(|raised| raised.decision.is_none() && !raised.item.blocking)
                .map(|raised| (raised.id, one_line(&raised.item.title)))
                .collect(),
            has_unsent_feedback: !task.undelivered_comments().is_empty()
                || !task.undelivered_answers().is_empty(),
            queued: task.queued(),
            suggested: task.suggested_comments().count(),
            last_review: (task.agent_reviews().next_back())
                .map(|it| (it.request.agent, it.ending())),
            answering: (task.consultations.iter())
                .filter(|it| it.is_running() && it.thread().is_some())
                .count(),
            spending: task.spending(),
            awaits_agent: by_hand
                && task.reviewed
                && task
                    .comments
                    .iter()
                    .any(|comment| comment.delivery == fetched && !comment.is_answered()),
            checks: task.checks.results(CheckRole::Check),
            last_check: (task.checks.latest(CheckRole::Check))
                .and_then(|record| Some((record.head.clone(), record.result()?.passed))),
            old_tests_failed: (task.evidence.iter().flat_map(|it| &it.old_tests))
                .any(|run| run.failed()),
            is_untested: task.evidence.iter().any(|it| it.untested().is_some()),
            range: task.end.as_ref().and_then(|end| end.range.clone()),
            landed: task.landed().cloned(),
            pull_request: task.pull_request.as_ref().map(|pull| pull.summary()),
            in_queue: task.queue.entry.clone(),
            left_queue_at: task.queue.last.as_ref().map(|(at, _)| *at),
            refused_head: task.queue.open_refusal().map(|result| result.head.clone()),
            landing_notes: task.queue.landing_notes().into(),
            needs_cleanup: task.needs_cleanup || task.restoring.is_some(),
        }
    }
}

fn headline(task: &Task) -> Option<String> {
    let (_, report) = task.latest_report()?;
    let mut sections = report.sections.iter();
    let behavior = sections.find(|section| section.kind() == SectionKind::BehaviorChange)?;
    let plain = markdown::parse(&text::shorten(behavior.body(), 2000)).plain_text();
    Some(one_line(&plain))
}

fn one_line(text: &str) -> String {
    text::shorten(text::first_line(text), 200).into()
}
