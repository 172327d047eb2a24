//! The accept rules: from facts about a task to typed blockers and notices. `wording/` writes
//! their text.
//!
//! `services/evaluator` gathers the [`Facts`]. The same rules serve `lazy show` ahead of time, and
//! `lazy accept` under its lock.
//!
//! `CONTRIBUTING.md` says how to add a blocker. A notice has its variant and rule in `notices.rs`,
//! and its arm in `wording/notices.rs`.

mod batch;
mod blocker_kind;
mod blockers;
mod facts;
mod notices;
mod offers;
mod protected;
mod remote;
mod steps;
#[cfg(test)]
pub(crate) mod tests;

pub use crate::base::Remedy;
pub use batch::{BatchStep, Planner, Waiting, batch_step};
pub use blocker_kind::{BlockerKind, CheckPlace, DirtyWorktree, FailedCheck, HeadMoved, NotParked};
pub use blockers::blockers;
pub use facts::{
    Check, Effect, EvaluationError, Facts, HookFailure, Secret, UnfinishedTurn, WorktreeStatus,
};
pub use notices::{NoticeKind, notices};
pub use offers::{blocker_offers, notice_offers};
pub use protected::{CONFIG_FILE, Protection};
pub use remote::{ForgeRefusal, PullFacts, PushRefusal};
pub use steps::{ATTEMPTS, AcceptState, AcceptStep, next_step};
