//! The record of a command that lazy ran for a task.

use serde::{Deserialize, Serialize};

/// Which of a command's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// It ran out of time by lazy's clock, whatever status it then gave.
    TimedOut,
    Cancelled,
    /// It could not be started, for the reason given.
    NotStarted(String),
}
