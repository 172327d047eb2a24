//! How much there is to read, how much of it a person has read, and what was signed off.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Outline, Region, WithdrawnHunk};
use crate::base::Time;
use crate::diff::{Change, Digest, FileSummary, Folds};
use crate::task::Who;

/// One mark of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkRef {
    pub file: usize,
    pub mark: usize,
}

#[derive(Clone, Debug)]
pub struct FileReading {
    pub summary: FileSummary,
    /// For each of the summary's marks, whether the person has read it.
    pub read: SmallVec<[bool; 16]>,
}

/// The size of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    /// The number of files.
    pub files: usize,
    /// The number of lines added.
    pub added: u64,
    /// The number of lines removed.
    pub removed: u64,
    /// The number of hunks. A rename or a mode change counts as one.
    pub hunks: usize,
    /// The number of hunks that the reader has not marked read.
    pub unread: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignOff {
    pub by: Who,
    pub at: Time,
    /// Whether the region's change is still the one that was signed off.
    pub current: bool,
}

/// A change's files, in its order, as one person has read them.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub files: Vec<FileReading>,
    /// The hunks that the person read, and that the change no longer has.
    pub withdrawn: Vec<WithdrawnHunk>,
}

impl Reading {
    pub(crate) fn new(summaries: Vec<FileSummary>, read: &HashSet<Digest>) -> Self {
        let file = |summary: FileSummary| FileReading {
            read: summary
                .marks
                .iter()
                .map(|mark| read.contains(&mark.key))
                .collect(),
            summary,
        };
        Self {
            files: summaries.into_iter().map(file).collect(),
            withdrawn: Vec::new(),
        }
    }

    pub fn is_read(&self, at: MarkRef) -> bool {
        self.files[at.file].read[at.mark]
    }

    pub fn tally(&self, files: &[usize]) -> Tally {
        Self::sum(files.iter().map(|&file| &self.files[file]))
    }

    /// A withdrawn hunk counts as an unread one.
    pub fn total(&self) -> Tally {
        let mut total = Self::sum(self.files.iter());
        total.hunks += self.withdrawn.len();
        total.unread += self.withdrawn.len();
        total
    }

    fn sum<'a>(files: impl Iterator<Item = &'a FileReading>) -> Tally {
        files.fold(Tally::default(), |sum, file| Tally {
            files: sum.files + 1,
            added: sum.added + u64::from(file.summary.added),
            removed: sum.removed + u64::from(file.summary.removed),
            hunks: sum.hunks + file.read.len(),
            unread: sum.unread + file.read.iter().filter(|&&read| !read).count(),
        })
    }

    /// Every mark of `files`, each as its file and its key.
    pub fn keys(&self, files: &[usize]) -> Vec<(usize, Digest)> {
        let of_file = |&file: &usize| {
            self.files[file]
                .summary
                .marks
                .iter()
                .map(move |mark| (file, mark.key))
        };
        files.iter().flat_map(of_file).collect()
    }

    /// What an approval of `file` is tied to.
    pub(crate) fn file_digest(&self, change: &Change, file: usize) -> Digest {
        self.files[file].summary.digest(&change.entries()[file])
    }

    /// What a sign-off of `region`, or of the whole change, is tied to. The order of the files in
    /// the walkthrough does not affect it.
    pub fn digest(&self, change: &Change, region: Option<&Region>) -> Digest {
        let mut files = region.map_or_else(
            || (0..change.len()).collect(),
            |region| region.files.clone(),
        );
        files.sort_unstable();
        Digest::of_parts(files.into_iter().map(|file| self.file_digest(change, file)))
    }

    /// Each person's sign-off of `region`, or of the whole change: current ones first, then the
    /// latest first.
    pub fn sign_offs(&self, outline: &Outline, region: Option<&Region>) -> Vec<SignOff> {
        let Some(given) = outline
            .task
            .sign_offs
            .get(&region.map(|region| region.id.clone()))
        else {
            return Vec::new();
        };
        let digest = self.digest(&outline.change, region);
        let mut sign_offs: Vec<SignOff> = (given.iter().rev())
            .map(|consent| SignOff {
                by: consent.by.clone(),
                at: consent.at,
                current: consent.digest == digest,
            })
            .collect();
        sign_offs.sort_by_key(|sign_off| !sign_off.current);
        sign_offs
    }

    /// Whether `region`, or the whole change, has a sign-off that is current.
    pub fn is_signed(&self, outline: &Outline, region: Option<&Region>) -> bool {
        let given = self.sign_offs(outline, region);
        given.iter().any(|given| given.current)
    }

    /// A hunk with any of `folds` is left out: it could not show its edit for the other places.
    pub(crate) fn repeats(
        &self,
        files: impl Iterator<Item = usize>,
        folds: Option<&Folds>,
    ) -> Vec<Vec<MarkRef>> {
        let files = Vec::from_iter(files);
        // Few edits are repeated, and sorting numbers finds them much faster than sorting hunks.
        let marks = files
            .iter()
            .flat_map(|&file| self.files[file].summary.marks.iter());
        let mut starts = Vec::from_iter(marks.filter_map(|mark| Some(mark.edit()?.start())));
        starts.sort_unstable();
        let often = starts.chunk_by(u64::eq).filter(|same| same.len() >= 3);
        let often = Vec::from_iter(often.map(|same| same[0]));

        let mut hunks: Vec<(Digest, usize, MarkRef)> = Vec::new();
        for file in files {
            let folded = folds.and_then(|folds| folds.files.get(&file));
            for (mark, hunk) in self.files[file].summary.marks.iter().enumerate() {
                if let Some(edit) = hunk.edit()
                    && often.binary_search(&edit.start()).is_ok()
                    && folded.is_none_or(|it| !it.is_data() && it.in_hunk(hunk).next().is_none())
                {
                    hunks.push((edit, hunks.len(), MarkRef { file, mark }));
                }
            }
        }
        hunks.sort_unstable_by_key(|&(edit, order, _)| (edit, order));
        let edits = hunks.chunk_by(|one, next| one.0 == next.0);
        let mut edits = Vec::from_iter(edits.filter(|places| places.len() >= 3));
        edits.sort_unstable_by_key(|places| places[0].1);
        let places = |places: &[(_, _, MarkRef)]| places.iter().map(|it| it.2).collect();
        edits.into_iter().map(places).collect()
    }
}
