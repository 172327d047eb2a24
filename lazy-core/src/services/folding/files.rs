//! The folds that follow from one file alone.

use super::Folding;
use crate::base::{BranchName, Result};
use crate::diff::{Change, FileDiff, FileFolds};
use crate::task::CommitRange;

impl Folding {
    pub(super) fn generated(
        &self,
        _: &BranchName,
        _: &CommitRange,
        _: &Change,
    ) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    pub(super) fn of_file(&self, _: &FileDiff<'_>, _: bool) -> FileFolds {
        FileFolds::default()
    }
}
