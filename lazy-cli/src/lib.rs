//! lazy's git, process and storage adapters.

/// Shared with the `lazy` binary. It is not promised, and may change in any release.
#[doc(hidden)]
pub mod adapters;
