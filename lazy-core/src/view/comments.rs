//! Comments, at the current position of their lines.

use crate::base::RepoPath;
use crate::diff::Side;
use crate::task::{Comment, Message};

/// Lines of one side of a file, as they are now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    pub path: RepoPath,
    /// `None` if the file is not in the change.
    pub file: Option<usize>,
    pub side: Side,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedComment {
    pub comment: Comment,
    /// `None` for a comment on the task, and for an outdated one.
    pub spot: Option<Spot>,
    /// `None` until the agent has had a turn with it.
    pub outcome: Option<super::CommentOutcome>,
    /// What the task has done to its lines, if its outcome is that they changed.
    pub edits: Option<crate::diff::ShortDiff>,
}

impl PlacedComment {
    /// Whether the lines that it was written on have changed. Its anchor still quotes them.
    pub fn is_outdated(&self) -> bool {
        self.comment.anchor.is_some() && self.spot.is_none()
    }

    /// Where its lines are now, unless one was edited or removed, or others were put between them.
    pub(crate) fn unchanged_spot(&self) -> Option<&Spot> {
        let (spot, anchor) = (self.spot.as_ref()?, self.comment.anchor.as_ref()?);
        (spot.end - spot.start == anchor.end - anchor.start).then_some(spot)
    }

    /// Whether `message`, of this thread, suggests a change that can be committed.
    pub fn can_apply(&self, message: &Message<'_>) -> bool {
        self.unchanged_spot().is_some()
            && message.revisions.applied.is_none()
            && message.suggestion().is_some()
    }

    /// The path and the first and last line: where it is now, else where it was written.
    pub fn lines(&self) -> Option<(&RepoPath, u32, u32)> {
        let written = self
            .comment
            .anchor
            .as_ref()
            .map(|at| (&at.path, at.start, at.end));
        self.spot
            .as_ref()
            .map(|at| (&at.path, at.start, at.end))
            .or(written)
    }

    /// `src/a.rs:3-5`, saying so if it is on the old side or outdated.
    pub fn location(&self) -> Option<String> {
        let (path, start, end) = self.lines()?;
        let range = if end > start {
            format!("-{end}")
        } else {
            String::new()
        };
        let side = if self.comment.anchor.as_ref()?.side == Side::Old {
            " (old side)"
        } else {
            ""
        };
        let outdated = if self.is_outdated() {
            " (outdated)"
        } else {
            ""
        };
        Some(format!("{path}:{start}{range}{side}{outdated}"))
    }
}
