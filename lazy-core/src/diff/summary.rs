//! What is known of a changed file without its text.

use std::fmt;
use std::ops::Deref;

use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{FileKind, Mark};

/// What is known of a changed file without its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSummary {
    pub kind: FileKind,
    pub added: u32,
    pub removed: u32,
    /// Never empty. Only the first mark can be something other than a hunk.
    pub marks: Marks,
    /// Whether the new side may hold a credential: true unless it was searched and has none.
    pub may_have_secret: bool,
    /// The same for the old side.
    pub may_have_had_secret: bool,
}

/// The marks of one file, in order.
#[derive(Clone, PartialEq, Eq)]
pub struct Marks(Bytes);

impl Marks {
    /// `None` unless `bytes` holds whole marks.
    pub(super) fn of(bytes: Bytes) -> Option<Self> {
        (bytes.len().is_multiple_of(size_of::<Mark>())).then_some(Self(bytes))
    }
}

impl Deref for Marks {
    type Target = [Mark];

    fn deref(&self) -> &[Mark] {
        bytemuck::cast_slice(&self.0)
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let marks = marks.into_iter();
        let mut bytes = Vec::with_capacity(marks.size_hint().0 * size_of::<Mark>());
        marks.for_each(|mark| bytes.extend_from_slice(bytemuck::bytes_of(&mark)));
        Self(bytes.into())
    }
}

impl fmt::Debug for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}

impl Serialize for Marks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Marks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Bytes::copy_from_slice(<&[u8]>::deserialize(deserializer)?);
        Self::of(bytes).ok_or_else(|| serde::de::Error::custom("a mark is cut short"))
    }
}
