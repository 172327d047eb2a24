//! The findings that follow from reading a change, without running anything.
//!
//! [`FileScan::of`] reads one file, while its diff is at hand. [`DiffFindings::of`] then puts the
//! scans together, since a test may have moved from one file to another.

#[cfg(test)]
mod corpus;
mod doctests;
mod following;
mod handlers;
mod hidden;
mod manifests;
mod pairing;
mod removed_names;
mod replacements;
mod rewrites;
mod runner_config;
mod scan;
mod special_cases;
mod suppressions;
mod tampering;
mod test_changes;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub use following::{FileNames, Following};
pub use scan::FileScan;
pub use special_cases::Suspects;

use super::source::Hash;
use super::{Detail, DetailText, Finding, FindingKind, Level};
use crate::base::RepoPath;
use crate::diff::Side;

/// The rules, in the order of their findings.
const RULES: [(FindingKind, Level); 10] = [
    (FindingKind::TestSkipped, Level::Alert),
    (FindingKind::TestRemoved, Level::Alert),
    (FindingKind::AssertionRemoved, Level::Alert),
    (FindingKind::TestRunnerDetected, Level::Alert),
    (FindingKind::HiddenCharacters, Level::Alert),
    (FindingKind::LockfileAlert, Level::Alert),
    (FindingKind::AssertionChanged, Level::Note),
    (FindingKind::WarningSuppressed, Level::Note),
    (FindingKind::ErrorSwallowed, Level::Note),
    (FindingKind::DependencyAdded, Level::Note),
];

/// How many places an alert and a note list. A last detail counts the rest.
const MAX_ALERT_DETAILS: usize = 500;
const MAX_NOTE_DETAILS: usize = 100;

/// One place that a rule found.
#[derive(Debug)]
struct Hit {
    kind: FindingKind,
    side: Side,
    line: u32,
    text: DetailText,
}

impl Hit {
    /// A hit on a line of the new version.
    fn new(kind: FindingKind, line: u32, text: DetailText) -> Self {
        Self {
            kind,
            side: Side::New,
            line,
            text,
        }
    }

    fn quoting(kind: FindingKind, line: u32, code: &str) -> Self {
        let code = code.trim();
        let text = DetailText::Verbatim(code[..code.floor_char_boundary(200)].into());
        Self::new(kind, line, text)
    }

    fn on_old_side(self) -> Self {
        let side = Side::Old;
        Self { side, ..self }
    }
}

/// What reading a change has found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffFindings {
    pub findings: Vec<Finding>,
    /// The deleted files whose tests all moved, or went with the code that they tested.
    pub explained_deletions: Vec<RepoPath>,
}

impl DiffFindings {
    /// `scans` are those of a change's files, in order. Empty ones may be left out.
    pub fn of(mut scans: Vec<FileScan>) -> Self {
        let deleted = scans
            .iter()
            .enumerate()
            .filter(|(_, scan)| scan.deletes_tests());
        let mut explained: Vec<usize> = deleted.map(|(file, _)| file).collect();
        let mut hits = test_changes::find(&mut scans);
        let with_hits: HashSet<usize> = hits.iter().map(|&(file, _)| file).collect();
        explained.retain(|file| !with_hits.contains(file));
        for (file, scan) in scans.iter_mut().enumerate() {
            hits.extend(scan.hits.drain(..).map(|hit| (file, hit)));
        }
        hits.sort_by_key(|(file, hit)| (*file, hit.side, hit.line));
        let finding = |(kind, level): (FindingKind, Level)| {
            let mut found: Vec<_> = hits.extract_if(.., |(_, hit)| hit.kind == kind).collect();
            // One marker may skip many tests.
            found.dedup_by(|(file, hit), (other_file, other)| {
                (*file, hit.side, hit.line) == (*other_file, other.side, other.line)
                    && (kind == FindingKind::TestSkipped || hit.text == other.text)
            });
            let most = match level {
                Level::Alert => MAX_ALERT_DETAILS,
                _ => MAX_NOTE_DETAILS,
            };
            let rest =
                (found.len() > most).then(|| Detail::text(DetailText::More(found.len() - most)));
            let details = found.into_iter().take(most).map(|(file, hit)| {
                Detail::path(&scans[file].path)
                    .at(hit.side, hit.line)
                    .with_text(hit.text)
            });
            Finding::listing(kind, level, details.chain(rest))
        };
        Self {
            findings: RULES.into_iter().filter_map(finding).collect(),
            explained_deletions: explained
                .iter()
                .map(|&file| scans[file].path.clone())
                .collect(),
        }
    }
}

/// A set of names or values.
type Hashes = HashSet<Hash>;
