//! Parsing a file and running a query on it, before a deadline.
//!
//! tree-sitter's own highlighter cannot be stopped inside a query, where deep nesting can take
//! minutes, so colours are found this way too.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{
    Language, Node, ParseOptions, Parser, Query, QueryCursor, QueryCursorOptions, QueryMatch,
    StreamingIterator, Tree,
};

/// Nothing is looked for in nodes that are nested deeper than this.
const MAX_DEPTH: u32 = 256;

pub(super) struct Search<'a> {
    pub query: &'a Query,
    pub text: &'a [u8],
    tree: Tree,
    deadline: Instant,
}

impl<'a> Search<'a> {
    /// `None` if the deadline passes.
    pub fn new(
        grammar: &Language,
        query: &'a Query,
        text: &'a [u8],
        deadline: Instant,
    ) -> Option<Self> {
        let tree = parse(grammar, text, deadline)?;
        Some(Self {
            query,
            text,
            tree,
            deadline,
        })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// Visits every match. `None` if the deadline passes first.
    pub fn each<'s>(&'s self, mut visit: impl FnMut(&QueryMatch<'_, 's>)) -> Option<()> {
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(MAX_DEPTH));
        let mut progress = |_: &_| until(self.deadline);
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        let mut matches =
            cursor.matches_with_options(self.query, self.tree.root_node(), self.text, options);
        while let Some(found) = matches.next() {
            visit(found);
        }
        until(self.deadline).continue_value()
    }
}

/// `None` if the deadline passes.
pub(super) fn parse(grammar: &Language, text: &[u8], deadline: Instant) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    parser.parse_with_options(
        &mut |at, _| text.get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut |_| until(deadline))),
    )
}

fn until(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() < deadline {
        ControlFlow::Continue(())
    } else {
        ControlFlow::Break(())
    }
}
