//! What a person can mark read in a file, and the key of each.
//!
//! Keys are stored permanently: changing how one is computed makes everything unread.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::file::Hunk;
use super::patch::write_line;
use super::position::Positions;
use super::{Digest, Entry, FileDiff, FileStatus, FileSummary, Lines, Marks, Mode, RowKind, Side};
use crate::base::RepoPath;

/// One thing that a person can mark read: a hunk, or a change that hunks cannot show.
// Packed, so that [`Marks`](super::Marks) can read it at any place in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Mark {
    /// The key includes no line number or commit, so it survives changes elsewhere.
    pub key: Digest,
    /// Zeros unless it is a hunk.
    edit: Digest,
    pub old: Lines,
    pub new: Lines,
    pub added: u32,
    pub removed: u32,
}

impl Mark {
    /// False for the mark of a rename, a change of mode or encoding, or content without hunks.
    pub fn is_hunk(&self) -> bool {
        self.edit != Digest::zeroed()
    }

    /// A digest of the hunk's lines from its first change to its last. Equal for the same edit made
    /// in two places.
    pub fn edit(&self) -> Option<Digest> {
        self.is_hunk().then_some(self.edit)
    }

    pub fn lines(&self, side: Side) -> Lines {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// How many rows its hunk has.
    pub fn row_count(&self) -> usize {
        (self.old.count + self.added) as usize
    }
}

impl FileSummary {
    /// Changes when the paths, the modes or the marks do, and only then.
    pub fn digest(&self, entry: &Entry) -> Digest {
        let names = [entry.path.as_bytes(), first_name(entry).as_bytes()];
        let keys = self.marks.iter().map(|mark| mark.key.as_ref());
        Digest::of_parts(names.into_iter().chain(modes(entry)).chain(keys))
    }
}

impl FileDiff<'_> {
    pub fn summary(&self) -> FileSummary {
        let file = self.file_key().map(|key| Mark {
            key,
            ..Mark::zeroed()
        });
        let (positions, mut text) = (Positions::new(self), Vec::with_capacity(1024));
        let hunks = self.hunks.iter().enumerate().map(|(at, hunk)| {
            let edits = &self.edits[hunk.edits.clone()];
            let edited = self.write_hunk(hunk, &mut text);
            let whole = Digest::of(&text);
            Mark {
                key: match self.keys.get() {
                    Some(keys) => keys[at],
                    None => self.hunk_key(whole, positions.of(hunk)),
                },
                edit: match edited.len() == text.len() {
                    true => whole,
                    false => Digest::of(&text[edited]),
                },
                old: Lines::of(&hunk.old),
                new: Lines::of(&hunk.new),
                added: edits.iter().map(|edit| edit.new.len() as u32).sum(),
                removed: edits.iter().map(|edit| edit.old.len() as u32).sum(),
            }
        });
        let marks: Marks = file.into_iter().chain(hunks).collect();
        FileSummary {
            kind: self.kind.clone(),
            added: marks.iter().map(|mark| mark.added).sum(),
            removed: marks.iter().map(|mark| mark.removed).sum(),
            marks,
            may_have_secret: true,
            may_have_had_secret: true,
        }
    }

    pub(super) fn hunk_keys(&self) -> &[Digest] {
        self.keys.get_or_init(|| {
            let (positions, mut text) = (Positions::new(self), Vec::new());
            let keys = self.hunks.iter().map(|hunk| {
                self.write_hunk(hunk, &mut text);
                self.hunk_key(Digest::of(&text), positions.of(hunk))
            });
            keys.collect()
        })
    }

    fn hunk_key(&self, text: Digest, position: Option<Digest>) -> Digest {
        // Emptying a file and deleting it have the same lines, and are not the same change.
        let kind: &[u8] = match self.entry.status() {
            FileStatus::Added => b"added",
            FileStatus::Deleted => b"deleted",
            FileStatus::Modified | FileStatus::Renamed => b"hunk",
        };
        let name = first_name(self.entry).as_bytes();
        // The four zeros are part of every stored key of a hunk whose lines occur only once.
        let position = position.as_ref().map_or(&[0; 4][..], Digest::as_ref);
        Digest::of_parts([kind, name, text.as_ref(), position])
    }

    /// The key of the mark that is not a hunk, if the file has one.
    pub(super) fn file_key(&self) -> Option<Digest> {
        let entry = self.entry;
        let sides = [Side::Old, Side::New];
        let [old_mode, new_mode] = sides.map(|side| entry.blob(side).map(|blob| blob.mode));
        let [old_id, new_id] = sides.map(|side| entry.blob(side).map_or("", |b| b.id.as_str()));
        let [old_encoding, new_encoding] =
            sides.map(|side| self.version(side).encoding.map_or("", |e| e.label()));
        let remoded = new_mode.is_some_and(|new| new != old_mode.unwrap_or(Mode::File));
        let recoded = old_mode.and(new_mode).is_some() && old_encoding != new_encoding;
        if !(entry.old_path.is_some() || remoded || recoded || self.hunks.is_empty()) {
            return None;
        }
        let mut parts = vec![b"file", entry.path.as_bytes(), first_name(entry).as_bytes()];
        if remoded {
            parts.extend(modes(entry));
        }
        if recoded {
            parts.extend([old_encoding, new_encoding].map(str::as_bytes));
        }
        // Equal blobs are left out, since a rebase changes both alike.
        if self.hunks.is_empty() && old_id != new_id {
            parts.extend([old_id, new_id].map(str::as_bytes));
        }
        Some(Digest::of_parts(parts))
    }

    /// Replaces `text` with the lines of `hunk` as a patch has them, and returns the bytes from its
    /// first changed line to its last.
    fn write_hunk(&self, hunk: &Hunk, text: &mut Vec<u8>) -> Range<usize> {
        text.clear();
        let (mut first, mut end) = (None, 0);
        self.places(hunk).for_each(|place| {
            let start = text.len();
            write_line(text, place.kind, self.line(place));
            if place.kind != RowKind::Context {
                (first, end) = (first.or(Some(start)), text.len());
            }
        });
        first.unwrap_or(0)..end
    }
}

/// The path before any rename. Hunks are keyed by it, so a later rename leaves them read.
pub(super) fn first_name(entry: &Entry) -> &RepoPath {
    entry.old_path.as_ref().unwrap_or(&entry.path)
}

fn modes(entry: &Entry) -> [&[u8]; 2] {
    [&entry.old, &entry.new].map(|blob| blob.as_ref().map_or("", |b| b.mode.octal()).as_bytes())
}
