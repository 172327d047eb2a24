//! Turns: what an agent does between one word from its reviewer and the next. These rules say which
//! step comes next, what the agent is asked in it, and how the turn ends.

mod plan;
mod prompt;
mod record;
mod usage;

pub use plan::{Facts, ending, next_step};
pub use prompt::{Briefing, refused_commit};
pub use record::{Conversation, Ending, Step, StepRecord, Turn, TurnEvent, TurnReport};
pub use usage::{Metered, Usage};
