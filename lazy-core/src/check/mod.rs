//! Runs of commands, what the accept check may rely on, and which tree its result is valid for.

mod evidence;
mod folders;
mod history;
mod inputs;
mod key;
mod run;
mod stale;
mod test_output;

pub use evidence::{
    CoverageError, Evidence, NameChange, SpecialCase, SpecialCaseKind, TestOutcome, TestRun,
    Uncovered, Untested,
};
pub use folders::{is_dependency_or_tool, is_installed};
pub use history::{CheckRole, Checks, freshness};
pub use inputs::check_inputs;
pub use key::{CheckKey, CheckResult};
pub use run::{Capture, CheckRecord, Exit, Output, Run, RunCapture, Stream};
pub use stale::{changes_dependencies, deletes_a_file};
