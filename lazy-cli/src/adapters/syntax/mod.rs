//! Syntax colour, definitions and tokens, by tree-sitter when the `syntax` feature is on.
//!
//! The grammars are C, and some abort on unusual input, so they run only in child processes.

#[cfg(feature = "syntax")]
mod child;
#[cfg(feature = "syntax")]
mod colours;
#[cfg(all(test, feature = "syntax"))]
mod format_tests;
#[cfg(feature = "syntax")]
mod languages;
#[cfg(feature = "syntax")]
mod leaves;
#[cfg(feature = "syntax")]
mod outline;
#[cfg(feature = "syntax")]
mod parser;
#[cfg(not(feature = "syntax"))]
mod plain;
#[cfg(feature = "syntax")]
mod pool;
#[cfg(feature = "syntax")]
mod search;
#[cfg(all(test, feature = "syntax"))]
mod tests;
#[cfg(feature = "syntax")]
mod windows;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::Utf8PathBuf;
use lazy_core::internal::adapter::Syntax;

#[cfg(feature = "syntax")]
pub use child::{PARSER_VERB, parser_main};

/// Each process compiles its own queries, so more would cost more than they save.
static MAX_PROCESSES: AtomicUsize = AtomicUsize::new(4);

/// Saves several megabytes for each core. It must be called before any file is parsed.
pub fn use_one_process() {
    MAX_PROCESSES.store(1, Ordering::Relaxed);
}

/// The parser of this build, which runs `program`, or else the `lazy` on `PATH`. It costs nothing
/// until a file is parsed.
#[cfg(feature = "syntax")]
pub fn new(program: Option<Utf8PathBuf>) -> Arc<dyn Syntax> {
    Arc::new(pool::ParserPool::new(program))
}

/// A parser that knows no language.
#[cfg(not(feature = "syntax"))]
pub fn new(_: Option<Utf8PathBuf>) -> Arc<dyn Syntax> {
    Arc::new(plain::Plain)
}
