//! One version of a file, decoded and split into lines.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use imara_diff::sources::byte_lines;
use serde::{Deserialize, Serialize};

use super::binary::looks_binary;
use super::{Blob, Content, Mode};

/// How a file that is not plain text is read. UTF-16 is detected by its byte order mark. Any other
/// text is compared as bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    Utf16Le,
    Utf16Be,
    /// The file is binary, and its text is what a `textconv` printed.
    Textconv,
}

impl Encoding {
    pub fn label(self) -> &'static str {
        match self {
            Self::Utf16Le => "UTF-16LE",
            Self::Utf16Be => "UTF-16BE",
            Self::Textconv => "binary, converted by textconv",
        }
    }

    /// `None` unless all of `bytes` is valid, so no two files of one encoding have the same text.
    fn decode(bytes: &[u8]) -> Option<(Self, String)> {
        let encoding = match bytes {
            [0xff, 0xfe, ..] => Self::Utf16Le,
            [0xfe, 0xff, ..] => Self::Utf16Be,
            _ => return None,
        };
        Some((encoding, crate::base::text::decode(bytes)?))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}

/// A version that is absent, binary or too large has no text and no lines.
#[derive(Debug, Default)]
pub(super) struct Version<'a> {
    pub text: Cow<'a, [u8]>,
    /// Where each line ends in `text`, past its terminator.
    ends: Vec<u32>,
    pub encoding: Option<Encoding>,
    pub size: Option<u64>,
    /// The bytes as git stores them, if they were read.
    pub stored: Option<&'a [u8]>,
    /// Whether it is binary or too large.
    pub opaque: bool,
    /// Whether a line ends in LF without CR.
    pub has_bare_lf: bool,
}

impl<'a> Version<'a> {
    pub fn new(blob: Option<&Blob>, content: Content<'a>) -> Self {
        match (blob, content) {
            (
                Some(Blob {
                    mode: Mode::Submodule,
                    id,
                }),
                _,
            ) => Self::of_text(format!("Subproject commit {id}\n").into_bytes().into()),
            (_, Content::Absent) => Self::default(),
            (_, Content::Bytes(bytes)) => Self::of_bytes(bytes),
            (_, Content::TooLarge(size)) => Self::opaque(size),
        }
    }

    pub fn of_bytes(bytes: &'a [u8]) -> Self {
        Self::read(bytes, looks_binary)
    }

    /// Splits it into lines even if it looks binary.
    pub fn into_text(self) -> Self {
        match self.stored {
            Some(bytes) if self.opaque => Self::read(bytes, |_| false),
            _ => self,
        }
    }

    fn read(bytes: &'a [u8], is_binary: fn(&[u8]) -> bool) -> Self {
        let size = bytes.len() as u64;
        let (encoding, text) = match Encoding::decode(bytes) {
            Some((encoding, text)) => (Some(encoding), Cow::from(text.into_bytes())),
            None => (None, Cow::from(bytes)),
        };
        let version = match is_binary(&text) {
            true => Self::opaque(size),
            false => Self {
                encoding,
                size: Some(size),
                ..Self::of_text(text)
            },
        };
        Self {
            stored: Some(bytes),
            ..version
        }
    }

    fn opaque(size: u64) -> Self {
        Self {
            size: Some(size),
            opaque: true,
            ..Self::default()
        }
    }

    fn of_text(text: Cow<'a, [u8]>) -> Self {
        let mut ends = Vec::with_capacity(text.len() / 16);
        ends.extend(memchr::memchr_iter(b'\n', &text).map(|at| at as u32 + 1));
        if text.last().is_some_and(|&last| last != b'\n') {
            ends.push(text.len() as u32);
        }
        let bare_lf = |line: &[u8]| line.ends_with(b"\n") && !line.ends_with(b"\r\n");
        Self {
            ends,
            has_bare_lf: byte_lines(&text).any(bare_lf),
            text,
            ..Self::default()
        }
    }

    pub fn line_count(&self) -> usize {
        self.ends.len()
    }

    /// Where the line at `index` starts in the text.
    pub fn offset(&self, index: usize) -> usize {
        self.ends[..index].last().map_or(0, |&end| end as usize)
    }

    /// The index of the line that has the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.ends.partition_point(|&end| end as usize <= offset)
    }

    /// The line at `index`, with its terminator.
    pub fn line(&self, index: usize) -> &[u8] {
        &self.text[self.offset(index)..self.ends[index] as usize]
    }

    pub fn lines(&self) -> Vec<&[u8]> {
        let text: &[u8] = &self.text;
        self.spans().map(|span| &text[span]).collect()
    }

    /// Where each line that equals `line` starts in the text.
    pub fn offsets_of(&self, line: &[u8]) -> impl Iterator<Item = usize> {
        let text: &[u8] = &self.text;
        let is_equal = move |span: &Range<usize>| {
            // Most lines of the same length differ in the middle, which is quicker to compare.
            span.len() == line.len()
                && text[span.start + line.len() / 2] == line[line.len() / 2]
                && text[span.clone()] == *line
        };
        self.spans().filter(is_equal).map(|span| span.start)
    }

    fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        (self.ends.iter())
            .map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
    }

    /// The indexes of those of the 1-based `lines` that exist.
    pub fn indexes(&self, lines: &RangeInclusive<u32>) -> Range<usize> {
        let end = self.line_count().min(*lines.end() as usize);
        end.min(lines.start().saturating_sub(1) as usize)..end
    }
}

/// `line` without its LF or CRLF.
pub(super) fn unterminated(line: &[u8]) -> &[u8] {
    let without_crlf = line.strip_suffix(b"\r\n");
    without_crlf.or(line.strip_suffix(b"\n")).unwrap_or(line)
}

/// At most `most` bytes of `line`, without splitting a UTF-8 character.
pub(super) fn truncated(line: &[u8], most: usize) -> &[u8] {
    let starts_character = |&at: &usize| line.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = (most.saturating_sub(3)..=most).rfind(starts_character);
    &line[..end.unwrap_or(most).min(line.len())]
}
