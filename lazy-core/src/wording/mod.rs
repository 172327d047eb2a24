//! The text of blockers, notices, findings and the merge commit.
//!
//! `accept/` and `evidence/` decide, and return typed values. This folder words each value for
//! whoever asked. `blockers.rs`, `notices.rs` and `findings.rs` have one match arm per kind.

mod alerts;
mod blockers;
mod check;
mod commit_message;
mod context;
mod findings;
mod footers;
mod notices;
mod notification;
mod remote;
mod secrets;
#[cfg(test)]
mod tests;
mod verdict;
mod worktree;

pub use commit_message::{CommitText, Signer, commit_message};
pub use findings::{DetailView, FindingView};
pub(crate) use footers::footers;
pub use notification::Notification;
pub use remote::commit_list;
pub use secrets::{REMOVE_SECRETS, secrets_left_out};
pub(crate) use verdict::decide_for_page;
pub use verdict::{Blocker, Notice, Verdict, decide};

/// How many items a message lists.
const MAX_LISTED: usize = 20;
