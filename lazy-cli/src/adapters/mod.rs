//! The ports of `lazy-core`, on real git, processes and files.

pub mod agents;
pub mod allocator;
pub mod container;
pub mod forge;
pub mod git;
pub mod hooks;
pub mod host;
pub mod process;
pub mod queue;
pub mod store;
pub mod syntax;
mod trace;
