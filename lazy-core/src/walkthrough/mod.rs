//! The walkthrough: an agent's groups, validated against a change so that they partition it.
//!
//! [`partition`] needs only the changed paths. [`resolve`] also ties snippets to their blobs, and
//! gives the [`Walkthrough`] that is stored. Both use `claims` to assign the files.

mod caps;
mod claims;
mod files;
mod group;
mod ids;
mod partition;
mod refusal;
mod resolve;
mod search;
mod spelling;
mod stored;
#[cfg(test)]
mod tests;

pub use caps::{Cap, CapExceeded};
pub use files::ChangedFiles;
pub use group::{Group, Item, Tier};
pub use partition::{Partition, Region, partition};
pub use refusal::Refusal;
pub use resolve::{Quotable, ResolveFacts, resolve, snippet_files};
pub use spelling::spellings;
pub use stored::{ResolvedGroup, ResolvedItem, Walkthrough};

/// The id of the group that lazy appends for the files that no group claims.
pub const OTHER_CHANGES_ID: &str = "other-changes";
/// The title of that group.
pub const OTHER_CHANGES_TITLE: &str = "Other changes";
