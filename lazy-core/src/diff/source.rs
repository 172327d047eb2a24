//! What a parser finds in a source file.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

/// What a piece of source is, for its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Token {
    Comment,
    Constant,
    Function,
    Keyword,
    Number,
    Property,
    String,
    Type,
}

/// A coloured range of a file's bytes. It may run over several lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// A large file has hundreds of thousands of spans, so they are kept small.
    pub bytes: Range<u32>,
    pub token: Token,
}

impl Span {
    /// Its bytes, as indexes.
    pub fn range(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

/// A function, method, class or type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// The type or class that it belongs to: `Type` in `Type::name`.
    pub owner: Option<String>,
    /// The trait that its owner implements with it: `Trait` in `impl Trait for Type`.
    pub implements: Option<String>,
    /// The 1-based lines that it covers.
    pub lines: RangeInclusive<u32>,
    /// The line that contains its name.
    pub name_line: u32,
}

/// A token of a file that parses without error. Only whitespace lies between two leaves. A string
/// or a comment is one leaf, with its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaf {
    /// Never empty.
    pub bytes: Range<usize>,
    /// A hash of the kinds of the nodes above it, and of the whitespace before it as far as its
    /// language gives that a meaning.
    pub place: u64,
    /// How many nodes hold both it and the leaf before it.
    pub depth: u32,
}
