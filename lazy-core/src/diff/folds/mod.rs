//! The changed lines that need no reading, each with the reason.
//!
//! A rule folds only what it can prove. Every changed line outside a fold is drawn in its place.

mod folded;
mod format;
mod generated;
mod lines;
mod lockfile;
pub(crate) mod moves;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Side;

pub use folded::{FoldedFile, Folds, Reason};

/// Why lines are folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FoldKind {
    /// The same lines were removed in one place and added in another.
    Moved,
    /// The lines hold the same tokens, in the same syntax tree.
    Format,
    /// The target's attributes mark the file as generated.
    Generated,
    /// The table of packages accounts for the lines.
    Lockfile,
    /// The same edit is shown in another place.
    Repeated,
}

/// Changed lines of one file that are folded for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    pub kind: FoldKind,
    /// The lines of the old side, counted from 0, in order and without overlap. Unchanged lines
    /// among them are allowed, and are not counted.
    pub old: Vec<Range<usize>>,
    /// The same for the new side.
    pub new: Vec<Range<usize>>,
}

impl Fold {
    pub fn lines(&self, side: Side) -> &[Range<usize>] {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }
}

/// A package that a lockfile adds, removes or changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PackageChange {
    /// The package's name.
    pub name: String,
    /// Its version before the change. Null if it was added.
    pub from: Option<String>,
    /// Its version after the change. Null if it was removed.
    pub to: Option<String>,
    /// Why its lines are shown in full, such as a changed source.
    pub alert: Option<String>,
}

/// What a rule that reads one file finds in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileFolds {
    /// No line is in two of them.
    pub folds: Vec<Fold>,
    /// For a lockfile, the table that stands for its folded lines.
    pub packages: Vec<PackageChange>,
    /// For a lockfile, how many changed lines the table does not account for. They are not folded.
    pub unaccounted: u32,
    /// For a reformatted file, the bytes of the tokens that differ: in the old side's
    /// [text](super::FileDiff::text), then in the new side's, in order.
    pub differing: [Vec<Range<usize>>; 2],
}
