//! Turns: what an agent did between one word from its reviewer and the next.

mod record;

pub use record::{Ending, Step, StepRecord, Turn, TurnEvent, TurnReport};
