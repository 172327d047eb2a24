//! Reading source code as a tree of statements, in the same shape for every language.
//!
//! The rules read both versions of each changed test file while a cold `lazy show` waits, and a
//! large change has ten megabytes of them. A full grammar is too slow for that, and leaves the
//! arguments of a Rust macro unparsed. So this reader knows only tokens, comments, brackets and
//! blocks. It accepts any text, in time that grows with its length.

mod attributes;
mod code;
mod doctests;
mod inline_tests;
mod lexer;
mod literals;
mod statements;
mod unread;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

pub(super) use attributes::Attribute;
pub(super) use code::{Code, Hash, hash};
pub(super) use doctests::{Doctest, doctest_sign, doctests, with_old_doctests};
pub use inline_tests::inline_tests;
pub(super) use inline_tests::start_of_inline_tests;
pub(super) use statements::Clause;

use crate::base::RepoPath;

/// Nothing is looked for in code that is nested deeper than this.
pub(super) const MAX_DEPTH: usize = 40;

/// To count the newlines of a block is much quicker than to find each.
const BLOCK_BYTES: usize = 1024;

/// A language that the rules can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Rust,
    Python,
    /// TypeScript and JSX too.
    JavaScript,
    Go,
    Java,
    Ruby,
}

impl Language {
    pub fn of(path: &RepoPath) -> Option<Self> {
        let name = path.file_name();
        Some(match &name[memchr::memrchr(b'.', name)? + 1..] {
            b"rs" => Self::Rust,
            b"py" | b"pyi" => Self::Python,
            b"js" | b"jsx" | b"mjs" | b"cjs" | b"ts" | b"tsx" | b"mts" | b"cts" => Self::JavaScript,
            b"go" => Self::Go,
            b"java" => Self::Java,
            b"rb" | b"rake" => Self::Ruby,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string, a character or a regular expression.
    Text,
    /// An operator or a punctuation mark.
    Sign,
    /// Opens a list, or the arguments of a call.
    Bracket,
    /// Opens a block: a brace, Python's colon, or the end of a Ruby header.
    Block,
    Close,
    /// The whole body of a test that did not change, or of code that has no tests.
    Unread,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    kind: Kind,
    starts_line: bool,
    start: u32,
    end: u32,
    /// The index of the token at the other end of a bracket or block. Otherwise its own index.
    partner: u32,
}

/// A file's text, split into tokens.
pub(super) struct Source<'a> {
    language: Language,
    text: Cow<'a, str>,
    tokens: Vec<Token>,
    comments: Vec<Range<usize>>,
    /// How many lines end before each block of [`BLOCK_BYTES`].
    newlines: OnceCell<Vec<usize>>,
    /// How many lines come before `text`.
    skipped_lines: usize,
    /// The stretches of `text` that the other version has too, if they are known.
    unchanged: Vec<Range<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(language: Language, bytes: &'a [u8]) -> Self {
        Self::starting_at(language, bytes, 0, &[])
    }

    /// Reads only from the offset `start`. Line numbers are still those of the whole file.
    ///
    /// A Rust test that lies in one of the `unchanged` stretches of `bytes` has one token for a body.
    pub fn starting_at(
        language: Language,
        bytes: &'a [u8],
        start: usize,
        unchanged: &[Range<usize>],
    ) -> Self {
        Self::read(language, bytes, start, unchanged, |_| Vec::new())
    }

    /// Like [`Self::starting_at`], for a Rust file of which only the inline tests matter.
    pub fn of_inline_tests(bytes: &'a [u8], start: usize, unchanged: &[Range<usize>]) -> Self {
        Self::read(Language::Rust, bytes, start, unchanged, unread::plain_impls)
    }

    fn read(
        language: Language,
        bytes: &'a [u8],
        start: usize,
        unchanged: &[Range<usize>],
        left_out: fn(&[u8]) -> Vec<Range<usize>>,
    ) -> Self {
        let length = bytes.len();
        let (skipped, bytes) = bytes.split_at(start);
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
        let shift = |at: usize| at.saturating_sub(length - bytes.len());
        let unchanged: Vec<_> = match (language, &text) {
            (Language::Rust, Cow::Borrowed(_)) => (unchanged.iter())
                .map(|it| shift(it.start)..shift(it.end))
                .collect(),
            _ => Vec::new(),
        };
        let mut unread = unread::test_bodies(bytes, &unchanged);
        unread.extend(left_out(text.as_bytes()));
        unread.sort_by_key(|it| it.start);
        let (tokens, comments) = lexer::read(language, &text, &unread);
        Self {
            language,
            text,
            tokens,
            comments,
            unchanged,
            newlines: OnceCell::new(),
            skipped_lines: memchr::memchr_iter(b'\n', skipped).count(),
        }
    }

    pub fn code(&self) -> Code<'_> {
        Code::whole(self)
    }

    /// Each comment, with its first line.
    pub fn comments(&self) -> impl Iterator<Item = (u32, &str)> {
        (self.comments.iter()).map(|bytes| (self.line_at(bytes.start), &self.text[bytes.clone()]))
    }

    /// The line that holds `offset`, counted from 1.
    fn line_at(&self, offset: usize) -> u32 {
        let text = self.text.as_bytes();
        let count = |bytes| memchr::memchr_iter(b'\n', bytes).count();
        let before = self.newlines.get_or_init(|| {
            let sums = text.chunks(BLOCK_BYTES).scan(0, |sum, block| {
                *sum += count(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        let block = offset / BLOCK_BYTES;
        let within = count(&text[block * BLOCK_BYTES..offset]);
        (self.skipped_lines + before[block] + within + 1) as u32
    }
}
