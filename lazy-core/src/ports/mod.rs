//! The interfaces through which the use cases do I/O. `lazy-cli` has the adapters.
//!
//! Every port is synchronous, object-safe and `Send + Sync`. No rule calls one.

mod agents;
mod checkout;
mod forge;
mod gate_checkouts;
mod git;
mod hooks;
mod host;
mod landing;
mod people;
mod process;
mod pruner;
mod queue;
mod remotes;
mod store;
mod syntax;
mod worktrees;

pub use agents::*;
pub use forge::*;
pub use gate_checkouts::*;
pub use git::*;
pub use hooks::*;
pub use host::*;
pub use landing::*;
pub use people::*;
pub use process::*;
pub use pruner::*;
pub use queue::*;
pub use remotes::*;
pub use store::*;
pub use syntax::*;
pub use worktrees::*;

/// A port call failed. "Nothing found" is never reported as this error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PortError {
    /// The `code` of the JSON error, such as `git-failed`.
    pub code: &'static str,
    /// The cause and the next step, in whole sentences.
    pub message: String,
}

impl PortError {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }
}

impl crate::base::Coded for PortError {
    fn code(&self) -> &'static str {
        self.code
    }
}

pub type PortResult<T> = Result<T, PortError>;
