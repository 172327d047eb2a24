//! The rules of lazy, and the use cases that apply them.
//!
//! This crate never touches a file, a process, the network, the environment or the clock. Facts
//! arrive as arguments, and decisions leave as values:
//!
//! - [`partition`] assigns a change's files to a walkthrough's [`Group`]s.
//! - [`decide`] turns [`AcceptFacts`] into every [`Blocker`] and [`Notice`].
//! - [`Config::parse`] reads `lazy.toml`.
//!
//! A [`Project`] gathers such facts from a real repository, through the adapters that
//! `lazy_cli::open` gives it. It lists, shows, reports on and accepts tasks. Its groups
//! [`Tasks`], [`Agents`], [`Reviews`] and [`Accepts`] do the rest of a day's work.
//!
//! Everything documented here keeps working in every later release, and so do the codes of errors,
//! blockers and notices. A release may add methods, variants, codes and JSON fields, and may reword
//! any message. The `JsonSchema` impls follow the version of `schemars` that lazy uses, and are not
//! covered by this guarantee.

// Rustdoc does not see `internal`, so it requires docs for exactly the public API.
#![cfg_attr(not(doc), allow(missing_docs))]

mod accept;
mod agent;
mod base;
mod check;
mod config;
mod diff;
mod evidence;
mod ports;
mod project;
mod report;
mod services;
mod task;
mod team;
#[cfg(test)]
mod testing;
mod usecases;
mod view;
mod walkthrough;
mod wording;

pub use accept::Facts as AcceptFacts;
pub use base::{BranchName, Error, InvalidName, Problem, RepoPath, Result, TaskCode};
pub use config::{CheckIn, Config, ConfigError, MergeStyle, UnknownChoice};
pub use diff::{FoldKind, PackageChange, Side};
pub use evidence::Level;
pub use ports::{Cancel, Freed};
pub use project::Project;
pub use report::{Presentation, Report, Screenshot, Section, SectionKind, UnknownSectionKind};
pub use services::{LineRange, Progress, Synced, Watch};
pub use task::Behind;
pub use task::{Actor, Ending, NewItem, QueueMessage, QueueOutcome, QueueResult, Status};
pub use task::{Checklist, ChecklistError, ChecklistItem};
pub use task::{CiState, PullState, PullSummary};
pub use task::{Consultation, Spending, Spent};
pub use usecases::ReviewOptions;
pub use usecases::{
    AcceptOptions, Acceptance, Accepts, Agents, Checked, CloseOptions, Filing, IdleTask, NewLink,
    NewTask, OnConflict, Queue, Revert, Reviews, Started, Stopped, Tasks, TurnOptions,
};
pub use usecases::{GcOptions, Pruned};
pub use usecases::{PublishOptions, Published, Pulls};
pub use usecases::{Remotes, Unpushed};
pub use view::Pulled;
pub use view::{
    Comment, FileChange, FileToRead, Hunk, ItemDecision, Line, QueueEntry, RaisedItem,
    TaskConflict, TaskDetails, TaskSummary, ThreadMessage,
};
pub use view::{CommentOutcome, Comparison, DiffOptions, WithdrawnHunk};
pub use view::{Finding, FindingDetail, NextStep};
pub use walkthrough::{
    Cap, CapExceeded, ChangedFiles, Group, Item, Partition, Refusal, Region, Tier, partition,
};
pub use wording::{Blocker, Notice, Verdict, decide};

#[cfg(not(doc))]
#[doc(hidden)]
pub mod internal;
