//! Running agents, and serving their tools.

pub mod log;
pub mod mcp;
pub mod start;
pub mod stop;
pub mod unblock;
pub mod wait;
