//! Errors, blockers and notices.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::wording::{Blocker, Notice};

/// An error, a blocker or a notice.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Message {
    /// A stable name, such as `check-failed`. Match on this.
    pub code: Cow<'static, str>,
    /// The text for a person. A later release may reword it.
    pub message: String,
}

impl Message {
    pub fn new(code: &'static str, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            code: code.into(),
            message,
        }
    }

    pub(crate) fn blockers(blockers: &[Blocker]) -> Vec<Self> {
        (blockers.iter())
            .map(|blocker| Self::new(blocker.code(), blocker.message()))
            .collect()
    }

    pub(crate) fn notices(notices: &[Notice]) -> Vec<Self> {
        (notices.iter())
            .map(|notice| Self::new(notice.code(), notice.message()))
            .collect()
    }
}

/// What any command prints under `--json` when it fails.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failure {
    /// Why the command failed.
    pub error: Message,
}
