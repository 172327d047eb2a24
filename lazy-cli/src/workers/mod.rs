//! The background processes that a command starts, and that outlive it.

pub mod puller;
pub mod queue;
pub mod supervisor;
