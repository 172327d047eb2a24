//! Parsing with tree-sitter in this process, bounded in size and time.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Definition, Leaf, Span, Syntax};
use tree_sitter::Query;

use super::languages::{self, LANGUAGES, Language};
use super::search::{Search, parse};
use super::windows::{self, Found, WINDOW_BYTES};
use super::{colours, leaves, outline};

/// A larger file is not parsed.
const MAX_BYTES: usize = 2 << 20;

/// A file whose lines are longer than this on average is minified, and is not parsed.
const MAX_MEAN_LINE_BYTES: usize = 2000;

/// Recovering from errors can take a grammar minutes, whatever the size.
const PATIENCE: Duration = Duration::from_secs(2);

/// Parses with tree-sitter. A file that is huge, minified or slow to parse is left plain.
pub(super) struct TreeSitter {
    /// Compiling a query takes tens of milliseconds, so each is compiled on first use.
    queries: [[OnceLock<Query>; 2]; LANGUAGES.len()],
    patience: Duration,
    pub(super) window_bytes: usize,
}

/// What a query finds. Each language has one for each.
#[derive(Clone, Copy)]
enum Goal {
    Colours,
    Outline,
}

/// The index of the file's language, unless it is unknown or the file is empty, huge or minified.
pub(super) fn language_to_parse(path: &RepoPath, text: &[u8]) -> Option<usize> {
    let index = languages::position(path).filter(|_| (1..=MAX_BYTES).contains(&text.len()))?;
    let mean_line_bytes = text.len() / text.split(|&byte| byte == b'\n').count();
    (mean_line_bytes <= MAX_MEAN_LINE_BYTES).then_some(index)
}

pub(super) fn has_definitions(path: &RepoPath) -> bool {
    languages::position(path).is_some_and(|index| !LANGUAGES[index].outline.is_empty())
}

impl Default for TreeSitter {
    fn default() -> Self {
        Self::with_patience(PATIENCE)
    }
}

impl TreeSitter {
    pub(super) fn with_patience(patience: Duration) -> Self {
        Self {
            queries: Default::default(),
            patience,
            window_bytes: WINDOW_BYTES,
        }
    }

    /// Passes the matches of the query for `goal` to `gather`. `None` if the file should not be
    /// parsed.
    fn search<T: Found>(
        &self,
        path: &RepoPath,
        text: &[u8],
        goal: Goal,
        gather: fn(&Search<'_>) -> Option<Vec<T>>,
    ) -> Option<Vec<T>> {
        let index = language_to_parse(path, text)?;
        let language = &LANGUAGES[index];
        let query = self.queries[index][goal as usize].get_or_init(|| goal.compile(language));
        let deadline = Instant::now() + self.patience;
        let parse = |window| Search::new(&(language.grammar)(), query, window, deadline);
        windows::gather_all(text, self.window_bytes, parse, gather)
    }
}

impl Syntax for TreeSitter {
    fn defines(&self, path: &RepoPath) -> bool {
        has_definitions(path)
    }

    fn spans(&self, path: &RepoPath, text: &[u8]) -> Vec<Span> {
        self.search(path, text, Goal::Colours, colours::spans)
            .unwrap_or_default()
    }

    fn leaves(&self, path: &RepoPath, text: &[u8]) -> Option<Vec<Leaf>> {
        let index = language_to_parse(path, text)?;
        let language = &LANGUAGES[index];
        let tree = parse(&(language.grammar)(), text, Instant::now() + self.patience)?;
        leaves::leaves(&tree, text, index, language.spacing)
    }

    fn definitions(&self, path: &RepoPath, text: &[u8]) -> Vec<Definition> {
        let search = || self.search(path, text, Goal::Outline, outline::definitions);
        self.defines(path)
            .then(search)
            .flatten()
            .unwrap_or_default()
    }
}

impl Goal {
    fn compile(self, language: &Language) -> Query {
        let compile = |parts: &[&str]| {
            Query::new(&(language.grammar)(), &parts.join("\n")).expect("a built-in query is valid")
        };
        match self {
            Self::Colours => colours::adapt(compile(language.colours)),
            Self::Outline => compile(language.outline),
        }
    }
}
