//! Choosing some of the inbox's rows.

use super::{Badge, Bucket, InboxRow};
use crate::task::Status;

/// Which rows to list. A row must pass every field, and an empty field passes every row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListFilter {
    /// Each word must be in the code, the goal, the headline or the branch. Case is ignored.
    pub search: String,
    /// Any of these.
    pub buckets: Vec<Bucket>,
    /// Any of these.
    pub statuses: Vec<Status>,
    /// The branch that the task lands on, or its parent's code.
    pub target: Option<String>,
    /// All of these.
    pub has: Vec<Has>,
}

/// Something that an open task may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Has {
    Alerts,
    /// With its target, or with another task.
    Conflicts,
    /// A turn, `post_turn` or check that failed, or a refusal by the queue.
    Failure,
    /// Protected files that are pending.
    Protected,
    Unread,
    /// Comments or decisions that have not reached the agent.
    Unsent,
}

impl Has {
    pub const ALL: [Self; 6] = [
        Self::Alerts,
        Self::Conflicts,
        Self::Failure,
        Self::Protected,
        Self::Unread,
        Self::Unsent,
    ];

    fn holds_for(self, row: &InboxRow) -> bool {
        let badge = |is_it: fn(&Badge) -> bool| row.badges().iter().any(is_it);
        match self {
            Self::Alerts => badge(|it| matches!(it, Badge::Alerts(_))),
            Self::Conflicts => {
                badge(|it| matches!(it, Badge::Conflicts(_) | Badge::ConflictsWith(_)))
            }
            Self::Failure => badge(|it| {
                matches!(
                    it,
                    Badge::TurnFailed { .. }
                        | Badge::PostTurnFailed
                        | Badge::CheckFailed
                        | Badge::EarlierCheck { passed: false }
                        | Badge::CheckAgain
                        | Badge::Refused
                )
            }),
            Self::Protected => badge(|it| matches!(it, Badge::Protected(_))),
            Self::Unread => row.summary.iter().flatten().any(|it| it.tally.unread > 0),
            Self::Unsent => badge(|it| matches!(it, Badge::Unsent(_))),
        }
    }
}

impl ListFilter {
    /// Whether it asks for ended tasks, which the inbox otherwise leaves out.
    pub fn wants_ended(&self) -> bool {
        self.buckets.contains(&Bucket::Ended) || self.statuses.iter().any(|it| !it.is_open())
    }

    pub fn matches(&self, row: &InboxRow) -> bool {
        let task = &row.task;
        let lands_on = |target: &str| {
            task.target.as_str() == target || task.parent.iter().any(|it| it.as_str() == target)
        };
        let texts = [
            Some(task.code.as_str()),
            Some(task.goal.as_str()),
            task.headline.as_deref(),
            task.branch.as_ref().map(|branch| branch.as_str()),
        ];
        let is_found = |word: &str| {
            let word = word.to_lowercase();
            (texts.iter().flatten()).any(|text| text.to_lowercase().contains(&word))
        };
        (self.buckets.is_empty() || self.buckets.contains(&row.bucket))
            && (self.statuses.is_empty() || self.statuses.contains(&task.status))
            && self.target.as_deref().is_none_or(lands_on)
            && self.has.iter().all(|has| has.holds_for(row))
            && self.search.split_whitespace().all(is_found)
    }
}
