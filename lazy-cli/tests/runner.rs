//! The integration tests, in one binary. Each drives the real `lazy` against real git.
#![allow(clippy::unwrap_used, clippy::new_without_default, missing_docs)]

pub mod common;

mod accept;
mod artifact;
mod cleanup;
mod cli;
mod config;
mod container;
mod create;
mod demo;
mod diagnostics;
mod diff;
mod doctor;
mod embed;
mod embed_day;
mod evidence;
mod folds;
pub mod forge;
mod gc;
mod hooks;
mod init;
mod landing;
#[cfg(target_os = "linux")]
mod limits;
mod link;
mod many;
mod mcp;
mod merge;
#[cfg(feature = "syntax")]
mod moves;
mod opinion;
mod process;
mod queue;
mod raised;
mod readme;
mod recovery;
mod remote;
mod report;
mod revert;
mod review;
mod schemas;
mod store;
mod sync;
mod tui;
mod turns;
pub mod web;
mod worktrees;
