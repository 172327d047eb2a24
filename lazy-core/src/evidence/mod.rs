//! What lazy itself finds in a task, as data. A finding never blocks an accept.
//!
//! To add a finding: add a variant to [`FindingKind`], a rule in this folder, an arm in
//! `wording/findings.rs`, and its place in the list in `view/findings.rs`.

mod by_diff;
mod coverage;
mod executed;
mod files;
mod finding;
mod manifest_tests;
mod mixed_trees;
mod rust_file;
mod settled;
mod source;
mod test_code;
mod test_files;
mod test_support;
mod turns;

pub use by_diff::{DiffFindings, FileNames, FileScan, Following, Suspects};
pub use coverage::{
    CoveragePlace, MAX_COVERAGE_BYTES, MissedLines, missed_lines, uncovered_changes,
};
pub use executed::Executed;
pub use files::git_settings;
pub use finding::{Detail, DetailText, Finding, FindingKind, LastCheck, Level};
pub use mixed_trees::{
    FileParts, FileVersion, MixedTree, MixedTrees, may_be_expected_output, must_read,
};
pub use settled::Settled;
pub use source::inline_tests;
pub use test_code::Strength;
pub use test_files::{TestFiles, is_source};
pub use test_support::{
    declares_for_tests, is_test_of, looks_like_helper, names_file, rust_parents,
};
pub use turns::{failed_turn, post_turn};
