//! What lazy itself finds in a task, as data. A finding never blocks an accept.
//!
//! To add a finding: add a variant to [`FindingKind`], a rule in this folder, an arm in
//! `wording/findings.rs`, and its place in the list in `view/findings.rs`.

mod files;
mod finding;
mod turns;

pub use files::{deleted_tests, git_settings};
pub use finding::{Detail, DetailText, Finding, FindingKind, LastCheck, Level};
pub use turns::{failed_turn, post_turn};
