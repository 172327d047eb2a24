//! The findings of reading, as the run with the target's tests leaves them.
//!
//! A change that hides a failure makes that run fail. So where reading only saw that tests were
//! rewritten, a run that passes turns the alert into a note.

use std::collections::HashSet;

use super::files::deleted_tests;
use super::{Detail, DetailText, DiffFindings, Executed, Finding, FindingKind, Level};
use crate::diff::Entry;

/// What a reader sees of [`DiffFindings`].
pub struct Settled {
    pub deleted_tests: Option<Finding>,
    pub findings: Vec<Finding>,
}

impl Settled {
    pub fn new(read: DiffFindings, entries: &[Entry], executed: Option<&Executed<'_>>) -> Self {
        let passed = executed.and_then(|it| Some((it.passed_old_tests()?, it.target)));
        let restored: HashSet<_> = (passed.iter())
            .flat_map(|(run, _)| run.files.iter().chain(&run.swapped))
            .collect();
        let deleted_tests = deleted_tests(entries, &read, &restored);
        let mut findings = read.findings;
        let Some((_, target)) = passed else {
            return Self {
                deleted_tests,
                findings,
            };
        };
        let mut rewritten = Vec::new();
        for found in &mut findings {
            let is_restored = |it: &Detail| it.path.iter().all(|path| restored.contains(path));
            // The places that are not listed go with those that are.
            let is_whole = (found.details.iter()).all(|it| it.is_rewritten && is_restored(it));
            let is_settled = |it: &mut Detail| {
                is_whole || (it.is_rewritten && it.path.is_some() && is_restored(it))
            };
            rewritten.extend(found.details.extract_if(.., is_settled));
        }
        findings.retain(|found| !found.details.is_empty());
        let unlisted = rewritten.extract_if(.., |it| it.path.is_none());
        let more = unlisted.map(|it| match it.text {
            Some(DetailText::More(more)) => more,
            _ => 0,
        });
        let more = Some(more.sum()).filter(|&more| more > 0);
        rewritten.extend(more.map(|more| Detail::text(DetailText::More(more))));
        let target = target.clone();
        let kind = FindingKind::TestsRewritten { target };
        let first_note = findings.partition_point(|found| found.level == Level::Alert);
        let note = Finding::listing(kind, Level::Note, rewritten);
        findings.splice(first_note..first_note, note);
        Self {
            deleted_tests,
            findings,
        }
    }
}
