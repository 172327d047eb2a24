//! The list of files that differ between two trees.

use std::fmt;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::RepoPath;

/// A side that is larger than this is listed with its size, and never read.
pub const MAX_DIFF_BYTES: u64 = 8 << 20;

/// The full id of a git object, in hexadecimal: SHA-1 or SHA-256.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) Bytes);

impl ObjectId {
    /// `None` unless `hex` is a full id, so an id can never be mistaken for an option or a ref.
    pub fn parse(hex: &str) -> Option<Self> {
        let digits = hex.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
        (digits && matches!(hex.len(), 40 | 64)).then(|| Self(hex.to_owned().into()))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("an id is made from text")
    }

    /// The first twelve digits.
    pub fn short(&self) -> &str {
        let hex = self.as_str();
        hex.get(..12).unwrap_or(hex)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(String::deserialize(deserializer)?.into()))
    }
}

/// What kind of entry a tree holds at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}

impl Mode {
    /// The mode as git prints it.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }
}

/// One version of a file. A submodule's id is a commit of another repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blob {
    pub mode: Mode,
    pub id: ObjectId,
}

/// What was read of one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    /// There is no file on this side, or it is a submodule.
    Absent,
    Bytes(&'a [u8]),
    /// The file has this many bytes, which is more than [`MAX_DIFF_BYTES`].
    TooLarge(u64),
}

/// The file before the change, or after it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Before the change.
    Old,
    /// After the change.
    #[default]
    New,
}

/// How a file changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Deleted,
    Modified,
    Renamed,
}

/// One changed file. A renamed file is one entry, under its new path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub path: RepoPath,
    /// Set for a rename only.
    pub old_path: Option<RepoPath>,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

impl Entry {
    pub fn status(&self) -> FileStatus {
        match (&self.old, &self.new, &self.old_path) {
            (None, ..) => FileStatus::Added,
            (_, None, _) => FileStatus::Deleted,
            (.., Some(_)) => FileStatus::Renamed,
            _ => FileStatus::Modified,
        }
    }

    /// The path, then the path before a rename.
    pub fn names(&self) -> impl Iterator<Item = &RepoPath> {
        std::iter::once(&self.path).chain(&self.old_path)
    }

    pub fn blob(&self, side: Side) -> Option<&Blob> {
        match side {
            Side::Old => self.old.as_ref(),
            Side::New => self.new.as_ref(),
        }
    }
}

/// The files that differ between two trees, in the order of their paths' bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Change {
    pub(super) entries: Vec<Entry>,
}

impl Change {
    pub fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Self { entries }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The same change, with each rename as a deletion and an addition.
    pub fn without_renames(&self) -> Self {
        let mut entries = self.entries.clone();
        let deleted = entries.iter_mut().filter_map(|entry| {
            Some(Entry {
                path: entry.old_path.take()?,
                old_path: None,
                old: entry.old.take(),
                new: None,
            })
        });
        let deleted: Vec<Entry> = deleted.collect();
        entries.extend(deleted);
        Self::new(entries)
    }

    /// The index of the entry at `path`.
    pub fn position(&self, path: &RepoPath) -> Option<usize> {
        self.entries.binary_search_by(|e| e.path.cmp(path)).ok()
    }

    /// The index of the entry at `path`, else of the one that was renamed from it.
    pub fn position_by_either_name(&self, path: &RepoPath) -> Option<usize> {
        let renamed = |entry: &Entry| entry.old_path.as_ref() == Some(path);
        self.position(path)
            .or_else(|| self.entries.iter().position(renamed))
    }
}
