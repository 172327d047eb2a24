//! Finding the folds of a change, once for each version of it.

mod files;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::accept::Protection;
use crate::base::{BranchName, Result, to_json};
use crate::diff::moves::{self, AllHashes, Block, Candidate, Hashes, Parsed};
use crate::diff::{Change, Digest, Entry, FileDiff, FoldedFile, Folds, Side};
use crate::ports::{Git, ScanMode, Syntax, Worktrees};
use crate::services::{Branches, Configs, Objects, Settings};
use crate::task::CommitRange;
use crate::view::Outline;

const CACHED_AS: &str = "folds";

/// Finds what is folded. That can take as long as parsing the change, so no first paint asks.
pub(crate) struct Folding {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) syntax: Arc<dyn Syntax>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
}

impl Folding {
    pub(crate) fn settings(&self, target: &BranchName) -> Result<Settings> {
        (self.configs).settings_with(&self.worktrees.list()?, Some(target), ScanMode::Quick)
    }

    /// The folds of `change`, which is that of `range` for a task on `target`.
    pub(crate) fn folds(
        &self,
        (target, settings): (&BranchName, &Settings),
        range: &CommitRange,
        change: &Change,
    ) -> Result<Folds> {
        let protected = Self::protected(settings, change);
        let generated = self.generated(target, range, change)?;
        let (key, inputs) = (key(change), Digest::of(&to_json(&(&protected, &generated))));
        let find = || {
            let files = self.find(change, &protected, &generated)?;
            Ok(Folds { inputs, files })
        };
        let mut folds = self.objects.cached(CACHED_AS, key, find)?;
        if folds.inputs != inputs {
            folds = find()?;
            self.objects.replace_cached(CACHED_AS, key, &folds);
        }
        Ok(folds)
    }

    /// The folds that were last found for the change of `outline`, without any wait.
    pub(crate) fn known(&self, outline: &Outline) -> Option<Folds> {
        let digest = || Ok(key(&outline.change));
        // Hashing a large change would be a tenth of a warm command's time.
        let key = match outline.range.as_ref().filter(|_| outline.partial.is_none()) {
            Some(range) => self.objects.cached("change digest", range, digest),
            None => digest(),
        };
        self.objects.known(CACHED_AS, key.ok()?)
    }

    /// The files in which nothing is folded, in order. With an invalid config that is all of them.
    pub(crate) fn protected(settings: &Settings, change: &Change) -> Vec<usize> {
        let is_protected = |&file: &usize| {
            settings.problems.is_some()
                || Protection::of(&change.entries()[file], &settings.config) != Protection::None
        };
        (0..change.len()).filter(is_protected).collect()
    }

    fn find(
        &self,
        change: &Change,
        protected: &[usize],
        generated: &[usize],
    ) -> Result<BTreeMap<usize, FoldedFile>> {
        let entries: Vec<&Entry> = change.entries().iter().collect();
        let all = Mutex::new(AllHashes::default());
        let mut files = self.objects.map_files(&entries, |file, old, new| {
            let diff = FileDiff::new(entries[file], old, new);
            let is_protected = protected.binary_search(&file).is_ok();
            let is_generated = !is_protected && generated.binary_search(&file).is_ok();
            let folded = FoldedFile::new(&diff, self.of_file(&diff, is_generated));
            let (hashes, folded) = match is_protected {
                true => (Hashes::default(), folded.unfolded()),
                false => (Hashes::of(&diff, &folded), folded),
            };
            all.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(file, hashes);
            folded
        })?;
        let hashes = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        let blocks = self.blocks(change, &moves::candidates(hashes))?;
        moves::fold(change, &blocks, &mut files);
        let files = files.into_iter().enumerate();
        Ok(files.filter(|(_, file)| !file.is_empty()).collect())
    }

    /// Both ends of each of `candidates` that may be a move.
    fn blocks(&self, change: &Change, candidates: &[Candidate]) -> Result<Vec<[Block; 2]>> {
        let mut wanted: BTreeMap<usize, Vec<(usize, Side)>> = BTreeMap::new();
        for (at, Candidate([(from, _), (to, _)])) in candidates.iter().enumerate() {
            wanted.entry(*from).or_default().push((at, Side::Old));
            wanted.entry(*to).or_default().push((at, Side::New));
        }
        let wanted = wanted.into_iter();
        let (entries, wanted): (Vec<&Entry>, Vec<_>) =
            (wanted.map(|(file, ends)| (&change.entries()[file], ends))).unzip();
        let read = self.objects.map_files(&entries, |at, old, new| {
            let diff = FileDiff::new(entries[at], old, new);
            Block::read(&diff, candidates, &wanted[at], |side| {
                self.parse(&diff, side)
            })
        })?;
        let mut ends = Vec::from_iter(candidates.iter().map(|_| [None, None]));
        for (at, side, block) in read.into_iter().flatten() {
            ends[at][side as usize] = Some(block);
        }
        let whole = |[old, new]: [Option<Block>; 2]| Some([old?, new?]);
        Ok(ends.into_iter().filter_map(whole).collect())
    }

    fn parse(&self, diff: &FileDiff<'_>, side: Side) -> Parsed {
        let (entry, text) = (diff.entry(), diff.text(side));
        let old_path = entry.old_path.as_ref().filter(|_| side == Side::Old);
        let path = old_path.unwrap_or(&entry.path);
        match self.syntax.defines(path) {
            true => Parsed {
                spans: self.syntax.spans(path, text),
                definitions: self.syntax.definitions(path, text),
            },
            false => Parsed::default(),
        }
    }
}

/// A sync that changes none of the task's files leaves this the same.
fn key(change: &Change) -> Digest {
    Digest::of(&postcard::to_allocvec(change).expect("a change knows its length"))
}
