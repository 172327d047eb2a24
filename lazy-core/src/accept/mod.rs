//! The accept decision: from facts about a task to everything that blocks it or should be known.
//!
//! `project/` gathers the [`Facts`], and the same [`decide`] serves `lazy show` ahead of time and
//! `lazy accept` under its lock.

mod blockers;
mod check;
mod facts;
mod history;
mod hooks;
mod message;
mod notices;
mod protected;
mod secrets;
mod steps;
#[cfg(test)]
mod tests;
mod turns;
mod verdict;
mod worktree;

pub use facts::{Check, Effect, EvaluationError, Facts, OffBranch, WorktreeStatus};
pub use hooks::HookFailure;
pub use message::{Signer, commit_message};
pub use protected::{CONFIG_FILE, Protection};
pub use secrets::{REMOVE_SECRETS, Secret, secrets_left_out};
pub use steps::{AcceptState, AcceptStep, next_step};
pub use turns::UnfinishedTurn;
pub use verdict::{Blocker, Notice, Verdict};

/// Every blocker and every notice, at once.
///
/// ```
/// use lazy_core::{AcceptFacts, decide};
///
/// let facts = AcceptFacts::new("fix-parser".parse()?, "main".parse()?)
///     .with_conflicts(["src/lexer.rs"])
///     .with_unapproved(["tests/golden.txt"]);
/// let verdict = decide(&facts);
/// let codes: Vec<_> = verdict.blockers().iter().map(|blocker| blocker.code()).collect();
/// assert_eq!(codes, ["protected-pending", "conflict"]);
/// # Ok::<(), lazy_core::InvalidName>(())
/// ```
pub fn decide(facts: &Facts) -> Verdict {
    Verdict {
        blockers: blockers::all(facts),
        notices: notices::all(facts),
    }
}
