//! lazy on a real repository: the git, process and storage adapters behind a [`Project`].
//!
//! With `default-features = false` this crate brings no command-line parser, async runtime, web
//! server or terminal UI. It never re-runs your program, installs a signal handler or adopts orphaned
//! processes.

/// Shared with the `lazy` binary. It is not public API, and may change in any release.
#[doc(hidden)]
pub mod adapters;
mod open;

pub use lazy_core::Project;
pub use open::{OpenOptions, open};
