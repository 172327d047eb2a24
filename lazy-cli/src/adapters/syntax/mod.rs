//! Syntax colour and definitions, by tree-sitter when the `syntax` feature is on.

#[cfg(feature = "syntax")]
mod colours;
#[cfg(feature = "syntax")]
mod languages;
#[cfg(feature = "syntax")]
mod outline;
#[cfg(feature = "syntax")]
mod parser;
#[cfg(not(feature = "syntax"))]
mod plain;
#[cfg(feature = "syntax")]
mod search;
#[cfg(all(test, feature = "syntax"))]
mod tests;
#[cfg(feature = "syntax")]
mod worker;

use std::sync::Arc;

use lazy_core::internal::ports::Syntax;

#[cfg(feature = "syntax")]
pub use parser::TreeSitter;

/// The parser of this build. It costs nothing until a file is parsed.
pub fn new() -> Arc<dyn Syntax> {
    #[cfg(feature = "syntax")]
    return Arc::new(TreeSitter::default());
    #[cfg(not(feature = "syntax"))]
    Arc::new(plain::Plain)
}
