//! What every other folder uses: errors, names, paths, patterns and text.

mod error;
mod ids;
mod json;
mod names;
mod path;
mod pattern;
mod problem;
mod remedy;
pub mod text;

pub use error::{Coded, Error, Result};
pub use ids::{CommentId, RaisedId};
pub(crate) use json::{null_as_default, to_json};
pub use names::{BranchName, InvalidName, TaskCode, Time};
pub use path::RepoPath;
pub use pattern::Pattern;
pub(crate) use pattern::{MAX_PATTERN_BYTES, is_glob};
pub(crate) use problem::quoted;
pub use problem::{Problem, list_problems};
pub use remedy::{Explanation, Offer, Printed, Remedy};
