//! The changed files of a task, with their counts.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::RepoPath;
use crate::diff::{FileStatus, ObjectId, PackageChange};
use crate::view::{FoldedLines, Region, Review, ToRead, describe};

/// A task's committed change, file by file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// The id of the region that was asked for, if any.
    pub region: Option<String>,
    /// Files with uncommitted changes. Those changes are not counted.
    pub uncommitted: Vec<RepoPath>,
    /// The number of added and removed lines in `files` that are outside any fold.
    pub to_read: u64,
    /// The changed files, in reading order.
    pub files: Vec<DiffFile>,
    /// Set if this is one round, turn or commit, or if whitespace is ignored.
    pub partial: Option<PartialDiff>,
    /// The hunks that you read and the agent has since taken back, until you mark them seen.
    pub withdrawn: Vec<Withdrawn>,
}

/// What a diff of less than the whole change covers.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PartialDiff {
    /// The task's commit that it starts at. Null if it starts where the whole change does.
    pub from: Option<ObjectId>,
    /// The commit that it ends at.
    pub to: Option<ObjectId>,
    /// Whether lines are compared without their whitespace.
    pub ignores_whitespace: bool,
    /// Files in which it shows how a conflict with the target was resolved.
    pub conflicts: Vec<RepoPath>,
}

/// A hunk that the task no longer has.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Withdrawn {
    /// The file that it was in.
    pub path: RepoPath,
    /// Where it was, in the file before the change.
    pub line: Option<u32>,
    /// The number of lines that it added.
    pub added: u32,
    /// The number of lines that it removed.
    pub removed: u32,
    /// What its lines do not show, such as a rename.
    pub notes: Vec<String>,
}

/// A changed file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DiffFile {
    /// Its path from the repository's root.
    pub path: RepoPath,
    /// Its earlier path, if it was renamed.
    pub old_path: Option<RepoPath>,
    /// How it changed.
    pub status: FileStatus,
    /// The number of lines added.
    pub added: u64,
    /// The number of lines removed.
    pub removed: u64,
    /// The number of added and removed lines that are outside any fold.
    pub to_read: u64,
    /// The number of added and removed lines that are folded, by reason.
    pub folded: FoldedLines,
    /// For a lockfile, the packages that it adds, removes and changes. Empty for any other file.
    pub packages: Vec<PackageChange>,
    /// For a lockfile, the number of changed lines that `packages` does not account for.
    pub unaccounted: u32,
    /// The number of hunks. A rename or a mode change counts as one.
    pub hunks: usize,
    /// The number of hunks that you have not marked read.
    pub unread: usize,
    /// What the lines do not show, such as that the file is binary.
    pub notes: Vec<String>,
}

/// The counts of `files`. `region` is the one that they are limited to.
pub fn diff(review: &Review, files: &[usize], region: Option<&Region>) -> Diff {
    let lines = review.to_read();
    let file = |&file: &usize| {
        let (entry, tally) = (review.outline.entry(file), review.reading.tally(&[file]));
        DiffFile {
            path: entry.path.clone(),
            old_path: entry.old_path.clone(),
            status: entry.status(),
            added: tally.added,
            removed: tally.removed,
            to_read: lines[file].lines(),
            folded: lines[file].folded,
            packages: (review.outline.folded(file)).map_or_else(Vec::new, |it| it.packages.clone()),
            unaccounted: (review.outline.folded(file)).map_or(0, |it| it.unaccounted),
            hunks: tally.hunks,
            unread: tally.unread,
            notes: describe(entry, &review.reading.files[file].summary),
        }
    };
    let partial = review.outline.partial.as_ref().map(|partial| PartialDiff {
        from: partial.from.clone(),
        to: review.outline.head().cloned(),
        ignores_whitespace: partial.ignores_whitespace,
        conflicts: partial.conflicts.clone(),
    });
    let withdrawn = review.reading.withdrawn.iter().map(|hunk| Withdrawn {
        path: hunk.path.clone(),
        line: hunk.line,
        added: hunk.diff.added,
        removed: hunk.diff.removed,
        notes: hunk.notes.clone(),
    });
    Diff {
        partial,
        withdrawn: withdrawn.collect(),
        region: region.map(|region| region.id.clone()),
        uncommitted: uncommitted(review),
        to_read: ToRead::sum(files.iter().map(|&file| &lines[file])).lines(),
        files: files.iter().map(file).collect(),
    }
}

pub(super) fn uncommitted(review: &Review) -> Vec<RepoPath> {
    (review.worktree_status.iter())
        .flat_map(|status| status.uncommitted.paths().cloned())
        .collect()
}
