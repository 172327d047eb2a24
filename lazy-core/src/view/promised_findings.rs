//! A finding, as it is promised to embedders.

use super::TaskDetails;
use crate::base::RepoPath;
use crate::diff::Side;
use crate::evidence::Level;
use crate::wording::{DetailView, FindingView};

/// Something that lazy itself found in a task. It never blocks an accept.
#[derive(Clone, Debug)]
pub struct Finding(FindingView);

/// One place or fact under a [`Finding`].
#[derive(Clone, Debug)]
pub struct FindingDetail(DetailView);

impl TaskDetails {
    /// What lazy itself found, in the order of "Look here first".
    pub fn findings(&self) -> Vec<Finding> {
        self.review.findings().into_iter().map(Finding).collect()
    }
}

impl Finding {
    /// A stable name, such as `old-tests-fail`.
    pub fn code(&self) -> &str {
        self.0.code
    }

    /// How much it should worry the reviewer. A dismissed alert is a note.
    pub fn level(&self) -> Level {
        self.0.level
    }

    /// One short line.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// Who [dismissed](crate::Reviews::dismiss_alert) it.
    pub fn dismissed_by(&self) -> Option<&str> {
        self.0.dismissed_by.as_deref()
    }

    /// Its places and facts.
    pub fn details(&self) -> Vec<FindingDetail> {
        self.0.details.iter().cloned().map(FindingDetail).collect()
    }
}

impl FindingDetail {
    /// The file that it is about.
    pub fn path(&self) -> Option<&RepoPath> {
        self.0.path.as_ref()
    }

    /// Its line of that file, counted from 1.
    pub fn line(&self) -> Option<(Side, u32)> {
        Some((self.0.side, self.0.line?))
    }

    /// What lazy says of it, or a line that a command printed.
    pub fn text(&self) -> Option<&str> {
        self.0.text.as_deref()
    }
}
