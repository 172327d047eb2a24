//! The tokens of a syntax tree, each with its place in the tree.
//!
//! A grammar accepts more than its language does, and skips whitespace that the language reads.
//! [`Spacing`] makes up for that.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use lazy_core::internal::adapter::Leaf;
use tree_sitter::{Node, Tree};

/// A node whose kind contains one of these is one leaf, with all of its whitespace.
const VERBATIM: &[&str] = &[
    "string",
    "comment",
    "heredoc",
    "regex",
    "char",
    "symbol",
    "subshell",
    "expansion",
    "quoted_key",
    "template_literal",
    "preproc_def",
    "preproc_function_def",
    "preproc_call",
];

/// Lists of strings, between which whitespace means nothing.
const NOT_VERBATIM: &[&str] = &["concatenated_string", "chained_string"];

/// A comment with one of these may speak to a compiler, a linter or a coverage tool about one line.
/// Taking prose for such a directive only folds less.
const DIRECTIVES: &[&str] = &[
    "ignore",
    "disable",
    "suppress",
    "expect",
    "allow",
    "skip",
    "lint",
    "pragma",
    "fixme",
    "noqa",
    "nosec",
    "nosonar",
    "nopmd",
    "nosemgrep",
    "noinspection",
    "nocov",
    "no cover",
    "_excl",
    "@ts-",
    "type:",
    "fmt:",
    "rubocop:",
    "standard:",
    "checkstyle",
    "shellcheck",
    "coverity",
    "codeql",
    "lgtm",
    "go:",
    "//line ",
    "__pure__",
];

/// What whitespace means in a language, beyond what its syntax tree shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spacing {
    Free,
    /// A line break outside brackets ends a statement, and a block's statements line up.
    Python,
    /// A blank line parts a comment, which may be a directive, from what follows it.
    Go,
    /// Spaces part words, and line breaks part commands.
    Shell,
    /// Whether two tokens touch matters, unless one of them is among these.
    Touching(&'static [&'static str]),
}

/// The whitespace before a token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Gap {
    None,
    Space,
    LineBreak,
    BlankLine,
}

/// A node that the walk is inside.
struct Parent<'a> {
    node: Node<'a>,
    place: u64,
    /// The indentation of its statements or clauses, once one was seen.
    indent: Option<&'a [u8]>,
}

struct Walk<'a> {
    text: &'a [u8],
    spacing: Spacing,
    parents: Vec<Parent<'a>>,
    leaves: Vec<Leaf>,
    /// The indexes of the leaves that are comments.
    comments: Vec<usize>,
    /// How many of `parents` also hold the last leaf.
    depth: usize,
    brackets: usize,
    after_comment: bool,
    /// Whether the last leaf is the colon after a CSS property.
    after_property: bool,
}

/// `None` if the file has a syntax error. The places of two languages never agree.
pub(super) fn leaves(
    tree: &Tree,
    text: &[u8],
    language: usize,
    spacing: Spacing,
) -> Option<Vec<Leaf>> {
    if tree.root_node().has_error() {
        return None;
    }
    let mut walk = Walk {
        text,
        spacing,
        parents: Vec::new(),
        leaves: Vec::new(),
        comments: Vec::new(),
        depth: 0,
        brackets: 0,
        after_comment: false,
        after_property: false,
    };
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let above = walk
            .parents
            .last()
            .map_or(language as u64, |parent| parent.place);
        let place = hash((above, node.kind_id(), cursor.field_id()));
        if spacing == Spacing::Python {
            walk.check_indent(node)?;
        }
        if node.child_count() > 0 && !is_verbatim(node) && cursor.goto_first_child() {
            let indent = (walk.parents.is_empty()).then_some(&text[..0]);
            walk.parents.push(Parent {
                node,
                place,
                indent,
            });
            continue;
        }
        walk.add_node(node, place)?;
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                walk.add_skipped(text.len())?;
                walk.mark_directives();
                return Some(walk.leaves);
            }
            walk.parents.pop();
            walk.depth = walk.depth.min(walk.parents.len());
        }
    }
}

impl<'a> Walk<'a> {
    fn end(&self) -> usize {
        self.leaves.last().map_or(0, |leaf| leaf.bytes.end)
    }

    /// `None` if a Python statement or clause does not line up with the one before it.
    fn check_indent(&mut self, node: Node<'a>) -> Option<()> {
        let Some(parent) = self.parents.last_mut() else {
            return Some(());
        };
        let lines_up = matches!(
            parent.node.kind(),
            "module" | "block" | "decorated_definition"
        ) || matches!(
            node.kind(),
            "elif_clause" | "else_clause" | "except_clause" | "finally_clause"
        ) || (!node.is_named() && node.start_byte() == parent.node.start_byte());
        let before = &self.text[..node.start_byte()];
        let width = before
            .iter()
            .rev()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        let (before, indent) = before.split_at(before.len() - width);
        let starts_line = before.last().is_none_or(|&byte| byte == b'\n');
        let is_checked = lines_up && starts_line && !node.is_extra();
        (!is_checked || *parent.indent.get_or_insert(indent) == indent).then_some(())
    }

    fn add_node(&mut self, node: Node<'a>, place: u64) -> Option<()> {
        let (mut bytes, kind) = (node.byte_range(), node.kind());
        if kind == "jsx_text" {
            bytes = without_line_breaks(self.text.get(bytes.clone())?, bytes.start);
        }
        let text = self.text.get(bytes.clone())?;
        // Some grammars have a token for the line break that ends a statement.
        if text.is_empty() || (!node.is_named() && text.trim_ascii().is_empty()) {
            return Some(());
        }
        self.add_skipped(bytes.start)?;
        let is_comment = kind.contains("comment");
        // A block comment whose lines start with a star may be indented anew.
        let lines = || text.split_inclusive(|&byte| byte == b'\n');
        let has_stars = is_comment
            && text.starts_with(b"/*")
            && lines()
                .skip(1)
                .all(|line| line.trim_ascii_start().starts_with(b"*"));
        if has_stars {
            let mut end = bytes.start;
            for line in lines() {
                end += line.len();
                self.add(end - line.trim_ascii_start().len()..end, place, true);
            }
        } else {
            self.add(bytes, place, is_comment);
        }
        let parent = self.parents.last().map(|parent| parent.node.kind());
        self.after_property = kind == ":" && parent == Some("declaration");
        Some(())
    }

    /// Makes a leaf of what the tree has no node for before `start`, unless that is whitespace.
    fn add_skipped(&mut self, start: usize) -> Option<()> {
        let skipped = self.end()..start;
        self.text.get(skipped.clone())?;
        let is_text = |&at: &usize| {
            !matches!(
                self.text[at..],
                [b' ' | b'\t' | b'\n', ..] | [b'\r', b'\n', ..]
            )
        };
        if let Some((first, last)) = skipped
            .clone()
            .find(is_text)
            .zip(skipped.rev().find(is_text))
        {
            // A backslash escapes the whitespace after it.
            let escaped = match self.text[last..start] {
                [b'\\', b'\r', b'\n', ..] => 2,
                [b'\\', _, ..] => 1,
                _ => 0,
            };
            let place = self.parents.last().map_or(0, |parent| parent.place);
            self.add(first..last + 1 + escaped, place, false);
        }
        Some(())
    }

    fn add(&mut self, bytes: Range<usize>, place: u64, is_comment: bool) {
        let (text, before) = (
            &self.text[bytes.clone()],
            &self.text[self.end()..bytes.start],
        );
        let gap = match before.iter().filter(|&&byte| byte == b'\n').count() {
            _ if self.leaves.is_empty() => Gap::LineBreak,
            0 if before.is_empty() => Gap::None,
            0 => Gap::Space,
            1 => Gap::LineBreak,
            _ => Gap::BlankLine,
        };
        // A comment such as `noqa` applies to its own line or the next, `#!` only at the start,
        // and one that names an encoding only in the first two lines.
        let line = (
            is_comment && gap >= Gap::LineBreak,
            bytes.start == 0 && text.starts_with(b"#!"),
            is_comment
                && text.windows(6).any(|word| word == b"coding")
                && self.text[..bytes.start]
                    .split(|&byte| byte == b'\n')
                    .nth(2)
                    .is_none(),
        );
        let place = hash((place, self.meaning(gap, text), line));
        match text {
            b"(" | b"[" | b"{" => self.brackets += 1,
            b")" | b"]" | b"}" => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        self.comments
            .extend(is_comment.then_some(self.leaves.len()));
        self.leaves.push(Leaf {
            bytes,
            place,
            depth: self.depth as u32,
        });
        (self.depth, self.after_comment, self.after_property) =
            (self.parents.len(), is_comment, false);
    }

    /// Gives another place to the tokens that a directive covers: those on its line, and those on the
    /// next line of code if it stands alone or says "next".
    fn mark_directives(&mut self) {
        let (mut row, mut counted) = (0, 0);
        let rows = Vec::from_iter(self.leaves.iter().map(|leaf| {
            row += self.text[counted..leaf.bytes.start]
                .split(|&byte| byte == b'\n')
                .count()
                - 1;
            counted = leaf.bytes.start;
            row
        }));
        // For each line that is covered, how far below its directive it is.
        let mut covered: HashMap<usize, usize> = HashMap::new();
        let mut code = self.leaves.len();
        for (n, &at) in self.comments.iter().enumerate().rev() {
            if self.comments.get(n + 1) != Some(&(at + 1)) {
                code = at + 1;
            }
            let text = String::from_utf8_lossy(&self.text[self.leaves[at].bytes.clone()]);
            let text = text.to_ascii_lowercase();
            let is_unfinished =
                (text.starts_with('*') || text.starts_with("/*")) && !text.ends_with("*/");
            if is_unfinished || !DIRECTIVES.iter().any(|word| text.contains(word)) {
                continue;
            }
            covered.entry(rows[at]).or_insert(0);
            let starts_line = at == 0 || rows[at - 1] < rows[at];
            if let Some(&next) = rows
                .get(code)
                .filter(|_| starts_line || text.contains("next"))
            {
                covered.insert(next, next - rows[at]);
            }
        }
        for (leaf, row) in self.leaves.iter_mut().zip(rows) {
            if let Some(distance) = covered.get(&row) {
                leaf.place = hash((leaf.place, distance));
            }
        }
    }

    /// `gap`, or a smaller one that means the same before the token `text`.
    fn meaning(&self, gap: Gap, text: &[u8]) -> Gap {
        let around = self.parents[..self.depth]
            .last()
            .map(|parent| parent.node.kind());
        let previous = self
            .leaves
            .last()
            .map(|leaf| &self.text[leaf.bytes.clone()]);
        let is_beside =
            |token: &&str| token.as_bytes() == text || Some(token.as_bytes()) == previous;
        match self.spacing {
            _ if around == Some("jsx_element") => gap.min(Gap::LineBreak),
            Spacing::Shell => gap.min(Gap::LineBreak),
            Spacing::Python if self.brackets == 0 && gap >= Gap::LineBreak => Gap::LineBreak,
            Spacing::Go if self.after_comment && gap == Gap::BlankLine => gap,
            Spacing::Touching(free) if !self.after_property && !free.iter().any(is_beside) => {
                gap.min(Gap::Space)
            }
            _ => Gap::None,
        }
    }
}

/// The bytes of `text`, which is at `start`, that JSX keeps: it drops the whitespace at either end
/// if that has a line break.
fn without_line_breaks(text: &[u8], start: usize) -> Range<usize> {
    let dropped = |space: &[u8]| {
        if space.contains(&b'\n') {
            space.len()
        } else {
            0
        }
    };
    let before = dropped(&text[..text.len() - text.trim_ascii_start().len()]);
    let after = dropped(&text[text.trim_ascii_end().len()..]);
    start + before..start + before.max(text.len() - after)
}

fn is_verbatim(node: Node<'_>) -> bool {
    let kind = node.kind();
    VERBATIM.iter().any(|part| kind.contains(part)) && !NOT_VERBATIM.contains(&kind)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
