//! What the accept decision comes to.

use std::fmt;

use serde::Serialize;

/// Everything that stands in the way of an accept, and everything else worth knowing before one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verdict {
    pub(crate) blockers: Vec<Blocker>,
    pub(crate) notices: Vec<Notice>,
}

impl Verdict {
    /// Whether nothing blocks.
    pub fn passes(&self) -> bool {
        self.blockers.is_empty()
    }

    /// The reasons to refuse.
    pub fn blockers(&self) -> &[Blocker] {
        &self.blockers
    }

    /// What the reviewer should know. A notice never refuses.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The notice that the change is not the one that the person last saw, if it applies.
    #[doc(hidden)]
    pub fn unseen_changes(&self) -> Option<&Notice> {
        self.notices
            .iter()
            .find(|notice| notice.code == Notice::UNSEEN_CHANGES)
    }
}

/// A reason to refuse an accept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Blocker {
    code: &'static str,
    message: String,
}

impl Blocker {
    pub(crate) fn new(
        code: &'static str,
        cause: impl fmt::Display,
        remedy: impl fmt::Display,
    ) -> Self {
        let message = format!("{cause}\n\n{remedy}").trim_end().into();
        Self { code, message }
    }

    /// A stable name, such as `check-failed`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The cause, then the way out as it is open to whoever asked.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Something to know before an accept, which does not refuse it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Notice {
    code: &'static str,
    message: String,
}

impl Notice {
    pub(crate) const UNSEEN_CHANGES: &str = "unseen-changes";

    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }

    /// A stable name, such as `reverted-protected`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What there is to know.
    pub fn message(&self) -> &str {
        &self.message
    }
}
