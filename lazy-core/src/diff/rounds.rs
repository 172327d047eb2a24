//! Comparing the diffs of one file at different commits of a task.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::edits::{self, Edit, counterpart};
use super::file::{Hunk, changes_type, gather};
use super::marks::first_name;
use super::since_read::{Rebase, touch};
use super::version::Version;
use super::{Digest, Entry, FileDiff, FileKind, ShortDiff, Side};
use crate::base::RepoPath;

/// What an earlier version of a file's diff had, and the current one lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undone {
    /// The key of its mark in the earlier version.
    pub key: Digest,
    /// The index of that version.
    pub version: usize,
    /// Its [`Mark::edit`](super::Mark::edit).
    pub edit: Option<Digest>,
    /// The lines that it replaced, from 0, in today's file before the change. `None` for a mark
    /// that is not a hunk.
    pub lines: Option<Range<usize>>,
    pub diff: ShortDiff,
}

/// How a file got from its base to a commit, in two diffs.
pub struct TwoSteps<'a> {
    /// From the base to an earlier commit.
    pub earlier: &'a FileDiff<'a>,
    /// From there on.
    pub later: &'a FileDiff<'a>,
    /// `later` as it was shown, which may be without its changes to whitespace.
    pub shown: &'a FileDiff<'a>,
}

impl Entry {
    /// The path before any rename.
    pub(crate) fn first_name(&self) -> &RepoPath {
        first_name(self)
    }

    /// Whether both sides are the same, so that it is in no change.
    pub(crate) fn is_unchanged(&self) -> bool {
        self.old == self.new && self.old_path.is_none()
    }
}

impl FileDiff<'_> {
    /// Compares lines without their whitespace, as `git diff -w` does.
    pub fn ignoring_whitespace(self) -> Self {
        if self.edits.is_empty() || changes_type(self.entry) {
            return self;
        }
        let bare = |line: &[u8]| -> Vec<u8> {
            let bytes = line.iter().copied();
            bytes.filter(|byte| !byte.is_ascii_whitespace()).collect()
        };
        let sides =
            [&self.old, &self.new].map(|it| Vec::from_iter(it.lines().into_iter().map(bare)));
        let [old, new] = (sides.each_ref()).map(|it| Vec::from_iter(it.iter().map(Vec::as_slice)));
        let edits = edits::between(&old, &new);
        Self {
            hunks: gather(&edits, &self.old),
            edits,
            keys: OnceLock::new(),
            ..self
        }
    }

    /// The keys of its marks. A file that did not change has none.
    pub(crate) fn mark_keys(&self) -> Vec<Digest> {
        let file = self.file_key().filter(|_| !self.entry.is_unchanged());
        (file.into_iter().chain(self.hunk_keys().iter().copied())).collect()
    }

    /// A file that is on neither side counts as empty text.
    fn is_text(&self) -> bool {
        let is_absent = self.entry.old.is_none() && self.entry.new.is_none();
        is_absent || matches!(self.kind, FileKind::Text { .. })
    }

    /// The keys of the marks whose every change was read in one of `steps`.
    pub(crate) fn read_in(&self, steps: &TwoSteps<'_>, read: &HashSet<Digest>) -> Vec<Digest> {
        let TwoSteps {
            earlier,
            later,
            shown,
        } = *steps;
        let is_all_read =
            |diff: &FileDiff<'_>| diff.mark_keys().iter().all(|key| read.contains(key));
        if shown.edits == later.edits && is_all_read(earlier) && is_all_read(shown) {
            return self.mark_keys();
        }
        if !(self.is_text() && earlier.is_text() && later.is_text()) {
            return Vec::new();
        }
        let (first, second) = (earlier.read_lines(read), shown.read_lines(read));
        let is_added_read = |line: usize| match counterpart(&later.edits, Side::New, line) {
            Ok(between) => first.new[between],
            Err(_) => second.new[line],
        };
        let is_removed_read = |line: usize| match counterpart(&earlier.edits, Side::Old, line) {
            Ok(between) => second.old[between],
            Err(_) => first.old[line],
        };
        // A later edit may remove a line that was added earlier. That line is in no row of the hunk.
        let is_edit_read = |edit: &Edit| {
            edit.old.clone().all(|line| second.old[line])
                && edit.new.clone().all(|line| second.new[line])
        };
        let is_read = |hunk: &Hunk| {
            let mut own = self.edits[hunk.edits.clone()].iter();
            own.all(|it| it.old.clone().all(is_removed_read) && it.new.clone().all(is_added_read))
                && later.edits_near(&hunk.new).all(is_edit_read)
        };
        let hunks = self.hunks.iter().zip(self.hunk_keys());
        (hunks.filter_map(|(hunk, key)| is_read(hunk).then_some(*key))).collect()
    }

    /// The keys of the marks that have something in common with the marks `keys` of `shown`, whose
    /// new side is this diff's.
    pub(crate) fn keys_near(&self, shown: &FileDiff<'_>, keys: &HashSet<Digest>) -> Vec<Digest> {
        let hunks = shown.hunks.iter().zip(shown.hunk_keys());
        let named: HashSet<usize> = (hunks.filter(|(_, key)| keys.contains(key)))
            .flat_map(|(hunk, _)| hunk.edits.clone())
            .map(|edit| shown.edits[edit].new.start)
            .collect();
        let is_near = |hunk: &Hunk| {
            let mut near = shown.edits_near(&hunk.new);
            near.any(|edit| named.contains(&edit.new.start))
        };
        let hunks = self.hunks.iter().zip(self.hunk_keys());
        let near = hunks.filter_map(|(hunk, key)| is_near(hunk).then_some(*key));
        let is_named = shown.file_key().is_some_and(|key| keys.contains(&key));
        near.chain(self.file_key().filter(|_| is_named)).collect()
    }

    /// The edits that touch these lines of the new side.
    fn edits_near<'s>(&'s self, lines: &Range<usize>) -> impl Iterator<Item = &'s Edit> + use<'s> {
        let (first, end) = (
            self.edits.partition_point(|it| it.new.end < lines.start),
            lines.end,
        );
        (self.edits[first..].iter()).take_while(move |it| it.new.start <= end)
    }

    fn read_lines(&self, read: &HashSet<Digest>) -> ReadLines {
        let mut lines = ReadLines {
            old: vec![false; self.old.line_count()],
            new: vec![false; self.new.line_count()],
        };
        let hunks = self.hunks.iter().zip(self.hunk_keys());
        for (hunk, _) in hunks.filter(|(_, key)| read.contains(key)) {
            for edit in &self.edits[hunk.edits.clone()] {
                lines.old[edit.old.clone()].fill(true);
                lines.new[edit.new.clone()].fill(true);
            }
        }
        lines
    }

    /// What `versions` of this diff, newest first, had and this one lacks. An edit is not listed if
    /// a newer hunk has taken its place, or if the base now has it.
    pub(crate) fn undone(&self, versions: &[FileDiff<'_>]) -> Vec<Undone> {
        // The index of the oldest version that has each key.
        let mut ages = HashMap::new();
        for (age, version) in versions.iter().enumerate() {
            ages.extend(version.mark_keys().into_iter().map(|key| (key, age)));
        }
        let mut listed: HashSet<Digest> = self.mark_keys().into_iter().collect();
        let mut undone = Vec::new();
        for (version, earlier) in versions.iter().enumerate() {
            if earlier.entry.is_unchanged()
                || earlier.mark_keys().iter().all(|it| listed.contains(it))
            {
                continue;
            }
            let file = earlier.file_key().filter(|&key| listed.insert(key));
            undone.extend(
                file.filter(|_| self.undoes_file(earlier))
                    .map(|key| Undone {
                        key,
                        version,
                        edit: None,
                        lines: None,
                        diff: ShortDiff::default(),
                    }),
            );
            if !self.is_text() {
                continue;
            }
            let rebase = Rebase::between(earlier, self);
            let later = edits::between(&earlier.new.lines(), &self.new.lines());
            let marks = earlier.summary().marks;
            for (hunk, mark) in earlier
                .hunks
                .iter()
                .zip(marks.iter().filter(|it| it.is_hunk()))
            {
                if !listed.insert(mark.key) {
                    continue;
                }
                let is_undone = |&edit: &usize| {
                    let edit = &earlier.edits[edit];
                    let near = self.hunks_near(&rebase.lines(&edit.old));
                    let is_newer = |key: &Digest| ages.get(key) <= ages.get(&mark.key);
                    let is_gone =
                        near.is_empty() && !later.is_empty() && !rebase.changes(&hunk.old);
                    !self.hunk_keys()[near].iter().any(is_newer)
                        && (is_gone || overlapping(&later, &edit.new).next().is_some())
                };
                let edits = Vec::from_iter(hunk.edits.clone().filter(is_undone));
                if let Some((&first, &last)) = edits.first().zip(edits.last()) {
                    let lines = earlier.edits[first].old.start..earlier.edits[last].old.end;
                    undone.push(Undone {
                        key: mark.key,
                        version,
                        edit: mark.edit(),
                        lines: Some(rebase.lines(&lines)),
                        diff: earlier.short(&edits),
                    });
                }
            }
        }
        undone
    }

    /// Whether a rename, a mode or content without hunks is gone, with nothing to read in its place.
    fn undoes_file(&self, earlier: &FileDiff<'_>) -> bool {
        let (then, now) = (earlier.entry, self.entry);
        let mode = |entry: &Entry| entry.new.as_ref().map(|blob| blob.mode);
        let has_content = earlier.hunks.is_empty() && then.old != then.new;
        (now.is_unchanged() || self.file_key().is_none())
            && (then.old_path.as_ref() == Some(&now.path)
                || mode(then).zip(mode(now)).is_some_and(|(a, b)| a != b)
                || (has_content && now.is_unchanged() && then.new != now.new))
    }

    /// The indexes of the hunks that touch these lines of the old side.
    fn hunks_near(&self, lines: &Range<usize>) -> Range<usize> {
        let first = self.hunks.partition_point(|it| it.old.end < lines.start);
        let near = self.hunks[first..].iter();
        first..first + near.take_while(|it| touch(&it.old, lines)).count()
    }

    /// The edits to `lines` of `written`, which is this diff's old side or an ancestor of it. `None`
    /// if there are none.
    pub(crate) fn edits_to(&self, written: &[u8], lines: RangeInclusive<u32>) -> Option<ShortDiff> {
        let written = Version::of_bytes(written);
        let rebase = Rebase(edits::between(&written.lines(), &self.old.lines()));
        let lines = rebase.lines(&written.indexes(&lines));
        let edits = Vec::from_iter(overlapping(&self.edits, &lines));
        (!edits.is_empty()).then(|| self.short(&edits))
    }
}

/// For each line of each side, whether it is a changed line of a hunk that was read.
struct ReadLines {
    old: Vec<bool>,
    new: Vec<bool>,
}

/// The indexes of the edits that change `lines` of their old side. An empty range is a place between
/// two lines, which an edit changes by adding lines there.
fn overlapping<'a>(edits: &'a [Edit], lines: &'a Range<usize>) -> impl Iterator<Item = usize> + 'a {
    let first = edits.partition_point(|it| it.old.end < lines.start);
    let near = (first..edits.len()).take_while(|&at| edits[at].old.start <= lines.end);
    near.filter(|&at| match lines.is_empty() {
        true => !edits[at].new.is_empty(),
        false => edits[at].old.start < lines.end && lines.start < edits[at].old.end,
    })
}
