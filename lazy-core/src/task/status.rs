//! Where a task stands.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has no branch yet.
    Backlog,
    /// lazy is running a turn.
    Working,
    /// It has a branch, and lazy is running no turn.
    Parked,
    /// It was merged.
    Accepted,
    /// It was ended unmerged, as unwanted.
    Rejected,
    /// It was ended unmerged.
    Closed,
}

impl Status {
    /// The status as JSON spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Backlog => "backlog",
            Self::Working => "working",
            Self::Parked => "parked",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Closed => "closed",
        }
    }

    /// Whether the task has not ended.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Backlog | Self::Working | Self::Parked)
    }

    /// Whether the task has landed, or still can.
    pub(crate) fn counts(self) -> bool {
        !matches!(self, Self::Rejected | Self::Closed)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
