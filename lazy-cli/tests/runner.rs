//! The integration tests, in one binary. Each drives the real `lazy` against real git.
#![allow(clippy::unwrap_used, clippy::new_without_default, missing_docs)]

pub mod common;

mod accept;
mod cleanup;
mod config;
mod container;
mod create;
mod diff;
mod init;
mod landing;
mod link;
mod mcp;
mod process;
mod raised;
mod recovery;
mod review;
mod store;
mod tui;
mod sync;
mod turns;
pub mod web;
