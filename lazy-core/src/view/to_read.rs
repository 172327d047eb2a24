//! How many of a change's lines are left to read, once its folds are taken away.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MarkRef, Outline, Reading, Review};
use crate::base::RepoPath;
use crate::base::text::thousands;
use crate::diff::{FoldKind, FoldedFile, Folds, PackageChange, Side};

/// How many added and removed lines are folded, by reason. No line is counted twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FoldedLines {
    /// Lines that only moved.
    pub moved: u64,
    /// Lines that changed in format only.
    pub format: u64,
    /// Lines of a file that the target's attributes mark as generated.
    pub generated: u64,
    /// Lines of a lockfile that its `packages` account for.
    pub lockfile: u64,
    /// Lines of an edit that is shown in another place.
    pub repeated: u64,
}

impl FoldedLines {
    fn of(&mut self, kind: FoldKind) -> &mut u64 {
        match kind {
            FoldKind::Moved => &mut self.moved,
            FoldKind::Format => &mut self.format,
            FoldKind::Generated => &mut self.generated,
            FoldKind::Lockfile => &mut self.lockfile,
            FoldKind::Repeated => &mut self.repeated,
        }
    }

    /// Each count that is not zero, with its reason in words.
    fn parts(&self) -> impl Iterator<Item = (u64, &'static str)> {
        let all = [
            (self.moved, "moved"),
            (self.format, "format only"),
            (self.generated, "generated"),
            (self.lockfile, "lockfile"),
            (self.repeated, "repeated"),
        ];
        all.into_iter().filter(|&(count, _)| count > 0)
    }

    fn total(&self) -> u64 {
        self.parts().map(|(count, _)| count).sum()
    }
}

/// The added and removed lines of some files. It prints as `212 lines to read, of 4,310`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToRead {
    pub changed: u64,
    pub folded: FoldedLines,
}

impl ToRead {
    /// Each file's lines. All but the first place of each of `repeats` are folded.
    pub(crate) fn of_each(
        reading: &Reading,
        folds: Option<&Folds>,
        repeats: &[Vec<MarkRef>],
    ) -> Vec<Self> {
        let mut files = Vec::from_iter(reading.files.iter().map(|file| Self {
            changed: u64::from(file.summary.added) + u64::from(file.summary.removed),
            ..Self::default()
        }));
        for (&file, folded) in folds.into_iter().flat_map(|folds| &folds.files) {
            let marks = reading.files[file].summary.marks.iter();
            for (kind, lines) in marks.flat_map(|mark| folded.in_hunk(mark)) {
                *files[file].folded.of(kind) += lines as u64;
            }
        }
        for at in repeats.iter().flat_map(|places| &places[1..]) {
            let hunk = &reading.files[at.file].summary.marks[at.mark];
            files[at.file].folded.repeated += u64::from(hunk.added + hunk.removed);
        }
        files
    }

    pub fn sum<'a>(files: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for Self { changed, folded } in files {
            sum.changed += changed;
            sum.folded.moved += folded.moved;
            sum.folded.format += folded.format;
            sum.folded.generated += folded.generated;
            sum.folded.lockfile += folded.lockfile;
            sum.folded.repeated += folded.repeated;
        }
        sum
    }

    /// The lines outside any fold.
    pub fn lines(&self) -> u64 {
        self.changed.saturating_sub(self.folded.total())
    }

    pub fn has_folds(&self) -> bool {
        self.folded.total() > 0
    }

    /// What is folded, as `120 moved, 8 repeated`.
    pub fn reasons(&self) -> String {
        let part = |(count, why)| format!("{} {why}", thousands(count));
        Vec::from_iter(self.folded.parts().map(part)).join(", ")
    }
}

impl fmt::Display for ToRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.lines() == 1 { "line" } else { "lines" };
        write!(f, "{} {noun} to read", thousands(self.lines()))?;
        match self.has_folds() {
            true => write!(f, ", of {}", thousands(self.changed)),
            false => Ok(()),
        }
    }
}

impl Outline {
    /// The folds of one file, if it has any and they have been found.
    pub fn folded(&self, file: usize) -> Option<&FoldedFile> {
        self.folds.as_ref()?.files.get(&file)
    }
}

impl Review {
    /// The lines to read in each file of the change. The outline must have its folds.
    pub fn to_read(&self) -> Vec<ToRead> {
        let folds = self.outline.folds.as_deref();
        ToRead::of_each(&self.reading, folds, &self.repeats())
    }
}

/// What is folded in one changed file. [`Reviews::folds`](crate::Reviews::folds) returns it.
#[derive(Clone, Debug)]
pub struct FileToRead {
    pub(crate) path: RepoPath,
    pub(crate) lines: ToRead,
    pub(crate) folded: FoldedFile,
}

impl FileToRead {
    /// Its path after the change, or before it if it was deleted.
    pub fn path(&self) -> &RepoPath {
        &self.path
    }

    /// How many of its added and removed lines are outside any fold.
    pub fn to_read(&self) -> u64 {
        self.lines.lines()
    }

    /// How many of its added and removed lines are folded for this reason.
    pub fn folded(&self, kind: FoldKind) -> u64 {
        let mut folded = self.lines.folded;
        *folded.of(kind)
    }

    /// Why a changed line, counted from 1, is folded. A repeated edit is folded only where another
    /// place shows it, so this is never [`FoldKind::Repeated`].
    pub fn fold_at(&self, side: Side, line: u32) -> Option<FoldKind> {
        Some(self.folded.reasons[self.folded.reason_at(side, line)?].kind)
    }

    /// For a lockfile, the packages that it adds, removes and changes.
    pub fn packages(&self) -> &[PackageChange] {
        &self.folded.packages
    }
}
