//! What became of each comment that reached the agent.

use schemars::JsonSchema;
use serde::Serialize;

use super::{PlacedComment, Review};
use crate::base::text;
use crate::diff::ShortDiff;
use crate::task::{Comment, Delivery, Task};

/// What the agent did about a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CommentOutcome {
    /// The task edited the comment's lines.
    Changed,
    /// The agent replied, and did not edit those lines.
    Replied,
    /// The agent did neither.
    Untouched,
}

impl CommentOutcome {
    /// Whether the comment is with the agent, which is not still working on it.
    pub(crate) fn may_have(task: &Task, comment: &Comment) -> bool {
        comment.delivery != Delivery::Queued
            && (task.had_turn_for(comment.id) || task.running_turn().is_none())
    }

    /// `edits` are those to the comment's lines since it was written.
    pub(crate) fn of(task: &Task, comment: &Comment, edits: Option<&ShortDiff>) -> Option<Self> {
        match edits {
            _ if !Self::may_have(task, comment) => None,
            Some(_) => Some(Self::Changed),
            None if comment.is_answered() => Some(Self::Replied),
            None => task.had_turn_for(comment.id).then_some(Self::Untouched),
        }
    }
}

impl PlacedComment {
    /// Its outcome in a word. A comment on the task has no lines that could have been touched.
    pub fn outcome_label(&self) -> Option<&'static str> {
        Some(match self.outcome? {
            CommentOutcome::Changed => "changed",
            CommentOutcome::Replied => "replied",
            CommentOutcome::Untouched if self.comment.anchor.is_none() => "no reply",
            CommentOutcome::Untouched => "untouched",
        })
    }

    /// Whether it is in the list that opens the next round of review.
    pub fn opens_round(&self) -> bool {
        self.outcome.is_some() && self.comment.resolved_by.is_none()
    }
}

impl Review {
    /// The open comments that have an outcome. Those that the agent ignored come first.
    pub fn outcomes(&self) -> Vec<&PlacedComment> {
        let mut listed = Vec::from_iter(self.comments.iter().filter(|it| it.opens_round()));
        listed.sort_by_key(|it| it.outcome != Some(CommentOutcome::Untouched));
        listed
    }

    /// `1 untouched, 2 changed`.
    pub fn outcome_counts(&self) -> String {
        let labels = Vec::from_iter(
            self.outcomes()
                .into_iter()
                .filter_map(|it| it.outcome_label()),
        );
        let counts = ["untouched", "no reply", "changed", "replied"].map(|label| {
            let count = labels.iter().filter(|it| **it == label).count();
            let with = if label == "no reply" { "with " } else { "" };
            (count > 0).then(|| format!("{count} {with}{label}"))
        });
        text::list(counts.into_iter().flatten(), usize::MAX)
    }
}
