//! A task: its names, its events, and the state that they fold into.

mod checkout;
mod names;
mod run;

pub use checkout::{Busy, Dirt, Operation};
pub use names::{BranchName, InvalidName, TaskCode, Time};
pub use run::{Exit, Stream};
