//! The `Syntax` port on tree-sitter, bounded in size and time.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use lazy_core::internal::diff::{Definition, RepoPath, Span, Token};
use lazy_core::internal::ports::Syntax;
use tree_sitter::Query;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent, Highlighter};

use super::languages::{self, LANGUAGES, Language};
use super::outline;

/// A larger file is not parsed.
const MAX_BYTES: usize = 2 << 20;

/// A file whose lines are longer than this on average is minified, and is not parsed.
const MAX_MEAN_LINE_BYTES: usize = 2000;

/// Recovering from errors can take a grammar minutes, whatever the size.
const PATIENCE: Duration = Duration::from_secs(2);

/// A capture takes the token of the longest name that it starts with. `None` ends an outer colour.
const TOKENS: &[(&str, Option<Token>)] = &[
    ("attribute", Some(Token::Property)),
    ("boolean", Some(Token::Constant)),
    ("comment", Some(Token::Comment)),
    ("constant", Some(Token::Constant)),
    ("constructor", Some(Token::Type)),
    ("embedded", None),
    ("escape", Some(Token::Constant)),
    ("function", Some(Token::Function)),
    ("keyword", Some(Token::Keyword)),
    ("number", Some(Token::Number)),
    ("operator", None),
    ("property", Some(Token::Property)),
    ("punctuation", None),
    ("string", Some(Token::String)),
    ("tag", Some(Token::Type)),
    ("type", Some(Token::Type)),
    ("variable.builtin", Some(Token::Keyword)),
];

/// Parses with tree-sitter. A file that is huge, minified or slow to parse is left plain.
pub struct TreeSitter {
    /// Compiling a query takes tens of milliseconds, so each waits for its first use.
    queries: [Queries; LANGUAGES.len()],
    patience: Duration,
}

#[derive(Default)]
struct Queries {
    colours: OnceLock<HighlightConfiguration>,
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

    fn language(&self, path: &RepoPath, text: &[u8]) -> Option<(&Language, &Queries)> {
        let index = languages::position(path).filter(|_| (1..=MAX_BYTES).contains(&text.len()))?;
        let lines = text.split(|&byte| byte == b'\n').count();
        (text.len() / lines <= MAX_MEAN_LINE_BYTES)
            .then(|| (&LANGUAGES[index], &self.queries[index]))
    }
}

impl Syntax for TreeSitter {
    fn defines(&self, path: &RepoPath) -> bool {
        languages::position(path).is_some_and(|index| !LANGUAGES[index].outline.is_empty())
    }

    fn spans(&self, path: &RepoPath, text: &[u8]) -> Vec<Span> {
        let Some((language, queries)) = self.language(path, text) else {
            return Vec::new();
        };
        let colours = queries.colours.get_or_init(|| compile_colours(language));
        // The highlighter has no deadline of its own, only a flag.
        let cancelled = &AtomicUsize::new(0);
        thread::scope(|scope| {
            let (_working, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                if finished.recv_timeout(self.patience) == Err(RecvTimeoutError::Timeout) {
                    cancelled.store(1, Ordering::Relaxed);
                }
            });
            highlight(colours, text, cancelled).unwrap_or_default()
        })
    }

    fn definitions(&self, path: &RepoPath, text: &[u8]) -> Vec<Definition> {
        let Some((language, queries)) = self.language(path, text).filter(|_| self.defines(path))
        else {
            return Vec::new();
        };
        let grammar = (language.grammar)();
        let query = queries.outline.get_or_init(|| {
            Query::new(&grammar, &language.outline.concat()).expect("a built-in query is valid")
        });
        let started = Instant::now();
        let go_on = || match started.elapsed() < self.patience {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        outline::definitions(&grammar, query, text, go_on).unwrap_or_default()
    }
}

fn compile_colours(language: &Language) -> HighlightConfiguration {
    let query = language.colours.join("\n");
    let mut colours = HighlightConfiguration::new((language.grammar)(), "", &query, "", "")
        .expect("a built-in query is valid");
    // Some grammars end with a pattern for every identifier, which would undo those before it.
    colours.query.disable_capture("variable");
    colours.configure(&TOKENS.iter().map(|&(name, _)| name).collect::<Vec<_>>());
    colours
}

fn highlight(
    colours: &HighlightConfiguration,
    text: &[u8],
    cancelled: &AtomicUsize,
) -> Option<Vec<Span>> {
    let mut highlighter = Highlighter::new();
    let mut open = Vec::new();
    let mut spans: Vec<Span> = Vec::new();
    for event in highlighter
        .highlight(colours, text, None, Some(cancelled), |_| None)
        .ok()?
    {
        match event.ok()? {
            HighlightEvent::HighlightStart(name) => open.push(TOKENS[name.0].1),
            HighlightEvent::HighlightEnd => _ = open.pop(),
            HighlightEvent::Source { start, end } => match (open.last(), spans.last_mut()) {
                (Some(&Some(token)), Some(last))
                    if (last.token, last.bytes.end) == (token, start) =>
                {
                    last.bytes.end = end;
                }
                (Some(&Some(token)), _) => spans.push(Span {
                    bytes: start..end,
                    token,
                }),
                _ => {}
            },
        }
    }
    Some(spans)
}
