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
mod inherited;
mod manifests;
mod new_skips;
mod pairing;
mod removed_names;
mod replacements;
mod restructured;
mod rewrites;
#[cfg(test)]
mod rewritten_tests;
mod runner_config;
mod scan;
mod special_cases;
mod successors;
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
use super::test_code::Role;
use super::{Detail, DetailText, Finding, FindingKind, Level};
use crate::base::RepoPath;
use crate::diff::{Entry, Side};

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

/// A hit among those of the whole change.
struct Place {
    /// The index of its file.
    file: usize,
    hit: Hit,
    /// Whether something [takes its place](successors).
    is_rewritten: bool,
}

/// What reading a change has found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffFindings {
    pub findings: Vec<Finding>,
    /// The deleted files whose tests or helpers all moved, or went with the code that they tested.
    pub explained_deletions: Vec<RepoPath>,
    /// The deleted files with tests that were rewritten, and none that are plainly lost.
    pub rewritten_deletions: Vec<RepoPath>,
}

impl DiffFindings {
    /// `scans` are those of `entries`, in order. Empty ones may be left out.
    pub fn of(entries: &[Entry], mut scans: Vec<FileScan>) -> Self {
        let mut deleted =
            Vec::from_iter((0..scans.len()).filter(|&file| scans[file].deletes_tests()));
        let pairs = pairing::pairs(&mut scans);
        let mut places = test_changes::find(&mut scans, &pairs);
        let is_loss = |it: &Place| it.hit.side == Side::Old && !it.is_rewritten;
        if places.iter().any(is_loss) && restructured::is_restructured(entries, &scans, &pairs) {
            (places.iter_mut()).for_each(|it| it.is_rewritten |= is_loss(it));
        }
        let files_with = |is_rewritten: bool| -> HashSet<usize> {
            let found = places.iter().filter(|it| it.is_rewritten == is_rewritten);
            found.map(|it| it.file).collect()
        };
        let (with_loss, with_rewrite) = (files_with(false), files_with(true));
        deleted.extend(with_moved_helpers(&scans, &pairs));
        deleted.sort_unstable();
        deleted.dedup();
        deleted.retain(|file| !with_loss.contains(file));
        let [rewritten_deletions, explained_deletions] = [true, false].map(|is_rewritten| {
            let files = deleted
                .iter()
                .filter(|it| with_rewrite.contains(it) == is_rewritten);
            files.map(|&file| scans[file].path.clone()).collect()
        });
        for (file, scan) in scans.iter_mut().enumerate() {
            places.extend(scan.hits.drain(..).map(|hit| Place {
                file,
                hit,
                is_rewritten: false,
            }));
        }
        let key = |it: &Place| (it.file, it.hit.side, it.hit.line);
        places.sort_by_key(|it| (key(it), it.is_rewritten));
        let finding = |(kind, level): (FindingKind, Level)| {
            let mut found: Vec<_> = places.extract_if(.., |it| it.hit.kind == kind).collect();
            // One marker may skip many tests.
            found.dedup_by(|one, other| {
                key(one) == key(other)
                    && (kind == FindingKind::TestSkipped || one.hit.text == other.hit.text)
            });
            let most = match level {
                Level::Alert => MAX_ALERT_DETAILS,
                _ => MAX_NOTE_DETAILS,
            };
            let rest = (found.len() > most).then(|| Detail {
                is_rewritten: found[most..].iter().all(|it| it.is_rewritten),
                ..Detail::text(DetailText::More(found.len() - most))
            });
            let details = found.into_iter().take(most).map(|it| Detail {
                is_rewritten: it.is_rewritten,
                ..Detail::path(&scans[it.file].path)
                    .at(it.hit.side, it.hit.line)
                    .with_text(it.hit.text)
            });
            Finding::listing(kind, level, details.chain(rest))
        };
        Self {
            findings: RULES.into_iter().filter_map(finding).collect(),
            explained_deletions,
            rewritten_deletions,
        }
    }
}

/// The deleted files that had helpers, all of which are now in other files.
fn with_moved_helpers(scans: &[FileScan], pairs: &[pairing::Pair]) -> Vec<usize> {
    let (mut moved, mut lost) = (Vec::new(), HashSet::new());
    for pair in pairs {
        match &pair.old {
            Some((file, old)) if scans[*file].is_deleted && old.role == Role::Helper => {
                match pair.new {
                    Some(_) => moved.push(*file),
                    None => _ = lost.insert(*file),
                }
            }
            _ => {}
        }
    }
    moved.retain(|file| !lost.contains(file));
    moved
}

/// A set of names or values.
type Hashes = HashSet<Hash>;
