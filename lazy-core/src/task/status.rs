//! Where a task stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[derive(strum::IntoStaticStr, strum::Display)]
#[strum(serialize_all = "snake_case")]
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
        self.into()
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
