//! The `Syntax` port on tree-sitter, bounded in size and time.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use lazy_core::internal::diff::{Definition, RepoPath, Span};
use lazy_core::internal::ports::Syntax;
use tree_sitter::Query;

use super::languages::{self, LANGUAGES, Language};
use super::search::Search;
use super::worker::Worker;
use super::{colours, outline};

/// A larger file is not parsed.
const MAX_BYTES: usize = 2 << 20;

/// A file whose lines are longer than this on average is minified, and is not parsed.
const MAX_MEAN_LINE_BYTES: usize = 2000;

/// Recovering from errors can take a grammar minutes, whatever the size.
const PATIENCE: Duration = Duration::from_secs(2);

/// A tree takes many times the memory of its text, which the allocator then keeps for that
/// thread. So files past this size are all parsed on one thread, which also compiles the queries.
const LARGE_BYTES: usize = 16 << 10;

/// Parses with tree-sitter. A file that is huge, minified or slow to parse is left plain.
pub struct TreeSitter {
    /// Compiling a query takes tens of milliseconds, so each waits for its first use.
    queries: Arc<[[OnceLock<Query>; 2]; LANGUAGES.len()]>,
    patience: Duration,
    large_files: Worker,
}

/// What a query finds. Each language has one for each.
#[derive(Clone, Copy)]
enum Goal {
    Colours,
    Outline,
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
            large_files: Worker::default(),
        }
    }

    /// What `gather` makes of the matches of the query for `goal`. `None` if the file is not to be parsed.
    fn search<T: Send + 'static>(
        &self,
        path: &RepoPath,
        text: &[u8],
        goal: Goal,
        gather: fn(&Search<'_>) -> Option<T>,
    ) -> Option<T> {
        let index = languages::position(path).filter(|_| (1..=MAX_BYTES).contains(&text.len()))?;
        if text.len() / text.split(|&byte| byte == b'\n').count() > MAX_MEAN_LINE_BYTES {
            return None;
        }
        let (queries, patience) = (self.queries.clone(), self.patience);
        let is_compiled = queries[index][goal as usize].get().is_some();
        let search = move |text: &[u8]| {
            let language = &LANGUAGES[index];
            let query = queries[index][goal as usize].get_or_init(|| goal.compile(language));
            let deadline = Instant::now() + patience;
            gather(&Search::new(&(language.grammar)(), query, text, deadline)?)
        };
        if is_compiled && text.len() <= LARGE_BYTES {
            return search(text);
        }
        let text = text.to_vec();
        self.large_files.run(move || search(&text))?
    }
}

impl Syntax for TreeSitter {
    fn defines(&self, path: &RepoPath) -> bool {
        languages::position(path).is_some_and(|index| !LANGUAGES[index].outline.is_empty())
    }

    fn spans(&self, path: &RepoPath, text: &[u8]) -> Vec<Span> {
        self.search(path, text, Goal::Colours, colours::spans)
            .unwrap_or_default()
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
