//! Parsing a large file a window at a time, since a tree takes up to 100 times the memory of its text.
//!
//! A window ends between two nodes, as near the root as it can. Only an item that is larger than a
//! window is cut, and its later members then have no owner.

use std::cmp::Reverse;
use std::ops::Range;

use lazy_core::internal::adapter::{Definition, Span};
use tree_sitter::Node;

use super::search::Search;

/// Code up to this size is parsed whole.
pub(super) const WINDOW_BYTES: usize = 128 << 10;

/// A table of numbers has several times the nodes of code, so a window also ends after this many
/// commas. That is four times what a window of code has.
const WINDOW_COMMAS: usize = 6000;

/// What is found in a window, at places that count from the window's start.
pub(super) trait Found: Sized {
    /// The same in the whole file, unless it starts after the part of the window that is `kept`.
    fn in_file(self, kept: &Kept) -> Option<Self>;
}

/// The part of a file that one window gives the results for. Lines count from 0.
pub(super) struct Kept {
    bytes: Range<u32>,
    lines: Range<u32>,
}

impl Found for Span {
    fn in_file(mut self, Kept { bytes, .. }: &Kept) -> Option<Self> {
        self.bytes = bytes.start + self.bytes.start..bytes.end.min(bytes.start + self.bytes.end);
        (!self.bytes.is_empty()).then_some(self)
    }
}

impl Found for Definition {
    fn in_file(mut self, Kept { lines, .. }: &Kept) -> Option<Self> {
        self.name_line += lines.start;
        self.lines = lines.start + self.lines.start()..=lines.start + self.lines.end();
        (self.name_line <= lines.end).then_some(self)
    }
}

/// What `gather` finds in each window of `text`, which `parse` parses.
pub(super) fn gather_all<'a, T: Found>(
    text: &'a [u8],
    window_bytes: usize,
    parse: impl Fn(&'a [u8]) -> Option<Search<'a>>,
    gather: fn(&Search<'_>) -> Option<Vec<T>>,
) -> Option<Vec<T>> {
    let (mut all, mut start, mut line) = (Vec::new(), 0, 0);
    while start < text.len() {
        let window = &text[start..text.len().min(start + window_bytes)];
        let mut commas = (0..window.len()).filter(|&at| window[at] == b',');
        let window = &window[..commas.nth(WINDOW_COMMAS).unwrap_or(window.len())];
        let search = parse(window)?;
        let is_last = start + window.len() == text.len();
        let length = if is_last {
            window.len()
        } else {
            cut(search.root(), window)
        };
        let lines = window[..length]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count() as u32;
        let kept = Kept {
            bytes: start as u32..(start + length) as u32,
            lines: line..line + lines + u32::from(is_last),
        };
        all.extend(
            gather(&search)?
                .into_iter()
                .filter_map(|found| found.in_file(&kept)),
        );
        (start, line) = (start + length, kept.lines.end);
    }
    Some(all)
}

/// Where the next window starts. The end of this one is left to it, because the last nodes are
/// incomplete.
fn cut(root: Node<'_>, window: &[u8]) -> usize {
    let allowed = window.len() / 4..window.len() / 8 * 7;
    // The least indented line is the best, and of those one that follows a blank line.
    let rank = |child: Node<'_>| {
        let indent = child.start_position().column;
        let at = child
            .start_byte()
            .checked_sub(indent)
            .filter(|at| allowed.contains(at))?;
        let starts_line = window[at..at + indent].iter().all(u8::is_ascii_whitespace);
        let after_blank = matches!(window[..at], [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n']);
        (starts_line && child.is_named()).then_some((Reverse(indent), after_blank, at))
    };
    let (mut node, mut cursor) = (root, root.walk());
    loop {
        if let Some((.., at)) = node.children(&mut cursor).filter_map(rank).max() {
            return at;
        }
        let middle = window.len() / 2;
        match node
            .children(&mut cursor)
            .find(|child| child.byte_range().contains(&middle))
        {
            Some(child) => node = child,
            None => {
                let newline = window[..allowed.end]
                    .iter()
                    .rposition(|&byte| byte == b'\n');
                return newline.map_or(allowed.end, |at| at + 1).max(allowed.start);
            }
        }
    }
}
