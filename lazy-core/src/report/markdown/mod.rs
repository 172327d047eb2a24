//! An agent's Markdown, parsed once into a tree that every frontend can draw.
//!
//! The tree has no HTML, remote images or invisible characters, it links only to the web or to a
//! group, and it is shallow enough to walk by recursion. A page must still escape its text.

mod links;
mod name;
mod parse;
mod suggestion;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashSet;
use std::hash::Hash;

pub use name::Name;
pub use parse::{parse, parse_message};
pub use suggestion::Suggestion;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Paragraph(Vec<Inline>),
    /// `level` is 1 to 6.
    Heading {
        level: u8,
        children: Vec<Inline>,
    },
    /// `text` has no final newline, so pasting it runs nothing.
    Code {
        language: Option<String>,
        text: String,
    },
    /// `start` is the first number of a numbered list.
    List {
        start: Option<u64>,
        items: Vec<ListItem>,
    },
    Quote(Vec<Block>),
    /// Every row has a cell for each of `alignments`.
    Table {
        alignments: Vec<Alignment>,
        head: Row,
        rows: Vec<Row>,
    },
    Rule,
}

/// The cells of a table's row.
pub type Row = Vec<Vec<Inline>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Center,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListItem {
    /// Set in a task list.
    pub checked: Option<bool>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inline {
    Text(String),
    /// Inline code. It becomes a jump link when it is a [`Name`] that the change defines.
    Code(String),
    Emphasis(Vec<Inline>),
    Strong(Vec<Inline>),
    Strike(Vec<Inline>),
    Link {
        target: LinkTarget,
        children: Vec<Inline>,
    },
    /// Drawn as its caption unless `artifact` names an attached raster image.
    Image {
        artifact: String,
        caption: String,
    },
    Break,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkTarget {
    /// An `http`, `https` or `mailto` URL.
    Web(String),
    /// The id in `#group-ID`. Drawn as plain text when there is no such group.
    Group(String),
}

impl Document {
    /// The steps of `how_to_verify`: each paragraph with what follows it, or each item of a list.
    /// Bullets under a paragraph are that step's details, and a heading opens the step below it.
    pub fn steps(&self) -> Vec<&[Block]> {
        let mut steps = Vec::new();
        let mut from = 0;
        for (at, block) in self.blocks.iter().enumerate() {
            let open = &self.blocks[from..at];
            match block {
                Block::List { start, items } if start.is_some() || open.is_empty() => {
                    steps.push(open);
                    steps.extend(items.iter().map(|item| item.blocks.as_slice()));
                    from = at + 1;
                }
                Block::Paragraph(_) | Block::Heading { .. }
                    if !matches!(open.last(), Some(Block::Heading { .. })) =>
                {
                    steps.push(open);
                    from = at;
                }
                _ => {}
            }
        }
        steps.push(&self.blocks[from..]);
        steps.retain(|step| !step.is_empty());
        steps
    }

    /// The backticked names, each once, in order.
    pub fn names(&self) -> Vec<Name> {
        self.distinct(|inline| match inline {
            Inline::Code(code) => Name::parse(code),
            _ => None,
        })
    }

    /// The ids of the groups that it links to, each once, in order.
    pub fn group_links(&self) -> Vec<&str> {
        self.distinct(|inline| match inline {
            Inline::Link {
                target: LinkTarget::Group(id),
                ..
            } => Some(id.as_str()),
            _ => None,
        })
    }

    /// The artifacts that it shows, each once, in order.
    pub fn images(&self) -> Vec<&str> {
        self.distinct(|inline| match inline {
            Inline::Image { artifact, .. } => Some(artifact.as_str()),
            _ => None,
        })
    }

    /// The words without their markup, with a line for each paragraph, item and row.
    pub fn plain_text(&self) -> String {
        let mut lines = Vec::new();
        each_block(&self.blocks, &mut |block| match block {
            Block::Code { text, .. } => lines.push(text.clone()),
            _ => lines.extend(block.rows().into_iter().map(|cells| {
                let cells: Vec<String> = cells.iter().map(|cell| plain_text(cell)).collect();
                cells.join("\t")
            })),
        });
        lines.join("\n")
    }

    fn distinct<'a, T: Clone + Eq + Hash>(&'a self, pick: fn(&'a Inline) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        each_block(&self.blocks, &mut |block| {
            for cell in block.rows().into_iter().flatten() {
                each_inline(cell, &mut |inline| found.extend(pick(inline)));
            }
        });
        let mut seen = HashSet::new();
        found.retain(|item| seen.insert(item.clone()));
        found
    }
}

impl Block {
    /// Its own inline content, as rows of cells. A paragraph is one row of one cell.
    fn rows(&self) -> Vec<&[Vec<Inline>]> {
        match self {
            Self::Paragraph(children) | Self::Heading { children, .. } => {
                vec![std::slice::from_ref(children)]
            }
            Self::Table { head, rows, .. } => std::iter::once(head)
                .chain(rows)
                .map(Vec::as_slice)
                .collect(),
            Self::Code { .. } | Self::List { .. } | Self::Quote(_) | Self::Rule => Vec::new(),
        }
    }
}

/// The words of `inlines` without their markup.
pub fn plain_text(inlines: &[Inline]) -> String {
    let mut words = String::new();
    each_inline(inlines, &mut |inline| match inline {
        Inline::Text(text) | Inline::Code(text) | Inline::Image { caption: text, .. } => {
            words.push_str(text);
        }
        Inline::Break => words.push('\n'),
        _ => {}
    });
    words
}

fn each_block<'a>(blocks: &'a [Block], visit: &mut impl FnMut(&'a Block)) {
    for block in blocks {
        visit(block);
        match block {
            Block::Quote(blocks) => each_block(blocks, visit),
            Block::List { items, .. } => items.iter().for_each(|i| each_block(&i.blocks, visit)),
            _ => {}
        }
    }
}

fn each_inline<'a>(inlines: &'a [Inline], visit: &mut impl FnMut(&'a Inline)) {
    for inline in inlines {
        visit(inline);
        if let Inline::Emphasis(children)
        | Inline::Strong(children)
        | Inline::Strike(children)
        | Inline::Link { children, .. } = inline
        {
            each_inline(children, visit);
        }
    }
}
