//! Syntax colour and definitions.

use crate::base::RepoPath;
use crate::diff::{Definition, Leaf, Span};

/// Parses source files. For a language that it does not know, every answer is empty.
pub trait Syntax: Send + Sync {
    /// Whether the language of `path` has definitions to find.
    fn defines(&self, path: &RepoPath) -> bool;

    /// The coloured parts of `text`, in order and without overlap.
    fn spans(&self, path: &RepoPath, text: &[u8]) -> Vec<Span>;

    /// The functions, methods, classes and types of `text`, in the order that they start.
    fn definitions(&self, path: &RepoPath, text: &[u8]) -> Vec<Definition>;

    /// The tokens of `text`, in order. `None` unless it parses without error.
    fn leaves(&self, path: &RepoPath, text: &[u8]) -> Option<Vec<Leaf>>;
}
