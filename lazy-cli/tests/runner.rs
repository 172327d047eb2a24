//! The integration tests, in one binary. Each drives the real `lazy` against real git.
#![allow(clippy::unwrap_used, clippy::new_without_default, missing_docs)]

pub mod common;

mod diff;
mod mcp;
mod process;
mod review;
mod store;
mod turns;
pub mod web;
