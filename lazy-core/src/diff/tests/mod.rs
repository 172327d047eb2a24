//! The diff of one file, tested through what its callers see.

mod content;
mod hidden;
mod marks;
mod properties;
mod rounds;
mod rows;

use super::*;

/// An entry with its content.
struct File {
    entry: Entry,
    old: Vec<u8>,
    new: Vec<u8>,
}

fn edited(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> File {
    let (old, new) = (old.as_ref().to_vec(), new.as_ref().to_vec());
    let blob = |bytes| {
        let id = ObjectId::parse(&Digest::of(bytes).to_string()).unwrap();
        Some(Blob {
            mode: Mode::File,
            id,
        })
    };
    let entry = Entry {
        path: "f".into(),
        old_path: None,
        old: blob(&old),
        new: blob(&new),
    };
    File { entry, old, new }
}

fn added(new: impl AsRef<[u8]>) -> File {
    edited("", new).with(|entry| entry.old = None)
}

impl File {
    fn with(mut self, change: impl FnOnce(&mut Entry)) -> Self {
        change(&mut self.entry);
        self
    }

    fn renamed(self) -> Self {
        self.with(|entry| entry.old_path = Some(std::mem::replace(&mut entry.path, "g".into())))
    }

    fn mode(self, mode: Mode) -> Self {
        self.with(|entry| entry.new.as_mut().unwrap().mode = mode)
    }

    fn diff(&self) -> FileDiff<'_> {
        let content = |side, bytes| match self.entry.blob(side) {
            Some(blob) if blob.mode != Mode::Submodule => Content::Bytes(bytes),
            _ => Content::Absent,
        };
        FileDiff::new(
            &self.entry,
            content(Side::Old, &self.old),
            content(Side::New, &self.new),
        )
    }

    fn keys(&self) -> Vec<Digest> {
        self.diff()
            .summary()
            .marks
            .iter()
            .map(|mark| mark.key)
            .collect()
    }

    /// The patch, with `OLD`, `NEW` and `0` for the ids.
    fn patch(&self) -> String {
        let mut patch = Vec::new();
        self.diff().write_whole_patch(&mut patch, PatchFor::Git);
        String::from_utf8_lossy(&patch)
            .replace(&Digest::of(&self.old).to_string(), "OLD")
            .replace(&Digest::of(&self.new).to_string(), "NEW")
            .replace(&"0".repeat(40), "0")
    }

    fn rows(&self) -> Vec<String> {
        let hunks = self.diff().hunks(&Colours::default());
        hunks
            .iter()
            .flat_map(|hunk| &hunk.rows)
            .map(drawn)
            .collect()
    }
}

/// A row with its changed words in brackets and its ending in parentheses.
fn drawn(row: &Row) -> String {
    let pieces = row.pieces.iter().map(|piece| match piece.changed {
        true => format!("[{}]", piece.text),
        false => piece.text.clone(),
    });
    let ending = row
        .ending
        .map_or(String::new(), |ending| format!(" ({ending:?})"));
    format!(
        "{}{}{ending}",
        row.kind.sign(),
        pieces.collect::<String>().replace("][", "")
    )
}

/// `line 1` to `line COUNT`, with some replaced.
fn numbered(count: usize, replaced: &[(usize, &str)]) -> String {
    let line = |n| match replaced.iter().find(|(at, _)| *at == n) {
        Some((_, text)) => text.to_string(),
        None => format!("line {n}\n"),
    };
    (1..=count).map(line).collect()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff]
        .into_iter()
        .chain(text.encode_utf16())
        .flat_map(unit)
        .collect()
}

/// A hunk, ready to draw.
#[derive(Clone, Debug, PartialEq, Eq)]
struct HunkRows {
    key: Digest,
    old: Lines,
    new: Lines,
    /// The line that opens the enclosing function, by git's default rule.
    heading: Option<String>,
    rows: Vec<Row>,
}

impl FileDiff<'_> {
    /// Every hunk with all its rows.
    fn hunks(&self, colours: &Colours<'_>) -> Vec<HunkRows> {
        let hunks = self.hunks.iter().zip(self.hunk_keys()).enumerate();
        let hunks = hunks.map(|(index, (hunk, &key))| HunkRows {
            key,
            old: Lines::of(&hunk.old),
            new: Lines::of(&hunk.new),
            heading: self.heading(index),
            rows: self.hunk_rows(index, 0..usize::MAX, colours),
        });
        hunks.collect()
    }

    /// The removed lines of the old side or the added ones of the new, from 1 and in order.
    pub(crate) fn changed_lines(&self, side: Side) -> Vec<u32> {
        let indexes = self
            .edits
            .iter()
            .flat_map(|edit| edit.seen_from(side).0.clone());
        indexes.map(|index| index as u32 + 1).collect()
    }
}
