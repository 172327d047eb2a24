//! The rules of an agent's turn: which step comes next, what the agent is asked in it, and how the
//! turn ends.

mod consultation;
mod parallel;
mod plan;
mod prompt;
mod rate_limit;
mod recap;
mod rights;

pub use consultation::{ConsultationBriefing, Patch};
pub use parallel::WaitingTurns;
pub use plan::{TurnFacts, ending, next_step};
pub(crate) use prompt::fenced;
pub use prompt::{Briefing, refused_commit};
pub use rate_limit::Backoff;
pub use recap::{RUN_AGAIN, recap};
pub use rights::check_exceeds_agent;
