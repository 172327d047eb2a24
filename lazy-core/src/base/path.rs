//! The path of a file in a repository.

use std::borrow::Cow;
use std::fmt::{self, Write as _};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::text;

/// A path from the repository's root, as git stores it: bytes, with `/` between the components.
///
/// JSON and claims use the path's [text form](Self::to_text). `Display` gives the same form with
/// control characters escaped, which is safe on a terminal.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Box<[u8]>);

impl RepoPath {
    /// The path with exactly these bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into().into())
    }

    /// The path whose [text form](Self::to_text) is `text`.
    pub fn from_text(text: &str) -> Self {
        if !text.contains('\\') {
            return text.into();
        }
        let mut bytes = Vec::with_capacity(text.len());
        let mut rest = text.as_bytes();
        while let Some(&first) = rest.first() {
            let (byte, length) = escaped_byte(rest).map_or((first, 1), |byte| (byte, 4));
            bytes.push(byte);
            rest = &rest[length..];
        }
        Self::from_bytes(bytes)
    }

    /// The bytes that git stores.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The path as text. A byte that is not UTF-8 is written `\xNN`, and so is a backslash that
    /// would read as the start of such an escape, so no two paths have the same text.
    pub fn to_text(&self) -> Cow<'_, str> {
        if let Ok(text) = str::from_utf8(&self.0)
            && !text.contains('\\')
        {
            return text.into();
        }
        let mut text = String::new();
        for chunk in self.0.utf8_chunks() {
            for (at, c) in chunk.valid().char_indices() {
                match escaped_byte(&chunk.valid().as_bytes()[at..]) {
                    Some(_) => text.push_str(r"\x5c"),
                    None => text.push(c),
                }
            }
            for byte in chunk.invalid() {
                let _ = write!(text, r"\x{byte:02x}");
            }
        }
        text.into()
    }

    /// Whether this is `other`, or is below it.
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        matches!(self.0.strip_prefix(&*other.0), Some([] | [b'/', ..]))
    }

    /// The last component.
    #[doc(hidden)]
    pub fn file_name(&self) -> &[u8] {
        self.0.rsplit(|&b| b == b'/').next().unwrap_or_default()
    }
}

/// The byte that a leading `\xNN` stands for.
fn escaped_byte(bytes: &[u8]) -> Option<u8> {
    let [b'\\', b'x', high, low, ..] = *bytes else {
        return None;
    };
    let digit = |b: u8| char::from(b).to_digit(16);
    u8::try_from(digit(high)? * 16 + digit(low)?).ok()
}

impl From<&str> for RepoPath {
    /// The path with exactly the bytes of `path`.
    fn from(path: &str) -> Self {
        Self::from_bytes(path)
    }
}

impl From<String> for RepoPath {
    /// The path with exactly the bytes of `path`.
    fn from(path: String) -> Self {
        Self::from_bytes(path)
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::visible_line(&self.to_text()))
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().fmt(f)
    }
}

impl Serialize for RepoPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_text())
    }
}

impl<'de> Deserialize<'de> for RepoPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(if text.contains('\\') {
            Self::from_text(&text)
        } else {
            Self::from_bytes(text)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_form_gives_the_bytes_back() {
        for (bytes, text) in [
            (&b"src/a.rs"[..], "src/a.rs"),
            (b"bad\xff.txt", r"bad\xff.txt"),
            (br"bad\xff.txt", r"bad\x5cxff.txt"),
            (b"a\\\xff", r"a\\xff"),
            (br"dir\file", r"dir\file"),
        ] {
            let path = RepoPath::from_bytes(bytes);
            assert_eq!(path.to_text(), text);
            assert_eq!(RepoPath::from_text(text), path);
        }
    }
}
