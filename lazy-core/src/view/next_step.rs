//! What a task needs next, what can be done to it from the inbox, and which task comes next.

use serde::Deserialize;

use super::{Badge, Bucket, ChangeSummary, InboxRow};
use crate::base::TaskCode;
use crate::task::{CiState, Ending, Status, TaskRow};

/// What a task needs next, for one person. Its `Display` is its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum NextStep {
    /// A blocking item is open.
    #[strum(to_string = "Answer")]
    Answer,
    /// lazy cannot read the task's change, say because its branch was deleted.
    #[strum(to_string = "See the error")]
    SeeError,
    /// The last turn ended before the agent had declared the work done.
    #[strum(to_string = "Resume")]
    Resume,
    /// The queue did not land the task.
    #[strum(to_string = "See the refusal")]
    SeeRefusal,
    /// The task conflicts with its target.
    #[strum(to_string = "Resolve conflicts")]
    ResolveConflicts,
    /// The check failed.
    #[strum(to_string = "Fix the check")]
    FixCheck,
    /// The pull request's CI failed.
    #[strum(to_string = "Fix CI")]
    FixCi,
    /// `post_turn` failed.
    #[strum(to_string = "Fix post_turn")]
    FixPostTurn,
    /// The last check failed, and has not run on the commits since.
    #[strum(to_string = "Run the check")]
    RunCheck,
    /// The agent is done, and has changed nothing.
    #[strum(to_string = "Reply or close")]
    ReplyOrClose,
    /// The person has hunks left to read, or suggested comments to decide on.
    #[strum(to_string = "Review")]
    Review,
    /// A comment or an answer has not reached the agent.
    #[strum(to_string = "Send feedback")]
    SendFeedback,
    /// A protected file is pending.
    #[strum(to_string = "Approve files")]
    Approve,
    /// An alert is open.
    #[strum(to_string = "See the alerts")]
    SeeAlerts,
    /// The person has read everything, and nothing else in this list applies.
    #[strum(to_string = "Accept")]
    Accept,
    /// The task is in the queue.
    #[strum(to_string = "Wait for the queue")]
    WaitForQueue,
    /// An agent is to work on the task, or to review it.
    #[strum(to_string = "Wait for the agent")]
    WaitForAgent,
    /// The task is in the backlog, or its first start failed in `setup`.
    #[strum(to_string = "Start")]
    Start,
    /// The task has ended.
    #[strum(to_string = "Nothing")]
    Nothing,
}

/// The headings of the inbox page, most pressing first. They split [`Bucket::ReadyToReview`], so
/// that unfinished work is never listed as ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InboxSection {
    NeedsAnswer,
    NeedsAttention,
    ReadyToReview,
    ReadyToAccept,
    InQueue,
    WithAgent,
    Backlog,
    Ended,
}

impl InboxSection {
    pub fn waits_for_person(self) -> bool {
        self <= Self::ReadyToAccept
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NeedsAnswer => Bucket::NeedsAnswer.label(),
            Self::NeedsAttention => "Needs attention",
            Self::ReadyToReview => Bucket::ReadyToReview.label(),
            Self::ReadyToAccept => "Ready to accept",
            Self::InQueue => Bucket::InQueue.label(),
            Self::WithAgent => Bucket::WithAgent.label(),
            Self::Backlog => Bucket::Backlog.label(),
            Self::Ended => Bucket::Ended.label(),
        }
    }
}

/// What the inbox can do to several tasks at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BulkAction {
    Start,
    Stop,
    Sync,
    Check,
    Accept,
    Close,
    Reject,
    Reopen,
}

impl BulkAction {
    pub const ALL: [Self; 8] = [
        Self::Accept,
        Self::Start,
        Self::Stop,
        Self::Sync,
        Self::Check,
        Self::Close,
        Self::Reject,
        Self::Reopen,
    ];
}

/// Why the inbox does not accept a selected task.
#[derive(Debug, thiserror::Error)]
pub enum NotReady {
    #[error("It is no longer ready to accept. Open it to see why.")]
    Changed,
    /// The task would then no longer be at the commit that its row shows.
    #[error("Its subtask `{0}` lands in it first. Accept it again after that.")]
    SubtaskAhead(TaskCode),
}

impl InboxRow {
    /// The task's change, if it is open and can be read.
    pub fn change(&self) -> Option<&ChangeSummary> {
        self.summary.as_ref()?.as_ref().ok()
    }

    pub fn next_step(&self) -> NextStep {
        match self.bucket {
            Bucket::NeedsAnswer => NextStep::Answer,
            Bucket::ReadyToReview => match self.change() {
                Some(change) => self.step_when_parked(change),
                None => NextStep::SeeError,
            },
            Bucket::InQueue => NextStep::WaitForQueue,
            Bucket::WithAgent if self.task.turns == 0 && self.task.needs_setup => NextStep::Start,
            Bucket::WithAgent => NextStep::WaitForAgent,
            Bucket::Backlog => NextStep::Start,
            Bucket::Ended => NextStep::Nothing,
        }
    }

    fn step_when_parked(&self, change: &ChangeSummary) -> NextStep {
        let (task, badges) = (&self.task, self.badges());
        let is_unfinished = match task.ending {
            None | Some(Ending::Done) => false,
            Some(Ending::Stopped | Ending::NeedsDecision) => true,
            Some(Ending::Failed | Ending::Interrupted) => !change.is_taken_over,
        };
        let has = |badge| badges.contains(&badge);
        let has_failed = has(Badge::CheckFailed) || has(Badge::EarlierCheck { passed: false });
        let is_answered = task.ending == Some(Ending::NeedsDecision) && task.has_unsent_feedback;
        let is_empty = change.tally.files == 0;
        let steps = [
            (is_answered, NextStep::SendFeedback),
            (is_unfinished, NextStep::Resume),
            (change.conflicts > 0, NextStep::ResolveConflicts),
            (has(Badge::Refused), NextStep::SeeRefusal),
            (has_failed, NextStep::FixCheck),
            (has(Badge::Ci(CiState::Failed)), NextStep::FixCi),
            (has(Badge::PostTurnFailed), NextStep::FixPostTurn),
            (has(Badge::CheckAgain) && !is_empty, NextStep::RunCheck),
            (
                change.tally.unread > 0 || task.suggested > 0,
                NextStep::Review,
            ),
            (task.has_unsent_feedback, NextStep::SendFeedback),
            (is_empty, NextStep::ReplyOrClose),
            (change.protected > 0, NextStep::Approve),
            (!change.alerts.is_empty(), NextStep::SeeAlerts),
        ];
        let first = steps.into_iter().find(|&(applies, _)| applies);
        first.map_or(NextStep::Accept, |(_, step)| step)
    }

    pub fn section(&self) -> InboxSection {
        match self.next_step() {
            NextStep::Answer => InboxSection::NeedsAnswer,
            NextStep::SeeError
            | NextStep::Resume
            | NextStep::SeeRefusal
            | NextStep::ResolveConflicts
            | NextStep::FixCheck
            | NextStep::FixCi
            | NextStep::FixPostTurn
            | NextStep::RunCheck
            | NextStep::SendFeedback
            | NextStep::ReplyOrClose => InboxSection::NeedsAttention,
            NextStep::Review | NextStep::Approve | NextStep::SeeAlerts => {
                InboxSection::ReadyToReview
            }
            NextStep::Accept => InboxSection::ReadyToAccept,
            NextStep::WaitForQueue => InboxSection::InQueue,
            NextStep::WaitForAgent => InboxSection::WithAgent,
            NextStep::Start => InboxSection::Backlog,
            NextStep::Nothing => InboxSection::Ended,
        }
    }

    /// Whether the inbox offers `action` for this task. A row shows no code, so it offers an accept
    /// only of what the person has read.
    pub fn offers(&self, action: BulkAction) -> bool {
        let (status, is_queued) = (self.task.status, self.task.in_queue.is_some());
        let is_idle = matches!(status, Status::Backlog | Status::Parked) && !is_queued;
        match action {
            BulkAction::Start => is_idle && self.has_work_for_agent(),
            BulkAction::Close | BulkAction::Reject => is_idle,
            BulkAction::Stop => status == Status::Working,
            BulkAction::Sync | BulkAction::Check => is_idle && self.change().is_some(),
            BulkAction::Accept => self.next_step() == NextStep::Accept,
            BulkAction::Reopen => matches!(status, Status::Rejected | Status::Closed),
        }
    }

    fn has_work_for_agent(&self) -> bool {
        match self.next_step() {
            NextStep::Start
            | NextStep::Resume
            | NextStep::ResolveConflicts
            | NextStep::SeeRefusal
            | NextStep::FixCheck
            | NextStep::WaitForAgent => true,
            NextStep::Answer | NextStep::SeeError => false,
            _ => self.task.has_unsent_feedback,
        }
    }

    /// Fails unless the inbox of `rows` may accept `task` at `head`, along with the `selected` tasks.
    #[doc(hidden)]
    pub fn require_ready(
        rows: &[Self],
        (task, head): (&TaskCode, &str),
        selected: &[TaskCode],
    ) -> Result<(), NotReady> {
        let is_ready = |row: &Self| {
            let is_at_head = row.change().is_some_and(|it| it.head.as_str() == head);
            row.task.code == *task && is_at_head && row.offers(BulkAction::Accept)
        };
        if !rows.iter().any(is_ready) {
            return Err(NotReady::Changed);
        }
        let mut others = rows.iter().map(|row| &row.task);
        let is_ahead = |it: &TaskRow| it.in_queue.is_some() || selected.contains(&it.code);
        match others.find(|it| it.parent.as_ref() == Some(task) && is_ahead(it)) {
            Some(subtask) => Err(NotReady::SubtaskAhead(subtask.code.clone())),
            None => Ok(()),
        }
    }

    /// Puts rows that are in the order of their buckets into the order of their sections.
    pub fn sort_by_section(rows: &mut [Self]) {
        rows.sort_by_cached_key(Self::section);
    }

    /// The most pressing task that waits for the person. Those that they have `left` come after all
    /// others, in the order in which they left them, and the last of those is never next.
    pub(crate) fn next(rows: Vec<Self>, left: &[TaskCode]) -> Option<Self> {
        let waits =
            |row: &Self| row.section().waits_for_person() && left.last() != Some(&row.task.code);
        let when_left = |row: &Self| left.iter().rposition(|code| *code == row.task.code);
        (rows.into_iter().filter(waits)).min_by_key(|row| (when_left(row), row.section()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::ObjectId;
    use crate::task::CommitRange;
    use crate::task::tests::task;
    use crate::view::Tally;

    type Edit = fn(&mut TaskRow, &mut ChangeSummary);

    fn commit(digit: &str) -> ObjectId {
        ObjectId::parse(&digit.repeat(40)).unwrap()
    }

    /// A task whose agent is done, and whose one hunk has been read, after `edit`.
    fn row(code: &str, edit: Edit) -> InboxRow {
        let mut row = TaskRow::from(&task([]));
        (row.code, row.status) = (code.parse().unwrap(), Status::Parked);
        (row.turns, row.ending) = (1, Some(Ending::Done));
        let (base, head) = (commit("1"), commit("2"));
        let mut change = ChangeSummary {
            head: head.clone(),
            range: CommitRange { base, head },
            tally: Tally {
                files: 1,
                hunks: 1,
                ..Tally::default()
            },
            to_read: None,
            conflicts: 0,
            check_passed: None,
            has_check: true,
            alerts: Vec::new(),
            untested: None,
            left_uncommitted: 0,
            is_taken_over: false,
            protected: 0,
        };
        edit(&mut row, &mut change);
        InboxRow::new(row, Some(Ok(change)))
    }

    #[test]
    fn only_a_task_with_nothing_else_to_do_is_offered_for_accept() {
        let cases: [(Edit, NextStep); 18] = [
            (|_, _| (), NextStep::Accept),
            (|task, _| task.blocking = 1, NextStep::Answer),
            (
                |task, _| task.ending = Some(Ending::Stopped),
                NextStep::Resume,
            ),
            (
                |task, _| task.ending = Some(Ending::Failed),
                NextStep::Resume,
            ),
            (
                |task, _| task.ending = Some(Ending::NeedsDecision),
                NextStep::Resume,
            ),
            (
                |task, _| task.refused_head = Some(commit("2")),
                NextStep::SeeRefusal,
            ),
            (
                |task, _| task.has_unsent_feedback = true,
                NextStep::SendFeedback,
            ),
            (
                |task, _| task.status = Status::Working,
                NextStep::WaitForAgent,
            ),
            (|_, change| change.conflicts = 1, NextStep::ResolveConflicts),
            (
                |_, change| change.check_passed = Some(false),
                NextStep::FixCheck,
            ),
            (
                |task, _| task.last_check = Some((commit("3"), false)),
                NextStep::RunCheck,
            ),
            (
                |task, _| task.last_check = Some((commit("3"), true)),
                NextStep::Accept,
            ),
            (
                |task, change| {
                    (task.last_check, change.has_check) = (Some((commit("3"), false)), false)
                },
                NextStep::Accept,
            ),
            (
                |task, _| task.post_turn_failed = true,
                NextStep::FixPostTurn,
            ),
            (|_, change| change.tally.unread = 1, NextStep::Review),
            (
                |_, change| change.tally = Tally::default(),
                NextStep::ReplyOrClose,
            ),
            (|_, change| change.protected = 1, NextStep::Approve),
            (
                |_, change| change.alerts.push("test-skipped".into()),
                NextStep::SeeAlerts,
            ),
        ];
        for (edit, step) in cases {
            let row = row("t", edit);
            assert_eq!(row.next_step(), step);
            assert_eq!(row.offers(BulkAction::Accept), step == NextStep::Accept);
            assert_eq!(
                row.section().waits_for_person(),
                row.bucket.waits_for_person()
            );
        }
    }

    #[test]
    fn only_a_task_with_work_for_its_agent_is_offered_for_start() {
        let starts = |edit| row("t", edit).offers(BulkAction::Start);
        assert!(starts(|task, _| task.ending = Some(Ending::Interrupted)));
        assert!(starts(|_, change| change.check_passed = Some(false)));
        assert!(starts(|task, change| (
            task.has_unsent_feedback,
            change.tally.unread
        ) = (true, 1)));
        assert!(!starts(|_, _| ()));
        assert!(!starts(|_, change| change.tally.unread = 1));
        assert!(!starts(|task, _| (
            task.blocking,
            task.has_unsent_feedback
        ) = (1, true)));
    }

    #[test]
    fn a_commit_after_a_failed_turn_takes_the_work_over() {
        let row = row("t", |task, change| {
            (task.ending, change.is_taken_over) = (Some(Ending::Failed), true);
            change.tally.unread = 1;
        });
        assert_eq!(row.next_step(), NextStep::Review);
    }

    #[test]
    fn a_task_whose_setup_failed_does_not_seem_to_be_with_an_agent() {
        let row = row("t", |task, change| {
            (task.turns, task.ending, task.needs_setup) = (0, None, true);
            change.tally = Tally::default();
        });
        assert_eq!(row.next_step(), NextStep::Start);
    }

    #[test]
    fn next_is_the_most_pressing_task_and_skipping_visits_them_all() {
        let rows = vec![
            row("read", |_, _| ()),
            row("unread", |_, change| change.tally.unread = 1),
            row("working", |task, _| task.status = Status::Working),
            row("asks", |task, _| task.blocking = 1),
        ];
        let after = |rows: &[InboxRow], left: &str| {
            let left = Vec::from_iter(left.split(' ').map(|code| code.parse().unwrap()));
            InboxRow::next(rows.to_vec(), &left).map(|row| row.task.code.to_string())
        };
        let order = [
            "working",
            "asks",
            "asks working",
            "asks unread",
            "asks unread read",
        ];
        assert_eq!(
            order.map(|left| after(&rows, left).unwrap()),
            ["asks", "unread", "unread", "read", "asks"]
        );
        assert_eq!(after(&rows[..1], "read"), None);
    }
}
