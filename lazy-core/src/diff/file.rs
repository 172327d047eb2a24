//! The diff of one file: its kind, and its edits gathered into hunks.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::binary::is_source;
use super::edits::{self, Edit};
use super::version::{Version, truncated};
use super::{Blob, Content, Digest, Encoding, Entry, Mode, ObjectId, Side};

/// The unchanged lines shown on each side of an edit.
pub(super) const CONTEXT: usize = 3;

/// Where git cuts a hunk's heading.
const HEADING_BYTES: usize = 80;

/// How a changed file can be shown. Only text has hunks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// Each side's encoding, if it was decoded. A link's text is its target.
    Text {
        old: Option<Encoding>,
        new: Option<Encoding>,
    },
    /// The size of each side that exists.
    Binary { old: Option<u64>, new: Option<u64> },
    /// The size of each side that exists.
    TooLarge { old: Option<u64>, new: Option<u64> },
    /// The commit of each side that exists. Boxed, since few files of a long list need the room.
    Submodule {
        old: Option<Box<ObjectId>>,
        new: Option<Box<ObjectId>>,
    },
}

impl FileKind {
    fn of(entry: &Entry, old: &Version<'_>, new: &Version<'_>, too_large: bool) -> Self {
        let mut blobs = entry.old.iter().chain(&entry.new);
        let id = |side| entry.blob(side).map(|blob| blob.id.clone().into());
        if too_large {
            Self::TooLarge {
                old: old.size,
                new: new.size,
            }
        } else if old.opaque || new.opaque {
            Self::Binary {
                old: old.size,
                new: new.size,
            }
        } else if blobs.all(|blob| blob.mode == Mode::Submodule) {
            Self::Submodule {
                old: id(Side::Old),
                new: id(Side::New),
            }
        } else {
            Self::Text {
                old: old.encoding,
                new: new.encoding,
            }
        }
    }
}

/// The lines that a hunk covers on one side, context included, as in its `@@` header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Lines {
    /// The first line, counted from 1; 0 if the side is empty.
    pub start: u32,
    pub count: u32,
}

impl Lines {
    pub(super) fn of(indexes: &Range<usize>) -> Self {
        Self {
            start: indexes.start as u32 + u32::from(!indexes.is_empty()),
            count: indexes.len() as u32,
        }
    }
}

/// Whether a line was added, removed or unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowKind {
    Context,
    Removed,
    Added,
}

impl RowKind {
    /// The character that starts the line in a patch.
    pub fn sign(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

/// A line of a hunk. On a side that lacks it, its index is that of the next line there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub kind: RowKind,
    pub old: usize,
    pub new: usize,
    /// The edit that contains this line, or that has it as context.
    pub edit: usize,
}

#[derive(Debug)]
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub edits: Range<usize>,
    /// The old line that seems to open the enclosing function.
    heading: Option<usize>,
}

/// The diff of one file. Creating one does no hashing or rendering.
#[derive(Debug)]
pub struct FileDiff<'a> {
    pub(super) entry: &'a Entry,
    pub(super) kind: FileKind,
    pub(super) old: Version<'a>,
    pub(super) new: Version<'a>,
    pub(super) edits: Vec<Edit>,
    pub(super) hunks: Vec<Hunk>,
    pub(super) keys: OnceLock<Vec<Digest>>,
    /// Whether either side has something that a row must escape.
    pub(super) has_escapes: OnceLock<bool>,
    /// If the text is what a `textconv` printed: its driver, and the diff of the stored bytes.
    pub(super) converted: Option<(&'a str, &'a FileDiff<'a>)>,
}

impl<'a> FileDiff<'a> {
    pub fn new(entry: &'a Entry, old: Content<'a>, new: Content<'a>) -> Self {
        let too_large = [old, new]
            .iter()
            .any(|side| matches!(side, Content::TooLarge(_)));
        let mut old = Version::new(entry.old.as_ref(), old);
        let mut new = Version::new(entry.new.as_ref(), new);
        // Binary padding must not hide a source file, or an edit to a file that is text on one
        // side.
        let has_lines = |side: &Version<'_>| side.stored.is_some() && side.line_count() > 0;
        if (old.opaque || new.opaque)
            && !too_large
            && (has_lines(&old) || has_lines(&new) || entry.names().any(is_source))
        {
            (old, new) = (old.into_text(), new.into_text());
        }
        let kind = FileKind::of(entry, &old, &new, too_large);
        let edits = if !matches!(kind, FileKind::Text { .. }) {
            Vec::new()
        } else if changes_type(entry) && old.line_count() + new.line_count() > 0 {
            vec![Edit::whole(old.line_count(), new.line_count())]
        } else {
            edits::between(&old.lines(), &new.lines())
        };
        let hunks = gather(&edits, &old);
        Self {
            entry,
            kind,
            old,
            new,
            edits,
            hunks,
            keys: OnceLock::new(),
            has_escapes: OnceLock::new(),
            converted: None,
        }
    }

    /// The diff of this binary file after the `textconv` of `driver`, if the result is text.
    pub fn converted(
        &'a self,
        driver: &'a str,
        old: Content<'a>,
        new: Content<'a>,
    ) -> Option<Self> {
        let mut diff = Self::new(self.entry, old, new);
        let FileKind::Text { old, new } = &mut diff.kind else {
            return None;
        };
        (*old, *new) = (Some(Encoding::Textconv), Some(Encoding::Textconv));
        // Marks are keyed on the stored bytes: a converter may leave part of them out, or print the
        // time.
        let stored_key = self.file_key()?;
        let key = |n: u64| Digest::of_parts([stored_key.as_ref(), &n.to_le_bytes()]);
        diff.keys = Vec::from_iter((0..diff.hunks.len() as u64).map(key)).into();
        diff.converted = Some((driver, self));
        Some(diff)
    }

    /// The diff of a file whose bytes, of any size, are not to be split into lines.
    pub(crate) fn binary(entry: &'a Entry, old: Option<&'a [u8]>, new: Option<&'a [u8]>) -> Self {
        let size = |bytes: &[u8]| Content::TooLarge(bytes.len() as u64);
        let [old_size, new_size] = [old, new].map(|side| side.map_or(Content::Absent, size));
        let mut diff = Self::new(entry, old_size, new_size);
        (diff.old.stored, diff.new.stored) = (old, new);
        diff
    }

    pub fn entry(&self) -> &'a Entry {
        self.entry
    }

    pub fn kind(&self) -> &FileKind {
        &self.kind
    }

    pub fn hunk_count(&self) -> usize {
        self.hunks.len()
    }

    /// The decoded bytes, which the offsets of a [`Span`](super::Span) refer to. Empty for a side
    /// that is absent, binary or too large.
    pub fn text(&self, side: Side) -> &[u8] {
        &self.version(side).text
    }

    pub fn line_count(&self, side: Side) -> u32 {
        self.version(side).line_count() as u32
    }

    /// Whether one of `lines` changed, or the other side has more lines between two of them.
    pub fn changes_within(&self, side: Side, lines: &RangeInclusive<u32>) -> bool {
        let lines = self.version(side).indexes(lines);
        let before = self
            .edits
            .partition_point(|e| e.seen_from(side).0.end <= lines.start);
        let next = self.edits.get(before);
        next.is_some_and(|edit| edit.seen_from(side).0.start < lines.end)
    }

    pub(super) fn version(&self, side: Side) -> &Version<'a> {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// The lines of `hunk`, in the order of a patch.
    pub(super) fn places(&self, hunk: &Hunk) -> impl Iterator<Item = Place> {
        hunk.edits.clone().flat_map(move |edit| {
            let Edit { old, new } = &self.edits[edit];
            let place = move |kind, old, new| Place {
                kind,
                old,
                new,
                edit,
            };
            let before = if edit == hunk.edits.start {
                old.start - hunk.old.start
            } else {
                0
            };
            let next = self.edits[edit + 1..hunk.edits.end].first();
            let after = next.map_or(hunk.old.end, |next| next.old.start) - old.end;
            let context = move |old, new, count| {
                (0..count).map(move |n| place(RowKind::Context, old + n, new + n))
            };
            context(old.start - before, new.start - before, before)
                .chain(
                    old.clone()
                        .map(move |old| place(RowKind::Removed, old, new.start)),
                )
                .chain(
                    new.clone()
                        .map(move |new| place(RowKind::Added, old.end, new)),
                )
                .chain(context(old.end, new.end, after))
        })
    }

    pub(super) fn line(&self, place: Place) -> &[u8] {
        match place.kind {
            RowKind::Removed => self.old.line(place.old),
            RowKind::Context | RowKind::Added => self.new.line(place.new),
        }
    }

    pub(super) fn heading_bytes(&self, hunk: &Hunk) -> Option<&[u8]> {
        Some(truncated(self.old.line(hunk.heading?), HEADING_BYTES).trim_ascii_end())
    }
}

/// Whether the entry changed between a file, a link and a submodule. Its sides then share no line.
pub(super) fn changes_type(entry: &Entry) -> bool {
    let is_file = |blob: &Blob| matches!(blob.mode, Mode::File | Mode::Executable);
    let sides = entry.old.as_ref().zip(entry.new.as_ref());
    sides.is_some_and(|(old, new)| old.mode != new.mode && !(is_file(old) && is_file(new)))
}

/// Edits whose context would touch share a hunk.
pub(super) fn gather(edits: &[Edit], old: &Version<'_>) -> Vec<Hunk> {
    let opens_function =
        |&line: &usize| matches!(old.line(line)[0], b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$');
    let mut hunks: Vec<Hunk> = Vec::new();
    for near in edits.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let (first, last) = (&near[0], &near[near.len() - 1]);
        let before = CONTEXT.min(first.old.start);
        let after = CONTEXT.min(old.line_count() - last.old.end);
        let (searched, heading, edit) = hunks
            .last()
            .map_or((0, None, 0), |h| (h.old.start, h.heading, h.edits.end));
        hunks.push(Hunk {
            old: first.old.start - before..last.old.end + after,
            new: first.new.start - before..last.new.end + after,
            edits: edit..edit + near.len(),
            heading: (searched..first.old.start - before)
                .rfind(opens_function)
                .or(heading),
        });
    }
    hunks
}
