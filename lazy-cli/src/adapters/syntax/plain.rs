//! The parser of a build without grammars.

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Definition, Leaf, Span, Syntax};

/// Knows no language.
pub(super) struct Plain;

impl Syntax for Plain {
    fn defines(&self, _: &RepoPath) -> bool {
        false
    }

    fn spans(&self, _: &RepoPath, _: &[u8]) -> Vec<Span> {
        Vec::new()
    }

    fn leaves(&self, _: &RepoPath, _: &[u8]) -> Option<Vec<Leaf>> {
        None
    }

    fn definitions(&self, _: &RepoPath, _: &[u8]) -> Vec<Definition> {
        Vec::new()
    }
}
