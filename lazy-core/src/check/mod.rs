//! What the accept check may rely on, and which tree its result is good for.

mod folders;
mod key;
mod stale;

pub use folders::is_dependency_or_tool;
pub use key::{CheckKey, CheckResult};
pub use stale::{changes_dependencies, deletes_a_file};
