//! The `Syntax` port on tree-sitter, bounded in size and time.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use lazy_core::internal::diff::{Definition, RepoPath, Span};
use lazy_core::internal::ports::Syntax;
use tree_sitter::Query;

use super::languages::{self, LANGUAGES, Language};
use super::search::Search;
use super::{colours, outline};

/// A larger file is not parsed.
const MAX_BYTES: usize = 2 << 20;

/// A file whose lines are longer than this on average is minified, and is not parsed.
const MAX_MEAN_LINE_BYTES: usize = 2000;

/// Recovering from errors can take a grammar minutes, whatever the size.
const PATIENCE: Duration = Duration::from_secs(2);

/// Parses with tree-sitter. A file that is huge, minified or slow to parse is left plain.
pub struct TreeSitter {
    /// Compiling a query takes tens of milliseconds, so each waits for its first use.
    queries: [Queries; LANGUAGES.len()],
    patience: Duration,
}

#[derive(Default)]
struct Queries {
    colours: OnceLock<Query>,
    outline: OnceLock<Query>,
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
        }
    }

    /// `None` if the file is not to be parsed.
    fn search<'a>(
        &'a self,
        path: &RepoPath,
        text: &'a [u8],
        query: impl FnOnce(&Language, &'a Queries) -> &'a Query,
    ) -> Option<Search<'a>> {
        let index = languages::position(path).filter(|_| (1..=MAX_BYTES).contains(&text.len()))?;
        if text.len() / text.split(|&byte| byte == b'\n').count() > MAX_MEAN_LINE_BYTES {
            return None;
        }
        let language = &LANGUAGES[index];
        let query = query(language, &self.queries[index]);
        Search::new(
            &(language.grammar)(),
            query,
            text,
            Instant::now() + self.patience,
        )
    }
}

impl Syntax for TreeSitter {
    fn defines(&self, path: &RepoPath) -> bool {
        languages::position(path).is_some_and(|index| !LANGUAGES[index].outline.is_empty())
    }

    fn spans(&self, path: &RepoPath, text: &[u8]) -> Vec<Span> {
        let search = self.search(path, text, |language, queries| {
            queries
                .colours
                .get_or_init(|| colours::adapt(compile(language, language.colours)))
        });
        search.as_ref().and_then(colours::spans).unwrap_or_default()
    }

    fn definitions(&self, path: &RepoPath, text: &[u8]) -> Vec<Definition> {
        if !self.defines(path) {
            return Vec::new();
        }
        let search = self.search(path, text, |language, queries| {
            queries
                .outline
                .get_or_init(|| compile(language, language.outline))
        });
        search
            .as_ref()
            .and_then(outline::definitions)
            .unwrap_or_default()
    }
}

fn compile(language: &Language, parts: &[&str]) -> Query {
    Query::new(&(language.grammar)(), &parts.join("\n")).expect("a built-in query is valid")
}
