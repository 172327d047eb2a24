//! The rules of lazy, and the use cases that put them in order.
//!
//! This crate never touches a file, a process, the network, the environment or the clock. Facts
//! arrive as arguments, and decisions leave as values:
//!
//! - [`partition`] shares a change's files out among a walkthrough's [`Group`]s.
//! - [`decide`] turns [`AcceptFacts`] into every [`Blocker`] and [`Notice`].
//! - [`Config::parse`] reads `lazy.toml`.
//!
//! A [`Project`] gathers such facts from a real repository, through the adapters that
//! `lazy_cli::open` gives it, and lists, shows, reports on and accepts tasks.
//!
//! What is documented here keeps working in every later release, and so do the codes of errors,
//! blockers and notices. A release may add methods, variants, codes and JSON fields, and may reword
//! any message. The `JsonSchema` impls follow the version of `schemars` that lazy uses, and are not
//! promised.

// Rustdoc does not see `internal`, so it holds exactly the promised items to having docs.
#![cfg_attr(not(doc), allow(missing_docs))]

mod accept;
mod check;
mod config;
mod diff;
mod error;
mod ports;
mod project;
mod report;
mod review;
mod secret;
mod task;
mod text;
mod turn;
mod walkthrough;

pub use accept::{Blocker, Facts as AcceptFacts, Notice, Verdict, decide};
pub use config::{CheckIn, Config, ConfigError, MergeStyle, UnknownChoice};
pub use diff::{RepoPath, Side};
pub use error::{Error, Result};
pub use ports::Cancel;
pub use project::{AcceptOptions, Acceptance, Filing, Progress, Project, Watch};
pub use report::{
    Presentation, Problem, Report, Screenshot, Section, SectionKind, UnknownSectionKind,
};
pub use review::{TaskDetails, TaskSummary};
pub use task::{Actor, BranchName, InvalidName, Status, TaskCode};
pub use walkthrough::{
    Cap, CapExceeded, ChangedFiles, Group, Item, Partition, Refusal, Region, Tier, partition,
};

/// What the crates of this workspace share. It is not promised, and may change in any release.
#[cfg(not(doc))]
#[doc(hidden)]
pub mod internal {
    pub use crate::error::Coded;

    macro_rules! share {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }

    share!(
        accept,
        config,
        diff,
        ports,
        project,
        report,
        review,
        task,
        text,
        turn,
        walkthrough
    );
}
