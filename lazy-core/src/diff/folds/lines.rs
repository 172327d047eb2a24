//! What the rules that judge a file line by line share.

use std::ops::Range;

use super::{Fold, FoldKind};
use crate::diff::{FileDiff, Side};

impl Fold {
    /// One fold of these old and new lines, or none if there are no lines.
    pub(super) fn unless_empty(kind: FoldKind, [old, new]: [Vec<Range<usize>>; 2]) -> Vec<Self> {
        let has_lines = !(old.is_empty() && new.is_empty());
        Vec::from_iter(has_lines.then_some(Self { kind, old, new }))
    }
}

/// The runs of true values.
pub(super) fn runs(values: impl IntoIterator<Item = bool>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in values.into_iter().enumerate().filter(|(_, value)| *value) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

impl FileDiff<'_> {
    /// For each line of `side`, whether the other side lacks it.
    pub(super) fn is_changed_by_line(&self, side: Side) -> Vec<bool> {
        let mut changed = vec![false; self.version(side).line_count()];
        for lines in self.edited(side) {
            changed[lines].fill(true);
        }
        changed
    }

    /// For each line of `side`, whether it ends in LF where the file used CRLF, or the reverse.
    /// Such a line is never folded: the ending matters to shells, and to everyone's next diff.
    pub(super) fn has_other_ending_by_line(&self, side: Side) -> Vec<bool> {
        let first = if self.old.text.is_empty() {
            &self.new
        } else {
            &self.old
        };
        let uses_crlf = first.line_count() > 0 && first.line(0).ends_with(b"\r\n");
        let differs = |line: &[u8]| line.ends_with(b"\n") && line.ends_with(b"\r\n") != uses_crlf;
        self.version(side)
            .lines()
            .into_iter()
            .map(differs)
            .collect()
    }
}
